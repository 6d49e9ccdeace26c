"""P(state | the two before it), interpolated from five estimates."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lemmata.document import Tag
from lemmata.hmm.states import BOUNDARY, States

TRANSITIONS_FILE = "hmm/transitions.npz"

_Keys = NDArray[np.int64]
_Counts = NDArray[np.float64]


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

    def lifts(self, middles: Sequence[int] | None = None) -> list[dict[int, float]]:
        """For each estimate but the first, its weight times P(last | the others) / P(last).

        A key is the n-gram read as a number, whose base is the number of states. With
        `middles`, it is only for three words at most, of which the second has one of those states.
        """
        tables = []
        base = len(self.states.classes)
        estimates = ngrams(self.trigrams, self.states)
        for keys, weight in zip(estimates[1:], self.weights[1:], strict=True):
            numbers = np.ravel_multi_index(tuple(keys.T), [base] * keys.shape[1])
            order = numbers.argsort()
            distinct, counts, _ = _sums(numbers[order], self.counts[order])
            _, of_others, n_alike = _sums(distinct // base, counts)
            of_last = np.bincount(distinct % base, counts)[distinct % base]
            lift = weight * counts.sum() * counts / of_others.repeat(n_alike) / of_last
            if middles is not None and keys is self.trigrams:
                first, second, last = np.unravel_index(distinct, [base] * 3)
                is_needed = np.isin(second, middles) | (first == BOUNDARY) | (last == BOUNDARY)
                distinct, lift = distinct[is_needed], lift[is_needed]
            tables.append(dict(zip(distinct.tolist(), lift.tolist(), strict=True)))
        return tables


def _sums(keys: _Keys, counts: _Counts) -> tuple[_Keys, _Counts, _Keys]:
    """Return the distinct ones of sorted `keys`, the sum of each one's counts, and their number."""
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], np.add.reduceat(counts, starts), np.diff(starts, append=len(keys))
