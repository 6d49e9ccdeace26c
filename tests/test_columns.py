"""The quick ways through arrays and columns, each against the plain way."""

from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import lemmata
from lemmata import analyzed
from lemmata.crf import spelling
from lemmata.crf.labels import Labels
from lemmata.crf.network import STATE_WIDTH, CrfNetwork, restriction_mask
from lemmata.crf.settings import CrfSettings
from lemmata.crf.tagging import peaks
from lemmata.document import Tag
from lemmata.formats.documents import DocumentReader
from lemmata.formats.gold import GoldWord
from lemmata.formats.outputs import WRITERS
from lemmata.lemmas.corpus import CorpusWords, shape
from lemmata.lemmas.labels import LabelModel
from lemmata.pipeline.slices import analyze_documents

TAGS = [
    Tag("NOUN", "[/N][Nom]", "Case=Nom"),
    Tag("VERB", "[/V]", "_"),
    Tag("NOUN", "[/N][Acc]", "Case=Acc"),
    Tag("ADJ", "[/Num][]", "Case=Nom"),
]
FORMS = st.text("abAB1.é", min_size=1, max_size=4)
TEXT = "Sie gibt das Kinderfahrrad im Winter ab. Ruf „mich“ an – für 20 €!"


@given(st.lists(st.integers(0, 2), min_size=1, max_size=6))
def test_a_category_scored_alone_is_as_with_all_other_tags_forbidden(categories):
    torch.manual_seed(1)
    labels = Labels(TAGS)
    sizes = dict.fromkeys(["word", "vector", "stem", "affix", "character", "entry", "case"], 1)
    network = CrfNetwork(CrfSettings(width=8), sizes, labels)
    rows, states = torch.tensor(sorted(categories)), torch.randn(len(categories), STATE_WIDTH)
    mask = restriction_mask(labels.whole_tag)[rows]
    expected = (network.score(states)[0] + mask).softmax(dim=1)[mask == 0]
    (found,) = network.restrict(states, rows.bincount(minlength=3))
    assert torch.allclose(found, expected)


@given(st.lists(st.tuples(st.lists(st.integers(0, 5), min_size=1), st.integers(0, 6)), min_size=1))
def test_peaks_reach_their_floor_or_are_their_rows_best(rows):
    values = np.array([value for own, _ in rows for value in own], dtype=np.float32)
    widths, floors = np.array([(len(own), floor) for own, floor in rows]).T
    found, places = peaks(values, widths.cumsum() - widths, widths, floors)
    assert list(zip(found, values[places], strict=True)) == [
        (row, value)
        for row, (own, floor) in enumerate(rows)
        for value in own
        if value >= floor or value == max(own)
    ]


@pytest.mark.parametrize("n_rows", [3, 400])
def test_few_and_many_hashes_are_found_alike(n_rows):
    keys = np.arange(0, 100, 3, dtype=np.uint32)
    wanted = np.random.default_rng(1).integers(0, 120, (n_rows, 8), dtype=np.uint32)
    expected = np.where((wanted % 3 == 0) & (wanted < 100), wanted // 3 + 1, 0)
    assert (spelling.find(keys, wanted) == expected).all()


@given(st.sets(FORMS, min_size=1, max_size=20), FORMS)
def test_neighbourhoods_are_the_rows_that_end_alike(forms, form):
    corpus = CorpusWords.learn(Counter(GoldWord(own, own, TAGS[0]) for own in forms), TAGS[:1])
    alike = [own for own in forms if shape(own) == shape(form)]
    expected = [{x for x in alike if x.endswith(form[at:])} for at in range(len(form), -1, -1)]
    found = [{corpus.forms[row] for row in rows} for rows in corpus.neighbourhoods(form)]
    assert found == list(filter(None, expected))


def test_a_labels_meaning_agrees_with_its_shares():
    model = LabelModel(TAGS, ["acc"], None)
    assert model.shares("acc") == pytest.approx([0.25] * 4)  # though a tag has the empty part
    assert model.shares("NOUN Case=Acc").argmax() == 2
    weights = np.random.default_rng(1).normal(size=(2, len(model.tag_parts) + 1))
    model = LabelModel(TAGS, ["acc"], weights.astype(np.float32))
    meaning, shares = model.meaning("acc NOUN"), model.shares("acc NOUN")
    assert np.exp(list(map(meaning.of_tag, range(4)))) == pytest.approx(shares, rel=1e-4)
    assert np.exp(meaning.categories["NOUN"]) == pytest.approx(shares[0] + shares[2], rel=1e-4)


@pytest.mark.parametrize("parts", [False, True])
def test_an_analyzers_terms_are_its_documents(bundled, parts):
    terms = bundled["de"].terms(TEXT, parts)
    assert terms == bundled["de"].analyze(TEXT).terms(parts)
    assert "abgeben" in terms
    assert ("fahrrad" in terms) == parts


@pytest.mark.parametrize("to", sorted(WRITERS.keys() - {"jsonl"}))
def test_writers_make_no_words(bundled, monkeypatch, to):
    monkeypatch.delattr(analyzed, "Word")
    documents = DocumentReader("text").text(TEXT, "text")
    assert b"geben" in b"".join(analyze_documents(bundled["de"], documents, WRITERS[to]))


def test_words_share_no_list_or_dict(hmm_model):
    analyzer = lemmata.load(hmm_model)
    first, second = analyzer.analyze("A kutya lát.\n\nA kutya lát.").words[1::4]
    expected = repr(second)
    first.tags.clear(), first.feats.clear(), first.parts.append("x")
    assert repr(second) == expected
