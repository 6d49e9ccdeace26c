"""What a dictionary's labels mean in the model's own tags. `train` learns it from the corpus."""

import io
import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lemmata.document import Tag
from lemmata.formats.table import tag_parts
from lemmata.formats.tags import category

LABELS_FILE = "lemmas/labels.npz"
UNLISTED = "?"  # the label of a word that the dictionary lacks
_SAME_PART = 4.0  # what a part counts for, before any learning, with the tags that have it too
_N_CACHED = 2048

Matrix = NDArray[np.float32]


class Meaning(NamedTuple):
    """What a label says of a reading, in log-probabilities."""

    tags: NDArray[np.float16]  # of each tag, if its lemma is right
    categories: dict[str, float]  # of each category, likewise
    right: float  # that its lemma is right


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
        self.right = lru_cache(8 * _N_CACHED)(self._right)  # as in `meaning`, but quicker
        self.meaning = lru_cache(_N_CACHED)(self._meaning)

    @cached_property
    def tag_parts(self) -> dict[str, int]:
        """The column of each part that some tag has."""
        return {p: n for n, p in enumerate(sorted(set().union(*map(tag_parts, self.tags))))}

    @cached_property
    def membership(self) -> NDArray[np.bool_]:
        """[`tag_parts`, tags]: whether the tag has the part."""
        matrix = np.zeros((len(self.tag_parts), len(self.tags)), dtype=bool)
        for column, tag in enumerate(self.tags):
            matrix[[self.tag_parts[part] for part in tag_parts(tag)], column] = True
        return matrix

    @cached_property
    def _categories(self) -> tuple[list[str], NDArray[np.int64]]:
        names, numbers = np.unique(list(map(category, self.tags)), return_inverse=True)
        return names.tolist(), numbers

    @cached_property
    def _by_tag(self) -> Matrix:
        """[1 + `parts`, tags]"""
        if self.weights is None:
            return np.zeros((1, len(self.tags)), dtype=np.float32)
        by_part = self.weights[:, :-1].T.copy()
        return np.stack([by_part[has_part].sum(axis=0) for has_part in self.membership.T], axis=1)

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
        return [
            0,
            *(self.parts[part] for part in dict.fromkeys(label.split()) if part in self.parts),
        ]

    def prior(self, label: str) -> Matrix:
        """Return each tag's score for the parts that it shares with a label, by their names."""
        shared = [self.tag_parts[p] for p in dict.fromkeys(label.split()) if p in self.tag_parts]
        scores: Matrix = _SAME_PART * self.membership[shared].sum(axis=0, dtype=np.float32)
        return scores

    def _right(self, label: str) -> float:
        if self.weights is None:
            return 0.0
        return -math.log1p(math.exp(min(-sum(self.weights[self.rows(label), -1].tolist()), 30)))

    def _meaning(self, label: str) -> Meaning:
        scores = self._by_tag[self.rows(label)].sum(axis=0) + self.prior(label)
        shares = np.exp(scores - scores.max()) + 1e-12
        shares /= shares.sum()
        names, numbers = self._categories
        by_category = np.log(np.bincount(numbers, shares) + 1e-30).tolist()
        tags = np.log(shares + 1e-30).astype(np.float16)
        return Meaning(tags, dict(zip(names, by_category, strict=True)), self.right(label))
