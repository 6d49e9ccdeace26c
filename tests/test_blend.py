"""The hybrid's weights and threshold are really fitted to the dev set."""

import math
import random
from types import SimpleNamespace

import pytest

from lemmata.choices import Choice, Choices
from lemmata.document import Analysis, Tag
from lemmata.hybrid.engine import Blend, HybridEngine, HybridSettings
from lemmata.hybrid.tuning import choose_blend

RIVALS = [Analysis("vár", Tag(upos, "_", "_")) for upos in ("NOUN", "VERB")]


def fitted(seq2seq_accuracy, max_rescored=1.0, n_words=1500):
    """Tune halves whose crf is as often right as it says. Return the blend and the errors."""
    rng = random.Random(1)
    confidences = [rng.uniform(0.5, 0.85) for _ in range(n_words)]
    right = [int(rng.random() > confidence) for confidence in confidences]
    favoured = [at if rng.random() < seq2seq_accuracy else 1 - at for at in right]
    drafts = [Choice([(RIVALS[0], p), (RIVALS[1], 1 - p)], True) for p in confidences]

    def log_probabilities(questions, whole):
        picks = (favoured[int(forms[position])] for forms, position, _ in questions)
        return [[math.log(0.9 if at == pick else 0.1) for at in (0, 1)] for pick in picks]

    lemmatizer = SimpleNamespace(speller=SimpleNamespace(respelled=list))
    crf = SimpleNamespace(analyze=lambda *_: Choices.of(drafts), lemmatizer=lemmatizer)
    engine = HybridEngine(crf, SimpleNamespace(log_probabilities=log_probabilities), Blend())
    sentences, gold = [[str(n)] for n in range(n_words)], [RIVALS[at] for at in right]
    dev = SimpleNamespace(sample=lambda _: (sentences, gold))
    blend = choose_blend(engine, dev, {"hybrid": HybridSettings(max_rescored=max_rescored)})
    found = [choice.ranking[0][0] for choice in engine.analyze(sentences)]
    return blend, sum(right), sum(a != b for a, b in zip(found, gold, strict=True))


def test_a_good_second_opinion_gets_its_true_weight_and_halves_the_errors():
    blend, n_drafted_errors, n_errors = fitted(0.9)
    assert (blend.crf_weight, blend.seq2seq_weight) == pytest.approx((1, 1), abs=0.2)
    assert n_errors < n_drafted_errors / 2


@pytest.mark.parametrize("accuracy", [0.5, 0.1])
def test_a_useless_or_negated_one_gets_no_weight_and_does_no_harm(accuracy):
    blend, n_drafted_errors, n_errors = fitted(accuracy)
    assert blend.seq2seq_weight <= 0.05
    assert n_errors <= n_drafted_errors
    assert blend.threshold <= 0.5 or blend.rival_ratio == 0.75  # and is hardly ever asked


def test_the_threshold_keeps_within_the_share_that_may_be_rescored():
    assert 0.5 < fitted(0.9, max_rescored=0.2)[0].threshold < 0.6 < fitted(0.9)[0].threshold


def test_too_few_doubts_leave_the_defaults():
    assert fitted(0.9, n_words=20)[0] == Blend()
