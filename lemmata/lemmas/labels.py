"""What a dictionary's labels mean in the model's own tags. `train` learns it from the corpus."""

import io
import math
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lemmata.document import Tag
from lemmata.formats.table import tag_parts
from lemmata.formats.tags import category

LABELS_FILE = "lemmas/labels.npz"
UNLISTED = "?"  # the label of a word that the dictionary lacks
_SAME_PART = 4.0  # what a part counts for, before any learning, with the tags that have it too
_N_CACHED, _N_CACHED_PARTS = 1 << 13, 1024
_EVERY_LABEL = "any label"  # has the first row of weights; no real part has a space

Matrix = NDArray[np.float32]


class Meaning(NamedTuple):
    """What a label says of a reading, in log-probabilities."""

    categories: dict[str, float]  # of each category, if its lemma is right
    right: float  # that its lemma is right
    scores: tuple[Sequence[float], ...]  # each of its parts' for each tag; labels share them
    log_total: float

    def of_tag(self, tag_id: int) -> float:
        """Return the log-probability of a tag, if the reading's lemma is right."""
        score = -self.log_total
        for scores in self.scores:
            score += scores[tag_id]
        return score


class LabelModel:
    """A log-linear model of P(tag | label), with a weight for each pair of their parts.

    One more column of weights gives the odds that a reading's lemma is the corpus's at all. That of
    a derived word's root, for one, seldom is.
    """

    def __init__(self, tags: Sequence[Tag], parts: Sequence[str], weights: Matrix | None) -> None:
        """`weights` is [1 + `parts`, `tag_parts` + 1]; every label has the first row."""
        self.tags = tags
        self.parts = {part: row for row, part in enumerate(parts, 1)}
        self.weights = weights
        self.right = lru_cache(2 * _N_CACHED)(self._right)  # as in `meaning`, but quicker
        self.meaning = lru_cache(_N_CACHED)(self._meaning)
        self._part_scores = lru_cache(_N_CACHED_PARTS)(self._scores_of_part)
        self._softmax = lru_cache(64)(self._shares_and_log_total)

    @cached_property
    def tag_parts(self) -> dict[str, int]:
        """The column of each part that some tag has."""
        return {p: n for n, p in enumerate(sorted(set().union(*map(tag_parts, self.tags))))}

    @cached_property
    def membership(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The column of each part of each tag, and the tag's number."""
        parts = list(map(tag_parts, self.tags))
        columns = list(map(self.tag_parts.__getitem__, chain.from_iterable(parts)))
        return np.array(columns), np.arange(len(parts)).repeat(list(map(len, parts)))

    @cached_property
    def _categories(self) -> tuple[list[str], NDArray[np.int64], NDArray[np.int64]]:
        """Their names, the tags in their order, and where each one's tags begin."""
        of_tags = np.array(list(map(category, self.tags)))
        order = of_tags.argsort(kind="stable")
        names, starts = np.unique(of_tags[order], return_index=True)
        return names.tolist(), order, starts

    @cached_property
    def _right_weights(self) -> list[float]:
        return [] if self.weights is None else self.weights[:, -1].tolist()

    @classmethod
    def from_bytes(cls, data: bytes, tags: Sequence[Tag]) -> Self:
        """Read what `to_bytes` wrote."""
        with np.load(io.BytesIO(data), allow_pickle=False) as stored:
            weights = stored["weights"].astype(np.float32) if len(stored["weights"]) else None
            return cls(tags, stored["parts"].tolist(), weights)

    def to_bytes(self) -> bytes:
        """Return the model's file."""
        buffer = io.BytesIO()
        weights = np.zeros(0) if self.weights is None else self.weights
        parts = np.array(list(self.parts), dtype=str)
        np.savez_compressed(buffer, parts=parts, weights=weights.astype(np.float16))
        return buffer.getvalue()

    def rows(self, label: str) -> list[int]:
        """Return the rows of weights that a label has."""
        return [0, *filter(None, map(self.parts.get, dict.fromkeys(label.split())))]

    def scores(self, label: str) -> Matrix:
        """Return each tag's score. Without weights, it is for the parts that the two share."""
        first, *others = (np.asarray(own.obj) for own in map(self._part_scores, _parts(label)))
        return sum(others, first)

    def shares(self, label: str) -> Matrix:
        """Return each tag's probability, if the reading's lemma is right."""
        return self._softmax(label)[0]

    def _scores_of_part(self, part: str) -> memoryview:
        """Return each tag's score, in a view that gives plain floats."""
        row = 0 if part == _EVERY_LABEL else self.parts.get(part)
        weights = np.zeros(len(self.tag_parts))
        if self.weights is not None and row is not None:
            weights += self.weights[row, :-1]
        if part in self.tag_parts:
            weights[self.tag_parts[part]] += _SAME_PART
        columns, tags = self.membership
        return np.bincount(tags, weights[columns]).astype(np.float32).data

    def _shares_and_log_total(self, label: str) -> tuple[Matrix, float]:
        scores = self.scores(label)
        best = scores.item(scores.argmax())
        weights = np.exp(scores - best) + 1e-12
        total = float(weights.sum())
        return weights / total, best + math.log(total)

    def _right(self, label: str) -> float:
        if not (weights := self._right_weights):
            return 0.0
        return -math.log1p(math.exp(min(-sum(map(weights.__getitem__, self.rows(label))), 30)))

    def _meaning(self, label: str) -> Meaning:
        shares, log_total = self._softmax(label)
        names, order, starts = self._categories
        by_category = np.log(np.add.reduceat(shares.take(order), starts)).tolist()
        scores = tuple(map(self._part_scores, _parts(label)))
        return Meaning(
            dict(zip(names, by_category, strict=True)), self.right(label), scores, log_total
        )


def _parts(label: str) -> Iterable[str]:
    return dict.fromkeys([_EVERY_LABEL, *label.split()])
