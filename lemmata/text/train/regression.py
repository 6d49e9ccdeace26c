"""Fits a classifier's weights by logistic regression, with the rule's proposal as an offset."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lemmata.text.classifier import PRIOR

_L2 = 1.0  # chosen on the dev sets
_STEPS = 150
_LEARNING_RATE = 0.3
_MIN_WEIGHT = 0.05  # smaller ones change next to no decision, and are most of the file


class Example(NamedTuple):
    """One decision in the corpus's text."""

    features: Sequence[str]  # as many in each example of a classifier
    proposal: bool
    answer: bool


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Return the weight of each feature that matters. Full-batch Adam needs no seed."""
    if not examples:
        return {}
    distinct = Counter(Example(tuple(e.features), e.proposal, e.answer) for e in examples)
    ids: dict[str, int] = {}
    # [examples, features]
    rows = np.array([[ids.setdefault(f, len(ids)) for f in e.features] for e in distinct])
    proposals, answers = np.array([(e.proposal, e.answer) for e in distinct], dtype=float).T
    counts = np.array(list(distinct.values()))
    offsets = PRIOR * (2 * proposals - 1)
    weights, mean, variance = np.zeros((3, len(ids)))
    for step in range(1, _STEPS + 1):
        probabilities = 0.5 + 0.5 * np.tanh((offsets + weights[rows].sum(axis=1)) / 2)
        residuals = np.repeat(counts * (probabilities - answers), rows.shape[1])
        gradient = np.bincount(rows.ravel(), residuals) + _L2 * weights
        mean += 0.1 * (gradient - mean)
        variance += 0.1 * (gradient**2 - variance)
        rate = _LEARNING_RATE * (1 - step / (_STEPS + 1)) / np.sqrt(1 - 0.9**step)
        weights -= rate * mean / (np.sqrt(variance) + 1e-8)
    rounded = zip(ids, weights.round(2).tolist(), strict=True)
    return {feature: weight for feature, weight in sorted(rounded) if abs(weight) >= _MIN_WEIGHT}
