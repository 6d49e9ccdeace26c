"""A form that may stand for several spellings."""

from collections.abc import Sequence
from typing import Self


class Variants(str):
    """Reads as its likeliest spelling, so that code which needs just one can take it for a form.

    It equals no plain string, so caches keep the two apart.
    """

    shares: tuple[tuple[str, float], ...]  # each spelling with its probability, likeliest first
    name: str | None  # its spelling if it is a name, where that is clear

    def __new__(cls, shares: Sequence[tuple[str, float]], name: str | None = None) -> Self:
        form = super().__new__(cls, shares[0][0])
        form.shares, form.name = tuple(shares), name
        return form

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variants) and vars(self) == vars(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__
