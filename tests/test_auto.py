"""Finding each text's language."""

import json
import shutil
import unicodedata

import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

import lemmata
from lemmata.lemmas.corpus import CORPUS_FILE
from lemmata.lemmas.detection import COMMON_WORDS_FILE, LanguageDetector, common_words_file
from lemmata.lemmas.folding import Folding
from lemmata.model.folder import ModelFolder, write_folder

TEXTS = {
    "hu": "Holnap később érkezünk, mert késik a vonat.",
    "de": "Die Züge fahren morgen früher als üblich.",
    "pt": "Amanhã não há comboios para a estação.",
}


@pytest.fixture(scope="module")
def auto():
    return lemmata.load("auto", device="cpu", threads=1)


@pytest.mark.parametrize("model", TEXTS)
def test_the_language_is_found_however_it_is_typed(auto, model):
    text = TEXTS[model]
    spellings = [text, text.lower(), text.upper(), Folding({})(text), " " * 5000 + text]
    spellings += [unicodedata.normalize("NFD", text), f"@the_of https://the.of/and {text}"]
    assert {auto.detector.model_of(spelling) for spelling in spellings} == {model}


@pytest.mark.parametrize("text", ["", "12:30", "😀", "a", "xqzt"])
def test_a_text_that_does_not_tell_gets_the_first_model(auto, text):
    assert auto.analyze(text).model == "hu"


@given(st.text(st.characters(exclude_categories=())))
def test_any_string_gets_a_model(auto, text):
    assert auto.detector.model_of(text)


def test_each_method_gives_what_the_found_model_gives(auto, bundled):
    texts = [*TEXTS.values(), *TEXTS.values()]
    expected = [bundled[model].analyze(text) for model, text in TEXTS.items()] * 2
    assert list(auto.pipe(iter(texts))) == list(map(auto.analyze, texts)) == expected
    tokens = [[], TEXTS["de"].split()]
    assert auto.analyze_tokens(iter(tokens)) == bundled["de"].analyze_tokens(tokens)
    assert bundled["pt"].analyze(TEXTS["de"]).model == "pt"


def test_a_model_is_loaded_only_when_a_text_needs_it(monkeypatch):
    opened = []
    real = lemmata.loading.OpenModel

    def open_model(folder, *settings, **named):
        opened.append(folder.name)
        return real(folder, *settings, **named)

    monkeypatch.setattr("lemmata.loading.OpenModel", open_model)
    lexicon = [("Züge", "ZUG", "NN"), ("vonat", "VONAT", "/N")]
    auto = lemmata.load("auto", "crf", lexicon=lexicon)
    assert opened == []
    documents = [auto.analyze(TEXTS["de"]) for _ in range(2)]
    assert (opened, documents[1].engine, documents[1].words[1].lemma) == (["de"], "crf", "ZUG")


def test_what_fits_no_model_is_refused_at_once():
    with pytest.raises(lemmata.InputError, match="no engine 'nope'"):
        lemmata.load("auto", "nope")
    with pytest.raises(lemmata.InputError, match=r"lexicon\[0\]"):
        lemmata.load("auto", lexicon=[("a", "b", "NUON")])


def test_the_command_finds_each_records_language(cli):
    records = "".join(json.dumps({"text": text}) + "\n" for text in TEXTS.values())
    lines = cli("analyze", "--text", records, "--to", "jsonl").out.splitlines()
    assert [json.loads(line)["model"] for line in lines] == list(TEXTS)


def test_evaluate_scores_the_model_of_the_corpus(cli, tmp_path):
    (tmp_path / "pt.conllu").write_text(toy.conllu(toy.portuguese(5, 1)), "utf-8")
    assert json.loads(cli("evaluate", tmp_path / "pt.conllu", "--json").out)["model"] == "pt"


def test_stored_common_words_spare_reading_the_corpus(hmm_model, pt_model, tmp_path):
    folder = ModelFolder.open(shutil.copytree(pt_model, tmp_path / "own"))
    files = {name: folder.read(name) for name in folder.card.files}
    files[COMMON_WORDS_FILE] = common_words_file(files[CORPUS_FILE], {})
    write_folder(folder.path, folder.card, files)
    (folder.path / CORPUS_FILE).unlink()
    detector = LanguageDetector([ModelFolder.open(hmm_model), ModelFolder.open(folder.path)])
    assert detector.model_of("Ela leva o livro.") == "own"
