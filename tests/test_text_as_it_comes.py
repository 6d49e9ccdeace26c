"""The bundled segmenters on text as people type, paste and wrap it."""

import pickle
import textwrap

import pytest

import lemmata
from lemmata.formats.normalization import normalize, normalized_forms
from lemmata.text.language import load_language
from lemmata.text.segmenter import Segmenter

# `|` stands between tokens that no space parts, and `¶` between sentences.
CASES = {
    "unlisted abbreviations": [
        ("de", "Wir zahlen wöchentl. 20 Euro zuzügl. Versand|. ¶ Er wohnt in der Bergstr. 5|."),
        ("de", "Die polit. Lage ist u. a. Thema|. ¶ Vgl. Bl. 7 der Akte|."),
        ("de", "Wir trafen Karl|. ¶ Peter kam auch|. ¶ Sie nimmt Vitamin C. ¶ Das hilft|."),
        ("pt", "Veja o parág. 3 e a qtd. mínima|. ¶ Comprou uvas|. ¶ 20 pessoas comeram|."),
    ],
    "lower case": [
        ("de", "hallo zusammen|. ¶ wer hilft mir|? ¶ am 3. mai kostet es ca. 5 euro|. ¶ danke|!"),
        ("de", "Der Karton war offen|. ¶ leider fehlte ein Teil|. ¶ nie wieder|."),
        ("hu", "szia|. ¶ hogy vagy|? ¶ ma 3. napja esik|. ¶ nagyon unom|."),
        ("pt", "gostei muito|. ¶ o sr. silva veio|? ¶ custa 20|. ¶ vale a pena|."),
        ("pt", "– vens|? – perguntou ela|."),
    ],
    "a missing space": [
        ("de", "Es war kaputt|.|¶Ich will Geld|!|¶Wer hilft|?"),
        ("hu", "Megjött a levél|.|¶Holnap válaszolok|."),
        ("pt", "O quarto era limpo|.|¶não tivemos problemas|."),
        ("de", "Siehe lemonde.fr|, elpais.es|, news.bbc.co.uk und bericht.xlsx|."),
    ],
    "signs": [
        ("de", "Bei 180|°C oder 70 °F lerne ich C++ und C# <3"),
        ("de", "Es gilt 2|<|3|. ¶ Super|! :) ¶ Danke dir 😍 ¶ Das freut mich|."),
        ("de", "Das Lehrer*innenzimmer und der Kund:innenservice brauchen 'ne Pause|."),
        ("de", "So geht|´s|, und so wird|`s gut|."),
    ],
    "legal citations": [
        ("de", "Das gilt gem. § 4 nicht|. ¶ § 5 regelt den Rest|."),
        ("hu", "A 2013. évi V. törvény 6:12. §-a és az Mt. 54. § (|2|) bekezdése szerint|."),
        ("hu", "Az 5/2020. (|I. 31.|) ITM rendelet 12/A. §-ában áll|."),
    ],
}


@pytest.mark.parametrize(
    ("language", "marked"), [case for cases in CASES.values() for case in cases]
)
def test_tokens_and_sentences(bundled, language, marked):
    text = marked.replace(" ¶", "").replace("¶", "").replace("|", "")
    expected = [sentence.replace("|", " ").split() for sentence in marked.split("¶")]
    found = bundled[language].segmenter.sentences(text)
    assert [[written for written, _ in segment.tokens()] for segment in found] == expected


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("Auf's", "Auf das"),
        ("für´s", "für das"),
        ("auf’m", "auf dem"),
        ("Gehts", "Geht s"),
        ("reichts", "reicht s"),
        *((word, word) for word in ("nichts", "rechts", "Projekts", "projekts", "Wars")),
    ],
)
def test_german_clitics_share_a_span(bundled, token, words):
    (segment,) = bundled["de"].segmenter.sentences(token)
    assert segment.tokens() == [(token, words.split())]


@pytest.mark.parametrize(
    ("language", "written", "word"),
    [
        ("de", "Ver-\nsicherung", "Versicherung"),
        ("de", "Ver- \r\n  sicherung", "Versicherung"),
        ("de", "Ver\xad\nsicherung", "Versicherung"),
        ("de", "VER-\nTRAG", "VERTRAG"),
        ("de", "Gr-\nund", "Grund"),
        ("de", "E-\nMail", "E-Mail"),
        ("de", "E-\nmail", "E-mail"),
        ("de", "20-\njährige", "20-jährige"),
        ("hu", "EU-\nban", "EU-ban"),
        ("hu", "asz-\nszony", "asszony"),
        ("pt", "quarta-\nfeira", "quarta-feira"),
        ("pt", "quarta-\n-feira", "quarta-feira"),
        ("pt", "clas-\nse", "classe"),
    ],
)
def test_a_word_broken_at_a_lines_end_is_analyzed_whole(bundled, language, written, word):
    found = bundled[language].analyze(f"1 {written} 2").words[1]
    whole = bundled[language].analyze(f"1 {word} 2").words[1]
    assert (found.form, found.start, found.end) == (written, 2, 2 + len(written))
    assert (found.lemma, found.tags) == (whole.lemma, whole.tags)
    assert normalize(pickle.loads(pickle.dumps(found.form))) == word


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("de", "Vor-\nund Nachteile", "Vor- und Nachteile"),
        ("de", "Vor-\n\nteile", "Vor- teile"),
        ("hu", "ki-\nés bejárat", "ki- és bejárat"),
        ("pt", "quero vendê-\nla", "quero vendê la"),
    ],
)
def test_other_hyphens_at_a_lines_end(bundled, language, text, words):
    found = bundled[language].segmenter.sentences(text)
    assert [form for s in found for form in normalized_forms(s.forms)] == words.split()


def test_hyphenated_lines_are_not_taken_for_one_long_line():
    line = textwrap.shorten("wort " * 20, 70, placeholder=" Ver-\n")
    assert len(Segmenter(load_language("de")).sentences(line * 4 + "trag zum\nHaus")) == 1


def test_a_lexicons_forms_are_never_cut_or_expanded():
    forms = ["Bestellkennz.", "A+B", "IM", "zum", "geht's"]
    analyzer = lemmata.load("de", device="cpu", lexicon=[(form, "X") for form in forms])
    (sentence,) = analyzer.analyze("Zum Bestellkennz. Z7 geht's (A+B) IM BÜRO am Ende.").sentences
    assert [word.form for word in sentence.words] == (
        "Zum Bestellkennz. Z7 geht's ( A+B ) IM BÜRO an dem Ende .".split()
    )


def test_a_further_lexicon_leaves_the_shared_segmenter_as_it_was(bundled):
    shared = bundled["de"].segmenter
    assert shared.with_lexicon({"im", "a+b"}).sentences("im a+b")[0].forms == ["im", "a+b"]
    assert shared.sentences("im a+b")[0].forms == ["in", "dem", "a", "+", "b"]
