"""The one decoding loop: greedy or beam search, free or held to given targets."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lemmata.bpe.lines import Ids
from lemmata.bpe.vocabulary import BOS, EOS, PAD
from lemmata.runtime.runner import Runner

_MAX_FREE_LENGTH = 100


class Target(NamedTuple):
    """A sequence that the decoder may write."""

    symbols: Ids  # ends with EOS
    bonus: float = 0.0  # added to its log-probability when hypotheses are pruned


class Decoded(NamedTuple):
    symbols: Ids  # ends with EOS, unless it was cut off
    log_probability: float


class _Hypothesis(NamedTuple):
    promise: float  # log-probability plus the best bonus within reach
    log_probability: float
    symbols: Ids
    parent: int  # its row in the last step's state
    targets: Sequence[Target] | None  # those that begin with `symbols`; None when free


class Windows:
    """A batch of source lines, encoded once for any number of searches."""

    def __init__(self, runner: Runner, sources: Sequence[Sequence[int]]) -> None:
        self._runner = runner
        lengths = np.array([len(source) for source in sources], dtype=np.int64)
        padded = np.full((lengths.max(), len(sources)), PAD, dtype=np.int64)
        for column, source in enumerate(sources):
            padded[: len(source), column] = source
        self._memory, self._mask, self._state = runner.run("encode", padded, lengths)

    def decode(self, windows: Sequence[int], beam: int = 1) -> list[list[Decoded]]:
        """Free search for each of `windows`; best first. A beam of 1 is greedy search."""
        return self._search(dict.fromkeys(windows), beam, margin=0.0)

    def score(
        self,
        targets: Mapping[int, Sequence[Target]],
        beam: int | None = None,
        margin: float = math.inf,
    ) -> list[list[Decoded]]:
        """Scores each window's targets, best first. A shared beginning is computed once.

        All of them are scored, unless `beam` limits the beginnings that are followed at a time,
        or `margin` drops those that fall so far behind a finished target. One always remains.
        """
        by_bonus = {w: sorted(given, key=lambda t: -t.bonus) for w, given in targets.items()}
        return self._search(by_bonus, beam, margin)

    def _search(
        self, allowed: Mapping[int, Sequence[Target] | None], beam: int | None, margin: float
    ) -> list[list[Decoded]]:
        finished: dict[int, list[_Hypothesis]] = {window: [] for window in allowed}
        floors = dict.fromkeys(allowed, -math.inf)
        alive = [
            (window, _Hypothesis(0.0, 0.0, (), window, targets))
            for window, targets in allowed.items()
        ]
        state = self._state
        while alive:
            indices = np.array(
                [
                    [h.symbols[-1] if h.symbols else BOS for _, h in alive],
                    [h.parent for _, h in alive],
                    [window for window, _ in alive],
                ],
                dtype=np.int64,
            )
            scores, state = self._runner.run("step", *indices, self._memory, self._mask, state)
            extended = self._extend(alive, scores, beam or 1)
            alive = []
            for window, hypotheses in extended.items():
                hypotheses.sort(key=_promise, reverse=True)
                for h in hypotheses[:beam]:
                    # Log-probabilities only fall, so nothing under the floor can recover.
                    if h.promise < floors[window]:
                        break
                    cut_off = h.targets is None and len(h.symbols) >= _MAX_FREE_LENGTH
                    if h.symbols[-1] == EOS or cut_off:
                        finished[window].append(h)
                        floors[window] = max(floors[window], h.promise - margin)
                    else:
                        alive.append((window, h))
        ranked = (sorted(found, key=_promise, reverse=True) for found in finished.values())
        return [[Decoded(h.symbols, h.log_probability) for h in found] for found in ranked]

    def _extend(
        self, alive: list[tuple[int, _Hypothesis]], scores: object, n_free: int
    ) -> dict[int, list[_Hypothesis]]:
        """Each window's hypotheses, one symbol longer in every way that is open to them."""
        best = self._runner.top(scores, n_free).tolist() if alive[0][1].targets is None else []
        rows: list[int] = []
        symbols: list[int] = []
        branches: list[Sequence[Target] | None] = []
        for row, (_, h) in enumerate(alive):
            if h.targets is None:
                following: dict[int, list[Target]] | dict[int, None] = dict.fromkeys(best[row])
            else:
                following = _by_next_symbol(h.targets, len(h.symbols))
            rows += [row] * len(following)
            symbols += following
            branches += following.values()

        extended: dict[int, list[_Hypothesis]] = {}
        values = self._runner.take(scores, rows, symbols)
        for row, symbol, targets, value in zip(rows, symbols, branches, values, strict=True):
            window, h = alive[row]
            total = h.log_probability + value
            promise = total + targets[0].bonus if targets else total
            longer = _Hypothesis(promise, total, (*h.symbols, symbol), row, targets)
            extended.setdefault(window, []).append(longer)
        return extended


def _promise(hypothesis: _Hypothesis) -> float:
    return hypothesis.promise


def _by_next_symbol(targets: Sequence[Target], depth: int) -> dict[int, list[Target]]:
    """Keeps their order, so that the first of each group has its largest bonus."""
    groups: dict[int, list[Target]] = {}
    for target in targets:
        groups.setdefault(target.symbols[depth], []).append(target)
    return groups
