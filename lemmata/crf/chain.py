"""Inference in a linear-chain CRF, for a batch of sentences at once."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.int64]

FORBIDDEN = -1e4  # the score of a value that a restriction rules out
_LOG_RANGE = 300  # the product of two numbers within it is still a float64


class Chain:
    """Decodes a linear-chain CRF in which `transitions[a, b]` scores value b after a.

    The last state is the sentence's boundary. Scores are [time, sentences, values], and `mask`
    [time, sentences] is false for padding. Without transitions, each word stands alone.
    """

    def __init__(self, transitions: Floats) -> None:
        self._transitions = transitions.astype(np.float64)
        if transitions.size:
            self._transitions[-1, -1] = 0  # padding stays in the boundary, for free
        factors = np.exp(self._transitions)
        most_change = np.abs(self._transitions).max(initial=0) + np.log(len(transitions) + 2)
        self._rescaled_steps = max(1, int(_LOG_RANGE / most_change))
        self._both_ways = np.stack([factors, factors.T])

    def marginals(self, scores: Floats, mask: NDArray[np.bool_]) -> Floats:
        """Return each value's probability at each word, given the whole sentence."""
        weights = np.exp(scores - scores.max(axis=2, keepdims=True), dtype=np.float64)
        if self._transitions.size:
            weights = _with_boundary(weights, mask, 0.0, 1.0)
            # Both passes take a step together: [time, direction, sentences, states].
            emitted = np.concatenate([weights[:, None], weights[::-1, None]], axis=1)
            arriving = np.empty_like(emitted)
            arriving[0] = self._both_ways[:, -1:]
            for time, (leaving, (reached, following)) in enumerate(
                zip(emitted, pairwise(arriving), strict=False), 1
            ):
                leaving *= reached
                if time % self._rescaled_steps == 0:
                    leaving /= leaving.sum(axis=2, keepdims=True)
                np.matmul(leaving, self._both_ways, out=following)
            weights *= arriving[:, 0] * arriving[::-1, 1]
        marginals: Floats = weights / weights.sum(axis=2, keepdims=True)
        return marginals[:, :, : scores.shape[2]]

    def viterbi(self, scores: Floats, mask: NDArray[np.bool_]) -> Ints:
        """Return the likeliest sequences, [time, sentences], with 0 in the padding."""
        if not self._transitions.size:
            return np.where(mask, scores.argmax(axis=2), 0)
        scores = _with_boundary(scores, mask, -np.inf, 0.0)
        best = [self._transitions[-1] + scores[0]]
        for emitted in scores[1:]:
            best.append((best[-1][:, :, None] + self._transitions).max(axis=1) + emitted)
        path = np.empty(mask.shape, dtype=np.int64)
        following = np.full(mask.shape[1], -1)
        for time in reversed(range(len(scores))):
            path[time] = following = (best[time] + self._transitions.T[following]).argmax(axis=1)
        return np.where(mask, path, 0)


def _with_boundary(values: Floats, mask: NDArray[np.bool_], never: float, sure: float) -> Floats:
    extended = np.full((*mask.shape, values.shape[2] + 1), never)
    np.copyto(extended[:, :, :-1], values, where=mask[:, :, None])
    extended[:, :, -1][~mask] = sure
    return extended
