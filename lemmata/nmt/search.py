"""The one decoding loop: greedy or beam search, free or held to given targets."""

import math
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from lemmata.bpe.lines import Ids
from lemmata.bpe.vocabulary import BOS, EOS, PAD
from lemmata.runtime.runner import Runner, Tensor

_MAX_FREE_LENGTH = 100

# A sequence that the decoder may write, ending with EOS, and a bonus that is added to its
# log-probability whenever hypotheses are compared.
Target = tuple[Ids, float]

# Plain tuples, because millions are made: (log-probability plus the best bonus within reach,
# log-probability, symbols, its row in the last step's state, the targets that begin with it).
_Hypothesis = tuple[float, float, Ids, int, Sequence[Target] | None]
_PROMISE = itemgetter(0)


class Decoded(NamedTuple):
    symbols: Ids  # ends with EOS, unless it was cut off
    log_probability: float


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
        return self._search(dict.fromkeys(windows), beam, math.inf)

    def score(
        self,
        targets: Mapping[int, Sequence[Target]],
        beam: int | None = None,
        margin: float = math.inf,
    ) -> list[list[Decoded]]:
        """Scores each window's targets, best first. A shared beginning is computed once.

        All are scored to the end unless `beam` or `margin` is given. Then only the best
        beginnings are followed, and a target that has lost all its rivals keeps its score so far.
        """
        by_bonus = {
            w: sorted(given, key=itemgetter(1), reverse=True) for w, given in targets.items()
        }
        return self._search(by_bonus, beam, margin)

    def score_all(self, targets: Sequence[Sequence[Ids]]) -> list[list[float]]:
        """The log-probability of each target of each window."""
        scored = self.score({w: [(ids, 0.0) for ids in its] for w, its in enumerate(targets)})
        return [
            list(map(dict(found).__getitem__, its))
            for found, its in zip(scored, targets, strict=True)
        ]

    def _search(
        self, allowed: Mapping[int, Sequence[Target] | None], beam: int | None, margin: float
    ) -> list[list[Decoded]]:
        finished: dict[int, list[_Hypothesis]] = {window: [] for window in allowed}
        alive: list[_Hypothesis] = [(0.0, 0.0, (), w, targets) for w, targets in allowed.items()]
        windows = list(allowed)
        prunes = beam is not None or margin < math.inf
        state = self._state
        while alive:
            symbols = [h[2][-1] if h[2] else BOS for h in alive]
            indices = np.array([symbols, [h[3] for h in alive], windows], dtype=np.int64)
            scores, state = self._runner.run("step", *indices, self._memory, self._mask, state)
            extended = self._extend(alive, windows, scores, beam or 1)
            alive, windows = [], []
            for window, hypotheses in extended.items():
                # Finished hypotheses keep their places in the beam until better ones take them.
                kept = sorted(hypotheses + finished[window], key=_PROMISE, reverse=True)[:beam]
                floor = kept[0][0] - margin
                while kept[-1][0] < floor:
                    kept.pop()
                promise, total, _, row, targets = kept[0]
                if prunes and len(kept) == 1 and targets and len(targets) == 1:
                    kept = [(promise, total, targets[0][0], row, targets)]
                finished[window] = []
                for h in kept:
                    if h[2][-1] == EOS or (h[4] is None and len(h[2]) >= _MAX_FREE_LENGTH):
                        finished[window].append(h)
                    else:
                        alive.append(h)
                        windows.append(window)
        return [[Decoded(h[2], h[1]) for h in found] for found in finished.values()]

    def _extend(
        self, alive: list[_Hypothesis], windows: list[int], scores: Tensor, n_free: int
    ) -> dict[int, list[_Hypothesis]]:
        """Each window's hypotheses, one symbol longer in every way that is open to them."""
        best = self._runner.top(scores, n_free).tolist() if alive[0][4] is None else []
        rows: list[int] = []
        symbols: list[int] = []
        branches: list[Sequence[Target] | None] = []
        for row, (_, _, written, _, targets) in enumerate(alive):
            following: Mapping[int, list[Target] | None]
            if targets is None:
                following = dict.fromkeys(best[row])
            else:
                following = _by_next_symbol(targets, len(written))
            rows += [row] * len(following)
            symbols += following
            branches += following.values()

        extended: dict[int, list[_Hypothesis]] = {window: [] for window in windows}
        values = self._runner.take(scores, rows, symbols)
        for row, symbol, targets, value in zip(rows, symbols, branches, values, strict=True):
            _, total, written, _, _ = alive[row]
            total += value
            promise = total + targets[0][1] if targets else total
            extended[windows[row]].append((promise, total, (*written, symbol), row, targets))
        return extended


def _by_next_symbol(targets: Sequence[Target], depth: int) -> dict[int, list[Target]]:
    """Keeps their order, so that the first of each group has its largest bonus."""
    groups: dict[int, list[Target]] = {}
    for target in targets:
        groups.setdefault(target[0][depth], []).append(target)
    return groups
