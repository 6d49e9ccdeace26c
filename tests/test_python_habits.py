"""Pickles, copies, tables and help."""

import copy
import csv
import io
import multiprocessing
import pickle
import pydoc
import shutil
from concurrent.futures import ProcessPoolExecutor

import dask.bag
import pytest

import lemmata
from lemmata.document import Analysis, Tag

TEXTS = ["A kutya lát hangot.", "A hang vár."]


def test_a_pickle_has_the_settings_and_needs_no_lexicon_file(hmm_model, tmp_path, monkeypatch):
    monkeypatch.chdir(hmm_model.parent)
    (tmp_path / "own.csv").write_text("form,lemma,upos,feats\nhangot,zaj,noun,Case=Acc\n")
    analyzer = lemmata.load(hmm_model.name, lexicon=tmp_path / "own.csv", beam=3)
    pickled = pickle.dumps(analyzer.terms)
    (tmp_path / "own.csv").unlink()
    monkeypatch.chdir(tmp_path)
    assert len(pickled) < 1000
    assert pickle.loads(pickled)(TEXTS[0]) == ["a", "kutya", "lát", "zaj"]


def test_unpickling_and_copying_load_nothing_again(hmm_model):
    analyzer = lemmata.load(hmm_model)
    first, second = (pickle.loads(pickle.dumps(analyzer)) for _ in range(2))
    assert first is not second and first.backend is second.backend
    assert copy.copy(analyzer).backend is copy.deepcopy(analyzer).backend is analyzer.backend


def test_a_folder_that_was_trained_again_is_loaded_again(hmm_model, pt_model, tmp_path):
    pickled = pickle.dumps(lemmata.load(shutil.copytree(hmm_model, tmp_path / "own")))
    assert pickle.loads(pickled).card.language == "hu"
    shutil.rmtree(tmp_path / "own")
    shutil.copytree(pt_model, tmp_path / "own")
    assert pickle.loads(pickled).card.language == "pt"


def test_auto_and_the_analyzer_that_it_found_pickle_too():
    auto = lemmata.load("auto", "crf", lexicon=[("Züge", "ZUG"), ("a", "b", "/N")])
    text = "Die Züge fahren morgen nicht."
    for analyzer in (auto, auto.for_text(text)):
        again = pickle.loads(pickle.dumps(analyzer))
        assert (again.model, again.analyze(text)) == (analyzer.model, auto.analyze(text))


def test_a_process_pool_and_a_dask_bag(hmm_model):
    analyzer = lemmata.load(hmm_model, threads=1)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(analyzer.analyze, TEXTS)) == list(analyzer.pipe(TEXTS))
        bag = dask.bag.from_sequence(TEXTS, npartitions=2).map(analyzer.terms)
        assert bag.compute(scheduler="processes", pool=pool) == list(map(analyzer.terms, TEXTS))


def test_a_document_pickles_without_its_model(bundled):
    document = bundled["de"].analyze("Sie ruft den Zahnarzt an.")
    pickled = pickle.dumps(document)
    assert len(pickled) < 3000
    assert pickle.loads(pickled).terms(parts=True) == document.terms(parts=True)


def test_a_bad_item_of_pipe_is_named(hu, monkeypatch):
    with pytest.raises(lemmata.InputError, match=r"texts\[2\] must be a string, not float"):
        list(hu.pipe([*TEXTS, float("nan")]))
    monkeypatch.setattr("lemmata.runtime.windows.MAX_SENTENCE_WORDS", 400)
    with pytest.raises(lemmata.InputError, match=r"texts\[1\]: a sentence has over 400 words"):
        list(hu.pipe(["a", "kutya " * 500]))


def test_records_are_flat_and_have_the_same_keys(hu):
    records = hu.analyze("Hangot hallott. Vár.", alternatives=2).records()
    places = [(record["sentence"], record["word"]) for record in records]
    assert places == [(1, 1), (1, 2), (1, 3), (2, 1), (2, 2)]
    assert (records[0]["tags"], records[0]["Case"], records[2]["Case"]) == (
        "[/N][Acc]",
        "Acc",
        None,
    )
    assert not any(isinstance(value, list | dict) for row in records for value in row.values())
    csv.DictWriter(io.StringIO(), list(records[0])).writerows(records)  # refuses other keys


@pytest.mark.parametrize(
    "kind", [lemmata.Word, lemmata.Sentence, lemmata.Document, lemmata.Alternative, Tag, Analysis]
)
def test_help_says_what_a_result_holds(kind):
    assert "Holds " in pydoc.render_doc(kind)
