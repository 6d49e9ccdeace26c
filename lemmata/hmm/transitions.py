"""P(state | the two before it), interpolated from five estimates."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lemmata.document import Tag
from lemmata.hmm.states import States

TRANSITIONS_FILE = "hmm/transitions.npz"

_Keys = NDArray[np.int64]
_Counts = NDArray[np.float64]


def totals(keys: _Keys, counts: _Counts) -> _Counts:
    """For each row of `keys`, the sum of `counts` over the rows that equal it."""
    if not keys.shape[1]:
        return np.full_like(counts, counts.sum())
    flat = np.ravel_multi_index(tuple(keys.T), tuple(keys.max(axis=0) + 1))
    _, groups = np.unique(flat, return_inverse=True)
    return np.bincount(groups, counts).astype(np.float64)[groups]


def ngrams(trigrams: _Keys, states: States) -> list[_Keys]:
    """What each estimate sees of each trigram: 1, 2 or 3 states, or 2 or 3 classes."""
    classes = np.array(states.classes)[trigrams]
    return [trigrams[:, 2:], trigrams[:, 1:], trigrams, classes[:, 1:], classes]


@dataclass(frozen=True)
class Transitions:
    states: States
    trigrams: _Keys  # [n, 3] states
    counts: _Counts  # [n]
    weights: _Counts  # of the estimates, in the order of `ngrams`

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            allow_pickle=False,
            own_states=np.frombuffer(json.dumps(self.states.own).encode(), np.uint8),
            trigrams=self.trigrams,
            counts=self.counts,
            weights=self.weights,
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, tags: Sequence[Tag]) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as stored:
            own = [(form, tag_id) for form, tag_id in json.loads(stored["own_states"].tobytes())]
            return cls(States(tags, own), stored["trigrams"], stored["counts"], stored["weights"])

    def lifts(self) -> list[dict[int, float]]:
        """For each estimate but the first, its weight times P(last | the others) / P(last).

        A key is the n-gram read as a number, whose base is the number of states.
        """
        tables = []
        counts = self.counts
        estimates = ngrams(self.trigrams, self.states)
        for keys, weight in zip(estimates[1:], self.weights[1:], strict=True):
            lift = totals(keys, counts) / totals(keys[:, :-1], counts)
            lift *= weight * counts.sum() / totals(keys[:, -1:], counts)
            numbers = np.ravel_multi_index(
                tuple(keys.T), [len(self.states.classes)] * keys.shape[1]
            )
            distinct, rows = np.unique(numbers, return_index=True)
            tables.append(dict(zip(distinct.tolist(), lift[rows].tolist(), strict=True)))
        return tables
