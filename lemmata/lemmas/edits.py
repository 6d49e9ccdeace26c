"""Edits that turn a form into its lemma, and can be tried on other forms."""

from difflib import SequenceMatcher
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

_MAX_ALIGNED_CHARS = 100  # alignment takes quadratic time


class Edit(NamedTuple):
    """Changes a form in the order of its fields. The stem's last `old_infix` is replaced."""

    lower: bool = False
    old_prefix: str = ""
    new_prefix: str = ""
    old_suffix: str = ""
    new_suffix: str = ""
    old_infix: str = ""
    new_infix: str = ""

    def apply(self, form: str) -> str | None:
        """Return the lemma, or None if the edit does not fit or leaves nothing of the form."""
        lower, old_prefix, new_prefix, old_suffix, new_suffix, old_infix, new_infix = self
        if lower:
            form = form.lower()
        stem = form[len(old_prefix) : max(0, len(form) - len(old_suffix))]
        if not (stem and form.startswith(old_prefix) and form.endswith(old_suffix)):
            return None
        if old_infix:
            before, _, after = stem.rpartition(old_infix)
            if not before:
                return None
            stem = before + new_infix + after
        return new_prefix + stem + new_suffix

    def caseless(self) -> "Edit":
        """Return the same edit for a form and a lemma that are both in lower case."""
        old, new, *rest = (part.lower() for part in self[1:])
        shared = len(commonprefix([old[::-1], new[::-1]]))  # `Haus` to `haus` changes nothing
        return Edit(False, old[: len(old) - shared], new[: len(new) - shared], *rest)


@lru_cache(maxsize=1 << 18)
def learn_edit(form: str, lemma: str) -> Edit | None:
    """Return the edit from form to lemma, or None for a pair with nothing in common."""
    if form == lemma:
        return Edit()
    lower = lemma == lemma.lower() and form != form.lower()
    text = form.lower() if lower else form
    if text.startswith(lemma):
        return Edit(lower, old_suffix=text[len(lemma) :])
    if max(len(text), len(lemma)) > _MAX_ALIGNED_CHARS:
        return None
    start, lemma_start, size = SequenceMatcher(None, text, lemma).find_longest_match()
    if not size:
        return None
    edit = Edit(lower, old_suffix=text[start + size :], new_suffix=lemma[lemma_start + size :])

    # Before the shared stretch: Häuser/Haus and aufgemacht/aufmachen differ inside, not in front.
    old, new = text[:start], lemma[:lemma_start]
    shared = SequenceMatcher(None, old, new).find_longest_match()
    if shared.size and shared.a == shared.b == 0:
        inner = edit._replace(old_infix=old[shared.size :], new_infix=new[shared.size :])
        if inner.apply(form) == lemma:
            return inner
    return edit._replace(old_prefix=old, new_prefix=new)
