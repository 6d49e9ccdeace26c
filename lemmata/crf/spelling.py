"""Many forms at once as arrays: their characters, their case, and hashes of their two ends."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from lemmata.lemmas.priors import QUOTES

Hashes = NDArray[np.uint32]

WIDTH = 32  # a longer form loses its middle
_KEPT_START = 8
# Stored tables depend on these: a polynomial hash, of which the upper half is kept.
_POWERS = np.cumprod(np.full(WIDTH, 0x9E3779B97F4A7C15, dtype=np.uint64))
_MANY_HASHES = 500  # are searched for in their order, which the processor's cache likes
_SAME_MARK = dict.fromkeys(QUOTES, '"')


class Case(IntEnum):
    """The paper's seven classes, with its "other" parted into mixed case and signs."""

    LOWER = 0
    CAPITAL = 1
    UPPER = 2
    MIXED = 3
    NUMBER = 4
    MAINLY_DIGITS = 5
    SOME_DIGIT = 6
    SIGN = 7


def case_of(form: str) -> Case:
    """Return the class of a form's capitals, digits and signs."""
    if not form.isalpha():
        if n_digits := sum(map(str.isdigit, form)):
            if n_digits == len(form):
                return Case.NUMBER
            return Case.MAINLY_DIGITS if 2 * n_digits > len(form) else Case.SOME_DIGIT
        if not any(map(str.isalpha, form)):
            return Case.SIGN
    if form.islower():
        return Case.LOWER
    if form.isupper() and len(form) > 1:
        return Case.UPPER
    return Case.CAPITAL if form[0].isupper() else Case.MIXED


def plain(form: str) -> str:
    """Return a form in lower case, with one quotation mark for all, in `WIDTH` characters."""
    form = _SAME_MARK.get(form) or form.replace("İ", "i").lower()
    return form if len(form) <= WIDTH else form[:_KEPT_START] + form[_KEPT_START - WIDTH :]


class Spellings:
    """Holds plain forms as arrays [forms, length of the longest]. Every digit reads as 0."""

    def __init__(self, forms: Sequence[str]) -> None:
        self.lengths = np.fromiter(map(len, forms), np.int64, len(forms))
        width = int(self.lengths.max(initial=1))
        self.codes = np.array(forms, dtype=f"U{width}").view(np.uint32).reshape(-1, width)
        self.codes[self.codes - ord("0") < 10] = ord("0")
        self.rows = np.arange(len(forms))
        backwards = self.lengths[:, None] - 1 - np.arange(width)
        self.inside = backwards >= 0
        # Column k is for the first or last k + 1 characters; past the form's end, for all of it.
        self.prefixes = _running_hashes(self.codes)
        self.suffixes = _running_hashes(self.codes[self.rows[:, None], backwards] * self.inside)


def _running_hashes(codes: NDArray[np.uint32]) -> Hashes:
    sums = np.cumsum(codes * _POWERS[: codes.shape[1]], axis=1)
    return (sums >> np.uint64(32)).astype(np.uint32)


def find(keys: Hashes, wanted: Hashes) -> NDArray[np.int64]:
    """Return one more than each hash's place among the sorted `keys`, or 0 if it is absent."""
    if not len(keys):
        return np.zeros(wanted.shape, dtype=np.int64)
    if wanted.size < _MANY_HASHES:
        after = keys.searchsorted(wanted, "right")
    else:
        after, order = np.empty(wanted.shape, dtype=np.int64), wanted.argsort(axis=None)
        after.put(order, keys.searchsorted(wanted.take(order), "right"))
    found: NDArray[np.int64] = after * (keys[after - 1] == wanted)
    return found
