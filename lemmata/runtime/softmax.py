"""Turns log-weights into probabilities."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def softmax(scores: Sequence[float], total: float = 1.0) -> list[float]:
    """Share `total` out in proportion to the exponentials of one or more `scores`.

    `softmax([0.0, 0.0], 0.5)` gives [0.25, 0.25]. It is for one word's few scores, where a call
    of NumPy would cost more than the arithmetic.
    """
    best = max(scores)
    weights = [math.exp(score - best) for score in scores]
    scale = total / sum(weights)
    return [weight * scale for weight in weights]


def softmax_rows(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return the softmax of each row of a matrix [words, values]."""
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: NDArray[np.floating] = weights / weights.sum(axis=1, keepdims=True)
    return shares
