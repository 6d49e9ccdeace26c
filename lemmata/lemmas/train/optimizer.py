"""Fits the lemmatizer's small log-linear models, without torch."""

from collections.abc import Callable

import numpy as np


def minimize(
    gradient: Callable[[np.ndarray], np.ndarray], start: np.ndarray, n_steps: int, rate: float
) -> np.ndarray:
    """Run Adam (Kingma and Ba 2015) on whole batches, at a rate that falls to 0."""
    weights, mean, square = start.copy(), np.zeros_like(start), np.zeros_like(start)
    for step in range(1, n_steps + 1):
        slope = gradient(weights)
        mean += 0.2 * (slope - mean)
        square += 0.05 * (slope**2 - square)
        scale = np.sqrt(square / (1 - 0.95**step)) + 0.1
        weights -= rate * (1 - step / (n_steps + 1)) * mean / (1 - 0.8**step) / scale
    return weights
