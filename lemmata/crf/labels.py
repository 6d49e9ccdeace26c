"""Tags as the paper's labels: a category, and the features that the category permits."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmata.document import ABSENT, Tag
from lemmata.formats.tags import category, parse_feats

_MAX_CHAINED = 100  # a step of a chain costs the square of this; larger labels get no transitions


class Label(NamedTuple):
    """Describes one thing that the network predicts: the category, a feature or the whole tag."""

    values: NDArray[np.int64]  # [tags]: each tag's value
    permitted: NDArray[np.bool_]  # [categories, values]: what the corpus has with each category

    @property
    def n_values(self) -> int:
        """Return the number of values that the label has."""
        return int(self.permitted.shape[1])

    @property
    def n_states(self) -> int:
        """Return the side of its matrix of transitions, whose last state is the boundary."""
        return self.n_values + 1 if self.n_values <= _MAX_CHAINED else 0


class Labels:
    """Splits a tag set into labels."""

    def __init__(self, tags: Sequence[Tag]) -> None:
        self.tags = tags
        self._categories = _numbered([category(tag) for tag in tags])
        self.category = self._label(self._categories)
        self.whole_tag = self._label(np.arange(len(tags)))

    @cached_property
    def features(self) -> list[Label]:
        """Return XPOS and each feature. A word that lacks one has the value `_` for it."""
        described = [parse_feats(tag.feats) | {"XPOS": tag.xpos} for tag in self.tags]
        return [
            self._label(_numbered([features.get(name, ABSENT) for features in described]))
            for name in sorted(set().union(*described))
        ]

    def groups(self, is_restricted: bool) -> list[NDArray[np.int64]]:
        """Return the tags among which a word's is chosen: those of each category, or else all."""
        permitted = self.whole_tag.permitted
        return list(map(np.flatnonzero, permitted)) if is_restricted else [self.whole_tag.values]

    def _label(self, values: NDArray[np.int64]) -> Label:
        permitted = np.zeros((self._categories.max() + 1, values.max() + 1), dtype=bool)
        permitted[self._categories, values] = True
        return Label(values, permitted)


def _numbered(names: list[str]) -> NDArray[np.int64]:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], dtype=np.int64)
