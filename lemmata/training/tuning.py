"""What is chosen on the dev set: the calibration of confidences, and the hybrid's blend."""

import logging
import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from lemmata.corpus.gold import GoldCorpus
from lemmata.crf.engine import CrfEngine
from lemmata.crf.settings import Calibration
from lemmata.document import Analysis
from lemmata.hybrid import Blend, Doubt, HybridEngine, HybridSettings

_TEMPERATURES = (1.0, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0)
_CEILINGS = (0.9995, 0.999, 0.998, 0.995, 0.99, 0.98, 0.97, 0.95, 0.9)
_WEIGHTS = [step / 20 for step in range(25)]
_THRESHOLDS = [step / 40 for step in range(10, 39)]
_MIN_DOUBTS = 100  # fewer say too little to choose by
_ENOUGH_GAIN = 0.9  # of the most that any threshold gains; a lower one is faster

logger = logging.getLogger(__name__)


def _words(dev: GoldCorpus, max_words: int) -> tuple[list[list[str]], list[Analysis]]:
    sentences = dev.sentences[:: math.ceil(dev.counts.total() / max_words)]
    gold = [Analysis(word.lemma, word.tag) for words in sentences for word in words]
    return [[word.form for word in words] for words in sentences], gold


def calibrate(engine: CrfEngine, dev: GoldCorpus, max_words: int) -> Calibration:
    """The least log-loss of the confidence, taken as a forecast that lemma and tag are right."""
    sentences, gold = _words(dev, max_words)
    losses: dict[Calibration, float] = {}
    for temperature in _TEMPERATURES:
        engine.calibrate(Calibration(temperature=temperature, ceiling=1))
        best = [choice.ranking[0] for choice in engine.analyze(sentences)]
        right = [found == wanted for (found, _), wanted in zip(best, gold, strict=True)]
        for ceiling in _CEILINGS:
            forecast = ceiling * np.array([confidence for _, confidence in best])
            loss = -np.log(np.where(right, forecast, 1 - forecast)).mean()
            losses[Calibration(temperature=temperature, ceiling=ceiling)] = loss
        if min(losses, key=losses.__getitem__).temperature < temperature:
            break
    return min(losses, key=losses.__getitem__)


def choose_blend(
    engine: HybridEngine, dev: GoldCorpus, settings: HybridSettings, max_words: int
) -> Blend:
    sentences, gold = _words(dev, max_words)
    _, doubts = engine.draft(sentences, _THRESHOLDS[-1])
    if len(doubts) < _MIN_DOUBTS:
        return Blend()

    def under(threshold: float) -> list[Doubt]:
        return [doubt for doubt in doubts if doubt.rivals[0][1] < threshold]

    most = settings.max_rescored * len(gold)
    thresholds = [t for t in _THRESHOLDS if len(under(t)) <= most] or [0.0]
    blend = _likeliest_weights(under(thresholds[-1]) or doubts, gold)

    def gain(threshold: float) -> int:
        return sum(
            (max(doubt.blended(blend), key=lambda pair: pair[1])[0] == gold[doubt.place])
            - (doubt.rivals[0][0] == gold[doubt.place])
            for doubt in under(threshold)
        )

    gains = {threshold: gain(threshold) for threshold in thresholds}
    best = max(gains.values())
    threshold = next(t for t in thresholds if gains[t] >= min(best, _ENOUGH_GAIN * best))
    logger.info(
        "on dev, rescoring %.1f%% of the words leaves %d fewer errors",
        100 * len(under(threshold)) / len(gold),
        gains[threshold],
    )
    return blend.model_copy(update={"threshold": threshold})


def _likeliest_weights(doubts: Sequence[Doubt], gold: Sequence[Analysis]) -> Blend:
    """By the likelihood of the right analysis, where it is among the rivals."""
    # [doubts, rivals, the two opinions]; a missing rival is hopeless under any weights.
    opinions = np.full((len(doubts), max(len(d.rivals) for d in doubts), 2), -1e4)
    right = np.zeros(opinions.shape[:2], dtype=bool)
    for row, (place, rivals, second_opinion) in enumerate(doubts):
        for column, (analysis, drafted) in enumerate(rivals):
            opinions[row, column] = math.log(drafted), second_opinion[column]
            right[row, column] = analysis == gold[place]

    def log_likelihood(weights: tuple[float, ...]) -> float:
        scores = opinions @ weights
        return float((scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))[right].sum())

    crf_weight, seq2seq_weight = max(product(_WEIGHTS[1:], _WEIGHTS), key=log_likelihood)
    return Blend(crf_weight=crf_weight, seq2seq_weight=seq2seq_weight)
