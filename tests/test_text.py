import itertools
import re
import unicodedata

import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

import lemmata
from lemmata.text.language import load_language
from lemmata.text.segmenter import Segmenter

SEGMENTERS = {code: Segmenter(load_language(code)) for code in ("hu", "de", "pt", "xx")}

# `|` stands between tokens that no space parts, and ` ¶ ` between sentences.
CASES = [
    ("hu", "Dr. Kiss 2021. június 3-án jött|. ¶ Tudod|-e|?"),
    ("hu", "Az ár 12%-kal|, azaz 3,5 euróval nőtt|. ¶ A 20. században II. Béla nem élt|."),
    ("hu", "Vett körtét|,|szilvát stb. ¶ Aztán a Példa Kft.-nél ki- és bepakolt|!|."),
    (
        "hu",
        "„|Gyere ide|!|” – kiáltotta|. ¶ – Megyek|... ¶ Az eredmény 3:2|. ¶ A meccs véget ért|.",
    ),
    ("hu", "A tábor (|Eger|, 2020. július 6. - Vác|, 2020. július 9.|) jó volt|."),
    ("de", "Am 3. Mai kam z.B. Prof. Weber zum 2. Mal|. ¶ Er blieb bis 2020|. ¶ Dann ging er|."),
    (
        "de",
        "Schüler:innen und Kolleg*innen nutzen Ein- und Ausgänge der U-Bahn usw. ¶ Das geht|'s|.",
    ),
    ("de", "Am Hbf. Mainz sah er|, was ich mag|."),
    (
        "de",
        "Er fragte|: „|Kommst du|?|“ ¶ Sie nickte|. ¶ »|Gut|.|« ¶ J. S. Bach schwieg|.",
    ),
    ("de", "Eins steht fest|: ¶ Wir brauchen dies|: Brot und Käse|."),
    ("pt", "Caro(a) cliente|, o Sr. Silva há-de pagar R$ 1.200,50 na 2.ª semana|."),
    (
        "pt",
        "Ela cantou no Pav. Rosa Mota em Maio|. ¶ 300 fãs vão ter|. ¶ Ligue para o tel. 555-0100|.",
    ),
    ("pt", "Vi o filme A noite é longa|, li o jornal O Globo e tomei vitamina A com água|."),
    ("pt", "– Vens|? – Maria sorriu|. ¶ – Vou|."),
    ("xx", "See (|https://a.org/x_(y)?p=1|)|, a.b@c.org|, #tag and @me|. ¶ Go 👩🏽‍🍳|🇭🇺 now|!"),
    ("xx", "你好|。 ¶ 再见|。"),
]


@pytest.mark.parametrize(("language", "marked"), CASES)
def test_tokens_and_sentences(language, marked):
    text = marked.replace(" ¶", "").replace("|", "")
    expected = [sentence.replace("|", " ").split() for sentence in marked.split("¶")]
    assert [segment.forms for segment in SEGMENTERS[language].sentences(text)] == expected


@pytest.mark.parametrize("between_turns", ["\n", "\n\n"])
def test_annex_a_of_branco_and_silva(between_turns):
    turns = [
        ["– Ficamos no jardim.", "Está um lindo dia."],
        ["– Quero ir ao cinema! – anunciou o gémeo."],
        ["– Eu cá – disse a gémea – também quero – e olhou para a mãe."],
        ["– ... não – hesitou a mãe.", "– Ficamos aqui."],
    ]
    found = SEGMENTERS["pt"].sentences(between_turns.join(map(" ".join, turns)))
    assert [segment.text for segment in found] == [text for turn in turns for text in turn]


@pytest.mark.parametrize(
    ("text", "n_sentences"),
    [
        ("Wir tragen die\r\nTaschen in den\r\nKeller. Dann essen\r\nwir.", 2),
        ("Überschrift\r\n\r\nohne Punkt", 2),
        ("Neuer Fahrplan\nDer Zug fährt früher.", 2),
        ("Haus\nBäume\nlaufen\nU-Bahn\nging\n", 5),
        ("Guten\nMorgen.", 1),
        ("1. Einleitung\n2. Hauptteil\n3. Schluss", 3),
        ("Wir kommen am\n3. Mai.", 1),
        ("Wir brauchen\n• Brot\n• Milch", 3),
        (" \n\t\ufeff", 0),
    ],
)
def test_lines_and_paragraphs(text, n_sentences):
    assert len(SEGMENTERS["de"].sentences(text)) == n_sentences


PIECES = [
    *"aZ9.,-–'\"(!%@#:/ \n\r\t\xa0\xad\u200b\u200d\u0301\ufeff\x1c\0😀",
    "www.",
    "Dr",
    "do",
    "-se",
    "a-\n",
    "\xad\r\n",
]
BREAK = re.compile(r"[-\xad][ \t]*(\r\n?|\n)[ \t]*")  # the only white space inside a token
TEXTS = st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@pytest.fixture(scope="module")
def all_segmenters(pt_model):
    return [*SEGMENTERS.values(), lemmata.load(pt_model).segmenter]


@given(TEXTS)
def test_every_character_is_in_exactly_one_token(all_segmenters, text):
    for segmenter in all_segmenters:
        rebuilt, end = "", 0
        for segment in segmenter.sentences(text):
            assert text[segment.start :].startswith(segment.text)
            for (start, stop), (written, _) in zip(
                dict.fromkeys(segment.spans), segment.tokens(), strict=True
            ):
                assert end <= start < stop
                assert written == written.strip()
                assert not any(map(str.isspace, BREAK.sub("", written)))
                rebuilt += blank(text[end:start]) + written
                end = stop
        assert rebuilt + blank(text[end:]) == text


def blank(gap):
    """Only white space, with any invisible characters that touch no token, lies between tokens."""
    assert all(c.isspace() or c in "\ufeff\u200b\xad\u2060" for c in gap)
    return gap


STREAMED = [marked.replace(" ¶", "").replace("|", "") for _, marked in CASES] + [
    *("\n", "\n\n", "\n– Vens? – Rui riu – Não! – Sim.", "Ent-\nscheidung", "\nBaum\nHaus\n"),
    *("es war gut. wir gehen am 3. mai. " * 9, "Wort " * 40, "\n2. Teil", "gut.Dann"),
]


@pytest.mark.parametrize("language", ["de", "hu", "pt"])
@given(st.lists(st.sampled_from(STREAMED), min_size=30, max_size=60), st.integers(1, 300))
def test_streaming_gives_what_the_whole_text_gives(bundled, language, parts, size):
    text, segmenter = " ".join(parts), bundled[language].segmenter
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lemmata.text.segmenter._BLOCK_CHARS", 50)
        streamed = list(segmenter.stream(text[i : i + size] for i in range(0, len(text), size)))
    assert streamed == segmenter.sentences(text)


def test_a_stream_gives_sentences_before_it_ends():
    sentences = SEGMENTERS["de"].stream(itertools.repeat("Haus\nBaum\n"))
    assert [segment.text for segment in itertools.islice(sentences, 3)] == ["Haus", "Baum", "Haus"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "\ufeff" + text.replace(" ", "\r\n", 1),
        lambda text: text.replace("l", "l\xad"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace(" ", "\u200b \u200b"),
    ],
)
def test_invisible_differences_change_nothing(hu, spoil):
    clean = "Dr. Szűcs április 3-án elolvasta a leveleket. Ő felállt."
    text = spoil(clean)
    found = hu.analyze(text).words
    assert [(w.lemma, w.tags) for w in found] == [
        (w.lemma, w.tags) for w in hu.analyze(clean).words
    ]
    assert all(text[word.start : word.end] == word.form for word in found)
    assert "".join(word.form for word in found) == "".join(text.split()).lstrip("\ufeff")


def test_quotation_marks_are_punctuation_whatever_the_corpus_wrote(pt_model):
    words = lemmata.load(pt_model).analyze('Ela „espera“ "o" «livro» ‘do’ parque.').words
    marks = [word for word in words if not word.form.isalpha()]
    assert len(marks) == 9
    assert all((word.upos, word.lemma) == ("PUNCT", word.form) for word in marks)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Naquela casa", "Em aquela casa"),
        ("À PORTA DO BAR", "A a PORTA DE O BAR"),
        ("usa o DOS antigo", "usa o DOS antigo"),
        ("Vê-las", "Vê las"),
        ("afirmá-lo-ia", "afirmaria lo"),
        ("dir-se-á", "dirá se"),
        ("deu-se-lhes", "deu se lhes"),
        ("deu-mo lho deu-no-lo", "deu me o lhe o deu nos lo"),
        ("auto-excluiu-se", "auto-excluiu se"),
        ("há-de", "há de"),
        ("guarda-chuva dia-a-dia Série-A mas", "guarda-chuva dia-a-dia Série-A mas"),
        ("Ela nos espera nos parques.", "Ela nos espera em os parques ."),
        ("Ela deste o livro deste parque.", "Ela deste o livro de este parque ."),
    ],
)
def test_portuguese_words(pt_model, text, words):
    assert [word.form for word in lemmata.load(pt_model).analyze(text).words] == words.split()


def test_a_contraction_is_a_multiword_token_but_a_given_token_is_not(cli, pt_model):
    rows = [
        line.split("\t")
        for line in cli("analyze", "--model", pt_model, "--text", "Gosto do.").out.splitlines()
        if not line.startswith("#")
    ]
    assert [(row[0], row[1], row[9]) for row in rows[1:4]] == [
        ("2-3", "do", "SpaceAfter=No"),
        ("2", "de", "_"),
        ("3", "o", "_"),
    ]
    analyzer = lemmata.load(pt_model)
    assert [(word.start, word.end) for word in analyzer.analyze("do").words] == [(0, 2), (0, 2)]
    assert [word.form for word in analyzer.analyze_tokens([["do"]]).words] == ["do"]


def words_after_training(cli, tmp_path, language, sentences, text):
    (tmp_path / "a.conllu").write_text(toy.conllu(sentences), "utf-8")
    options = ["--engine", "hmm", "--language", language, "--out", tmp_path / "m"]
    assert cli("train", "--train", tmp_path / "a.conllu", *options).status == 0
    return " ".join(word.form for word in lemmata.load(tmp_path / "m").analyze(text).words)


def word(form, upos):
    return form, form, upos, "_", "_"


def test_german_lists_go_beyond_the_corpus(cli, tmp_path):
    corpus = [[("zum", [word("zu", "ADP"), word("dem", "DET")]), word("Meer", "NOUN")]]
    assert words_after_training(cli, tmp_path, "de", corpus, "Ans Meer") == "An das Meer"


@pytest.mark.parametrize("language", ["deu", "German", "ger-AT", "DE_gsd"])
def test_a_language_gets_its_rules_under_any_of_its_names(cli, tmp_path, language):
    corpus = [[("zum", [word("zu", "ADP"), word("dem", "DET")]), word("Meer", "NOUN")]]
    assert words_after_training(cli, tmp_path, language, corpus, "ans Meer") == "an das Meer"


def test_a_language_that_is_no_code_is_refused(cli, data, tmp_path):
    options = ["--engine", "hmm", "--language", "Germna", "--out", tmp_path / "m"]
    result = cli("train", "--train", data / "train.conllu", *options)
    assert result.status
    assert "ISO 639 code such as de, fr or grc, not 'Germna'" in result.err


def test_a_corpus_that_keeps_contractions_whole_is_followed(cli, tmp_path):
    corpus = [[word("zum", "ADP"), word("Meer", "NOUN")]]
    assert words_after_training(cli, tmp_path, "de", corpus, "zum Meer ans") == "zum Meer ans"


def test_another_treebanks_contractions_are_learnt(cli, tmp_path):
    corpus = [
        [("del", [word("de", "ADP"), word("el", "DET")]), word("comer", "VERB"), word("pe", "NOUN")]
    ]
    corpus += [[(v + "lo", [word(v, "VERB"), word("lo", "PRON")])] for v in ("ver", "dar", "leer")]
    found = words_after_training(cli, tmp_path, "es", corpus, "Del comerlo pelo")
    assert found == "De el comer lo pelo"
