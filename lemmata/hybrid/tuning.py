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
_RIVAL_RATIOS = [0.15, 0.3, 0.45, 0.6, 0.75]
_MAX_WORDS = 120_000
_MIN_RESCORINGS = 100  # fewer say too little to choose by
_PRICE = 0.02  # of rescoring a word, in errors: a kind of doubt must mend one in fifty

logger = logging.getLogger(__name__)


def choose_blend(engine: HybridEngine, dev: GoldCorpus, settings: Mapping[str, Any]) -> Blend:
    """Give the engine the weights and the kinds of doubt that do best on the dev set."""
    sentences, gold = dev.sample(_MAX_WORDS)
    respelled = list(map(engine.crf.lemmatizer.speller.respelled, sentences))  # as in use
    _, drafts = engine.draft(respelled, Blend(threshold=_THRESHOLDS[-1]))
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

    outcomes = {}  # for each threshold and ratio: the words rescored, and the errors saved
    for ratio in _RIVAL_RATIOS:
        gains = [
            (close.rivals[0][1], _gain(close, blend, gold[close.place]))
            for close in (_with_close_rivals(rescoring, ratio) for rescoring in rescorings)
            if len(close.rivals) > 1
        ]
        for threshold in thresholds:
            own = [gain for drafted, gain in gains if drafted < threshold]
            outcomes[threshold, ratio] = len(own), sum(own)
    worth = {key: gain - _PRICE * n_rescored for key, (n_rescored, gain) in outcomes.items()}
    threshold, ratio = max(worth, key=worth.__getitem__)
    n_rescored, gain = outcomes[threshold, ratio]
    share = 100 * n_rescored / len(gold)
    logger.info("on dev, rescoring %.1f%% of the words leaves %d fewer errors", share, gain)
    engine.blend = blend.model_copy(update={"threshold": threshold, "rival_ratio": ratio})
    return engine.blend


def _with_close_rivals(rescoring: Rescoring, ratio: float) -> Rescoring:
    place, rivals, logs, _ = rescoring
    n_close = sum(drafted >= ratio * rivals[0][1] for _, drafted in rivals)
    return Rescoring(place, rivals[:n_close], logs[:n_close])


def _gain(rescoring: Rescoring, blend: Blend, right: Analysis) -> int:
    """Return 1 if rescoring mends the draft, -1 if it spoils it, and else 0."""
    chosen, _ = max(rescoring.blended(blend), key=lambda pair: pair[1])
    return (chosen == right) - (rescoring.rivals[0][0] == right)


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
