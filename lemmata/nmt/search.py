"""Decoding, for a batch of windows at once: free beam search, or the scores of given targets.

The encoder's memory, the decoder's state and its scores stay where the runner computes. Only the
few scores that a step needs come back, and they are dealt with as arrays.
"""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmata.bpe.lines import Ids
from lemmata.bpe.vocabulary import BOS, EOS, PAD
from lemmata.runtime.batching import pad
from lemmata.runtime.runner import Runner, Tensor

_MAX_FREE_LENGTH = 100

_Ints = NDArray[np.int64]
_Floats = NDArray[np.float64]


class Decoded(NamedTuple):
    """Holds one result of a free search."""

    symbols: Ids  # ends with EOS, unless it was cut off
    log_probability: float


class Pruning(NamedTuple):
    """Says how many beginnings of targets are followed, and how far behind they may be."""

    beam: int
    margin: float
    bonuses: Sequence[float]  # of each target, added whenever beginnings are compared


class Windows:
    """Encodes a batch of source lines once, for any number of searches."""

    def __init__(self, runner: Runner, sources: Sequence[Sequence[int]]) -> None:
        self._runner = runner
        padded, lengths = pad(sources, PAD)
        self._memory, self._mask, self._state = runner.run("encode", padded.T.copy(), lengths)

    def _step(self, symbols: _Ints, parents: _Ints, windows: _Ints, state: Tensor) -> Tensor:
        return self._runner.run("step", symbols, parents, windows, self._memory, self._mask, state)

    def decode(self, wanted: Sequence[int], beam: int = 1) -> list[list[Decoded]]:
        """Search freely for each window in `wanted`, best first. A beam of 1 is greedy search."""
        found: dict[int, list[Decoded]] = {window: [] for window in wanted}
        # A row for each hypothesis. A finished one keeps its place until a better one takes it.
        windows = parents = np.array(wanted, dtype=np.int64)
        written = np.full((len(windows), 1), BOS)
        totals: _Floats = np.zeros(len(windows))
        lengths: _Ints = np.zeros(len(windows), dtype=np.int64)
        finished = np.zeros(len(windows), dtype=bool)
        state = self._state
        while len(windows):
            alive, waiting = np.flatnonzero(~finished), np.flatnonzero(finished)
            scores, state = self._step(written[alive, -1], parents[alive], windows[alive], state)
            best, values = self._runner.top(scores, beam)
            parents = np.arange(len(alive)).repeat(beam)
            rows = np.concatenate([alive[parents], waiting])
            symbols = np.concatenate([best.ravel(), np.full(len(waiting), EOS)])
            totals = totals[rows]
            totals[: len(parents)] += values.ravel()
            kept = _best(windows[rows], totals, beam) if beam > 1 else slice(None)
            parents, rows = np.resize(parents, len(rows))[kept], rows[kept]
            windows, totals, lengths = windows[rows], totals[kept], lengths[rows] + ~finished[rows]
            written = np.hstack([written[rows], symbols[kept, None]])
            finished = (written[:, -1] == EOS) | (lengths == _MAX_FREE_LENGTH)

            goes_on = np.isin(windows, windows[~finished]) if beam > 1 else ~finished
            over = (x[~goes_on].tolist() for x in (windows, written[:, 1:], lengths, totals))
            for window, line, length, total in zip(*over, strict=True):
                found[window].append(Decoded(tuple(line[:length]), total))
            windows, parents, written = windows[goes_on], parents[goes_on], written[goes_on]
            totals, lengths, finished = totals[goes_on], lengths[goes_on], finished[goes_on]
        return list(found.values())

    def score(
        self, targets: Sequence[Sequence[Ids]], pruning: Pruning | None = None, whole: bool = True
    ) -> list[float]:
        """Return the log-probability of each window's targets, all in one list.

        Targets end with EOS and differ from each other. A shared beginning is computed once.

        Unless `whole`, a target is scored up to the symbol that parts it from its last rival. With
        `pruning`, only the best beginnings are followed. The other targets get minus infinity, and
        one that has lost all its rivals keeps its score so far.
        """
        symbols, lengths = pad(list(chain.from_iterable(targets)), PAD)
        windows = np.arange(len(targets)).repeat(list(map(len, targets)))
        # In this order, the targets that share a beginning lie together.
        order = np.lexsort((*symbols.T[::-1], windows))
        symbols, lengths = symbols[order], lengths[order]
        shared = np.full(len(order) + 1, -1)  # symbols in common with the target before
        shared[1:-1] = np.where(np.diff(windows), -1, (symbols[1:] != symbols[:-1]).argmax(axis=1))
        if not whole:
            lengths = np.maximum(shared[:-1], shared[1:]) + 1
        # [depth, target]: a number for the target's first `depth` symbols.
        beginnings = (shared[:-1] < np.arange(lengths.max() + 1)[:, None]).cumsum(axis=1)
        bonuses = np.array(pruning.bonuses)[order] if pruning else 0.0

        totals, parents, state = np.zeros(len(order)), windows.copy(), self._state
        read = np.full(len(order), BOS)
        for depth in range(lengths.max()):
            if not len(alive := (lengths > depth).nonzero()[0]):
                break
            is_first = _run_starts(beginnings[depth, alive])
            first = alive[is_first]
            scores, state = self._step(read[first], parents[first], windows[first], state)
            parents[alive] = rows = is_first.cumsum() - 1
            read = symbols[:, depth]
            totals[alive] += self._runner.take(scores, rows, read[alive])
            if pruning:
                kept = _survivors(windows, beginnings[depth + 1], totals + bonuses, pruning)
                totals[~kept] = -math.inf
                lengths[~kept | (np.bincount(windows, kept)[windows] == 1)] = 0
        found: list[float] = totals[order.argsort()].tolist()
        return found


def _run_starts(values: _Ints) -> NDArray[np.bool_]:
    starts = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def _best(windows: _Ints, scores: _Floats, beam: int, margin: float = math.inf) -> _Ints:
    """Return the rows of each window's `beam` best scores that are within `margin` of its best."""
    order = np.lexsort((-scores, windows))
    leaders = windows[order].searchsorted(windows[order])
    is_close = scores[order] >= scores[order[leaders]] - margin
    rows: _Ints = order[(np.arange(len(order)) - leaders < beam) & is_close]
    return rows


def _survivors(
    windows: _Ints, beginnings: _Ints, promises: _Floats, pruning: Pruning
) -> NDArray[np.bool_]:
    """Mark the targets that stay in the beam. A beginning is as good as its best target."""
    starts = np.flatnonzero(_run_starts(beginnings))
    kept = np.zeros(len(starts), dtype=bool)
    best = np.maximum.reduceat(promises, starts)
    kept[_best(windows[starts], best, pruning.beam, pruning.margin)] = True
    return kept[beginnings - 1]
