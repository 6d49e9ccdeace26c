"""Chooses on the dev set how a network's scores become confidences."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from lemmata.crf.engine import CrfEngine
from lemmata.crf.settings import Calibration
from lemmata.formats.gold import GoldCorpus

_TEMPERATURES = (1.0, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0)
_CEILINGS = (0.9995, 0.999, 0.998, 0.995, 0.99, 0.98, 0.97, 0.95, 0.9)


def calibrate(
    engine: CrfEngine, dev: GoldCorpus, _: Mapping[str, Any], max_words: int = 120_000
) -> Calibration:
    """Give the engine the calibration whose confidences forecast right analyses best (log-loss)."""
    sentences, gold = dev.sample(max_words)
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
    engine.calibrate(chosen := min(losses, key=losses.__getitem__))
    return chosen


calibrate_briefly = partial(calibrate, max_words=8000)  # for a slow network
