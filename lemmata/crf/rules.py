"""A lemma as an edit of the form in lower case, and a way to put capitals back."""

from enum import IntEnum
from functools import lru_cache
from os.path import commonprefix

from lemmata.lemmas.edits import Edit, learn_edit


class Casing(IntEnum):
    LOWER = 0
    CAPITAL = 1
    AS_WRITTEN = 2


@lru_cache(maxsize=1 << 18)
def lower_edit(form: str, lemma: str) -> Edit | None:
    return learn_edit(form.lower(), lemma.lower())


def casing_of(lemma: str) -> Casing:
    if lemma == lemma.lower():
        return Casing.LOWER
    is_plain = len(lemma) > 1 and lemma == lemma.capitalize()
    return Casing.CAPITAL if is_plain else Casing.AS_WRITTEN


def recased(lemma: str, form: str, casing: int) -> str:
    """`lemma` comes in lower case."""
    if casing == Casing.LOWER:
        return lemma
    lower = form.lower()
    has_inner_capital = not form.isupper() and form[1:] != lower[1:]  # as in McCoy
    if casing == Casing.CAPITAL and not (has_inner_capital and form[0].isupper()):
        first = form[0].upper() if lemma[0] == lower[0] else lemma[0].upper()
        return first + lemma[1:]
    if len(lower) != len(form):  # as with İ
        return form if lemma == lower else lemma
    kept = len(commonprefix([lower, lemma]))
    return form[:kept] + lemma[kept:]
