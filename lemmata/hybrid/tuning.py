"""Chooses on the dev set which drafts are rescored, and what each half's opinion weighs."""

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from lemmata.document import Analysis
from lemmata.formats.gold import GoldCorpus
from lemmata.hybrid.engine import Blend, HybridEngine, Rescoring

_WEIGHTS = [step / 20 for step in range(25)]
_THRESHOLDS = [step / 40 for step in range(10, 39)]
_MAX_WORDS = 120_000
_MIN_RESCORINGS = 100  # fewer say too little to choose by
_ENOUGH_GAIN = 0.9  # of the most that any threshold gains; a lower one is faster

logger = logging.getLogger(__name__)


def choose_blend(engine: HybridEngine, dev: GoldCorpus, settings: Mapping[str, Any]) -> Blend:
    """Give the engine the weights and the threshold that do best on the dev set."""
    sentences, gold = dev.sample(_MAX_WORDS)
    _, drafts = engine.draft(sentences, _THRESHOLDS[-1])
    rescorings = [rescoring for rescoring in drafts if not rescoring.is_homograph]
    if len(rescorings) < _MIN_RESCORINGS:
        return Blend()

    def under(threshold: float) -> list[Rescoring]:
        return [rescoring for rescoring in rescorings if rescoring.rivals[0][1] < threshold]

    most = settings["hybrid"].max_rescored * len(gold)
    thresholds = [t for t in _THRESHOLDS if len(under(t)) <= most] or [0.0]
    pairs = product(_WEIGHTS[1:], _WEIGHTS)
    crf_weight, weight = _likeliest(pairs, under(thresholds[-1]) or rescorings, gold)
    blend = Blend(crf_weight=crf_weight, seq2seq_weight=weight)
    if len(homographs := [r for r in drafts if r.is_homograph]) >= _MIN_RESCORINGS:
        _, weight = _likeliest(product([crf_weight], _WEIGHTS), homographs, gold)
        blend = blend.model_copy(update={"homograph_weight": weight})

    def gain(threshold: float) -> int:
        return sum(
            (max(rescoring.blended(blend), key=lambda pair: pair[1])[0] == gold[rescoring.place])
            - (rescoring.rivals[0][0] == gold[rescoring.place])
            for rescoring in under(threshold)
        )

    gains = {threshold: gain(threshold) for threshold in thresholds}
    best = max(gains.values())
    threshold = next(t for t in thresholds if gains[t] >= min(best, _ENOUGH_GAIN * best))
    logger.info(
        "on dev, rescoring %.1f%% of the words leaves %d fewer errors",
        100 * len(under(threshold)) / len(gold),
        gains[threshold],
    )
    engine.blend = blend.model_copy(update={"threshold": threshold})
    return engine.blend


def _likeliest(
    pairs: Iterable[tuple[float, float]], rescorings: Sequence[Rescoring], gold: Sequence[Analysis]
) -> tuple[float, float]:
    """Return the pair of weights under which the right rivals are likeliest."""
    # [rescorings, rivals, the two opinions]; a missing rival is hopeless under any weights.
    opinions = np.full((len(rescorings), max(len(d.rivals) for d in rescorings), 2), -1e4)
    right = np.zeros(opinions.shape[:2], dtype=bool)
    for row, (place, rivals, log_probabilities, _) in enumerate(rescorings):
        for column, (analysis, drafted) in enumerate(rivals):
            opinions[row, column] = math.log(drafted), log_probabilities[column]
            right[row, column] = analysis == gold[place]

    def log_likelihood(weights: tuple[float, ...]) -> float:
        scores = opinions @ weights
        return float((scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))[right].sum())

    return max(pairs, key=log_likelihood)
