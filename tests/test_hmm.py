import itertools
import math
from collections import Counter

import pytest

import lemmata
from lemmata.formats.gold import GoldCorpus
from lemmata.hmm import tagger
from lemmata.hmm.states import BOUNDARY
from lemmata.hmm.train import learn_transitions
from lemmata.lemmas.corpus import CorpusWords
from lemmata.lemmas.priors import TagPriors


def test_context_settles_tags_and_endings_give_lemmas(hmm_model):
    words = lemmata.load(hmm_model).analyze("A vár vár zongorát a paplanban.").words
    assert [word.upos for word in words[1:3]] == ["NOUN", "VERB"]
    assert [(w.lemma, w.known) for w in (words[3], words[5])] == [
        ("zongora", False),
        ("paplan", False),
    ]


def test_confidence_is_the_marginal_over_all_paths(data, monkeypatch):
    monkeypatch.setattr(tagger, "_BEAM_RATIO", 0.0)
    monkeypatch.setattr(tagger, "_MIN_STATE_RATIO", 0.0)
    corpus = GoldCorpus.read([data / "dev.conllu"])
    transitions = learn_transitions(corpus)
    priors = TagPriors(CorpusWords.learn(corpus.counts, corpus.tags()))
    states, lifts = transitions.states, transitions.lifts()
    forms = ["vár", "vár", "zúg", "vár"]

    def lift(trigram):
        classes = [states.classes[state] for state in trigram]
        ngrams = (trigram[1:], trigram, classes[1:], classes)
        keys = [sum(s * len(states.classes) ** i for i, s in enumerate(n[::-1])) for n in ngrams]
        return transitions.weights[0] + sum(t.get(k, 0) for t, k in zip(lifts, keys, strict=True))

    marginals = [Counter() for _ in forms]
    for path in itertools.product(*(priors.of[f, False].shares.items() for f in forms)):
        inner = [
            states.of(f, priors.corpus.tags[tag], False)
            for f, (tag, _) in zip(forms, path, strict=True)
        ]
        walk = [BOUNDARY, BOUNDARY, *inner, BOUNDARY]
        weight = math.prod(lift(walk[at : at + 3]) for at in range(len(forms) + 1))
        for marginal, (tag, _) in zip(marginals, path, strict=True):
            marginal[tag] += weight * math.prod(prior for _, prior in path)

    tagged = tagger.HmmTagger(transitions, priors, beam=1000).tag(forms)
    for (_, tags), marginal in zip(tagged, marginals, strict=True):
        assert dict(tags) == pytest.approx({t: w / marginal.total() for t, w in marginal.items()})


def test_a_tagger_for_some_middle_words_agrees_on_them(data):
    corpus = GoldCorpus.read([data / "dev.conllu"])
    transitions = learn_transitions(corpus)
    priors = TagPriors(CorpusWords.learn(corpus.counts, corpus.tags()))
    whole, small = (tagger.HmmTagger(transitions, priors, middles=m) for m in (None, ["vár"]))
    around = [[], ["a"], ["kutya"], ["vár"], ["."], ["xq"]]
    for before, after in itertools.product(around, around):
        forms = [*before, "vár", *after]
        assert list(small.tag(forms)) == list(whole.tag(forms))
    assert len(transitions.lifts([])[1]) < len(transitions.lifts()[1])


def test_a_corpus_without_lemmas(cli, tmp_path):
    (tmp_path / "a.txt").write_text("O_DA gato_CN come_V ._PNT\nEle_PRS o_CL come_V ._PNT\n" * 3)
    options = ["--engine", "hmm", "--language", "xx", "--out", tmp_path / "m"]
    assert cli("train", "--train", tmp_path / "a.txt", *options).status == 0
    words = lemmata.load(tmp_path / "m").analyze("Gato o come. O pato come.").words
    assert [word.lemma for word in words] == [word.form for word in words]
    assert [word.tags for word in words[4:7]] == [["[DA]"], ["[CN]"], ["[V]"]]
    assert words[0].upos is None


def test_a_very_long_sentence_does_not_underflow(hmm_model):
    words = lemmata.load(hmm_model).analyze_tokens([["vár", "zúg"] * 5000]).words
    assert len(words) == 10_000
    assert all(0 < word.confidence <= 1 for word in words)
