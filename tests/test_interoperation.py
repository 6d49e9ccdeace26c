"""Other people's tools: spaCy, and the readers of CoNLL-U."""

import pickle
import subprocess
import sys

import conllu
import pytest
import spacy
import udapi
from spacy.tokens import Doc
from spacy.training import Example

TEXTS = {
    "hu": "Hangot  hallott.\n\nA 60%-a „jó”, és a cafe\u0301 is.",
    "de": "Er ging zum Haus im\u00a0Wald. Geht's?",
    "pt": "Ela vendeu-o ao vizinho da avó.\r\nDá-lo-ei.",
}


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("pt")
    nlp.add_pipe("lemmata", config={"device": "cpu"})
    return nlp


def test_spacy_tokens_get_lemmas_tags_and_contractions(nlp):
    doc = nlp("As casas  do bairro caíram.")
    assert [token.lemma_ for token in doc] == ["o", "casa", " ", "de o", "bairro", "cair", "."]
    assert (doc[1].pos_, doc[1].tag_, str(doc[1].morph)) == (
        "NOUN",
        "NOUN",
        "Gender=Fem|Number=Plur",
    )
    assert (doc[3].pos_, doc[3].tag_, doc[3].morph.get("Gender")) == ("ADP", "ADP_DET", ["Masc"])
    assert [word["form"] for word in doc[3]._.lemmata] == ["de", "o"]


def test_a_clitic_that_spacy_leaves_on_is_a_word_of_its_own():
    nlp = spacy.blank("de")
    nlp.add_pipe("lemmata", config={"device": "cpu"})
    doc = nlp(Doc(nlp.vocab, ["Gibt's", "z.B.", "noch", "Kaffee", "?"]))
    assert [word["form"] for word in doc[0]._.lemmata] == ["Gibt", "'s"]
    assert (doc[0].pos_, doc[0].lemma_.split()[0], len(doc[1]._.lemmata)) == ("VERB", "geben", 1)
    assert nlp("Gibt's noch Kaffee?")[0].pos_ == "VERB"


def test_sentence_boundaries_are_set_only_if_there_are_none(nlp):
    doc = nlp(" O Sr. Silva saiu.\n\nEla ficou.")
    assert [s.text.strip() for s in doc.sents] == ["O Sr. Silva saiu.", "Ela ficou."]
    given = Doc(nlp.vocab, ["Saiu", ".", "Ficou", "."], sent_starts=[True, False, False, False])
    assert len(list(nlp(given).sents)) == 1


@pytest.mark.parametrize(("overwrite", "kept"), [(True, False), (False, True)])
def test_overwrite_decides_about_earlier_annotations(overwrite, kept):
    nlp = spacy.blank("pt")
    component = nlp.add_pipe("lemmata", config={"engine": "crf", "overwrite": overwrite})
    doc = nlp.make_doc("As casas caíram.")
    doc[1].lemma_, doc[1].pos_ = "lar", "X"
    doc[1].set_morph("Foreign=Yes")
    doc = pickle.loads(pickle.dumps(component))(doc)
    found = (doc[1].lemma_, doc[1].pos_, str(doc[1].morph))
    assert (found == ("lar", "X", "Foreign=Yes")) is kept
    assert (doc[1].tag_, doc[2].lemma_) == ("NOUN", "cair")


def test_spacy_can_score_the_component(nlp):
    text = "As casas caíram."
    gold = nlp(text)
    gold[1].lemma_ = "lar"
    scores = nlp.evaluate([Example(nlp.make_doc(text), gold)])
    assert [scores[f"{name}_acc"] for name in ("lemma", "pos", "tag", "morph")] == [0.75, 1, 1, 1]


def test_pipe_batches_and_gives_the_same(nlp, monkeypatch):
    texts = ["Eles cantavam. Nós não.", "", " ", "Vi-o na rua."]
    expected = [nlp(text).to_json() for text in texts]
    backend, calls = nlp.get_pipe("lemmata")._analyzer.backend, []
    analyze = backend.analyze
    monkeypatch.setattr(backend, "analyze", lambda *given: calls.append(1) or analyze(*given))
    assert [doc.to_json() for doc in nlp.pipe(texts)] == expected
    assert len(calls) == 1


def test_a_pipeline_with_sentences_is_saved_and_loaded(tmp_path):
    nlp = spacy.blank("hu")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("lemmata", config={"engine": "crf"})
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("Esik. Hangot hallott.")
    assert (doc[2].lemma_, doc[2].tag_, len(list(doc.sents))) == ("hang", "[/N][Acc]", 2)


@pytest.mark.parametrize("language", TEXTS)
def test_our_conllu_is_valid_and_readable(cli, tmp_path, language):
    written = cli("analyze", "--model", language, "--text", TEXTS[language]).out
    (tmp_path / "a.conllu").write_text(written, "utf-8")
    forms = [t["form"] for s in conllu.parse(written) for t in s if isinstance(t["id"], int)]
    assert [node.form for node in udapi.Document(str(tmp_path / "a.conllu")).nodes] == forms
    validator = [sys.executable, "-c", "import sys, udtools.cli as c; sys.exit(c.main())"]
    options = ["--lang", language, "--level", "1", tmp_path / "a.conllu"]
    run = subprocess.run([*validator, *options], capture_output=True, text=True)
    assert (run.returncode, "PASSED" in run.stderr) == (0, True), run.stderr
