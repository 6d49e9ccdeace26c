"""The spelling under which a form is learnt and looked up: NFC, without invisible characters."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import Self

import regex

# Soft hyphen, zero-width space, word joiner and BOM: none is part of a word's spelling.
INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_WITHOUT_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))
_ANY_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_MANY_MARKS = regex.compile(r"\p{M}{30,}+")  # more than Unicode's stream-safe text allows


class HyphenatedForm(str):
    """A form as it is written across a line's end. `joined` is the word that it spells.

    Only the segmenter can tell `Ent-/scheidung` from `quarta-/feira`, so the form carries its word.
    """

    joined: str

    @classmethod
    def of(cls, written: str, joined: str) -> Self:
        """Return the written form, which `normalize` turns into `joined`."""
        form = cls(written)
        form.joined = joined
        return form


def nfc(text: str) -> str:
    """Return the text in NFC, in time that grows with its length and not with its square.

    `unicodedata` orders combining marks by insertion sort, so long runs are ordered beforehand.
    """
    if unicodedata.is_normalized("NFC", text):
        return text
    return unicodedata.normalize("NFC", _MANY_MARKS.sub(_in_canonical_order, text))


def _in_canonical_order(marks: regex.Match[str]) -> str:
    decomposed = "".join(unicodedata.normalize("NFD", mark) for mark in marks[0])
    runs = groupby(decomposed, lambda mark: unicodedata.combining(mark) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


def normalize(text: str) -> str:
    """Return the spelling under which models learn and look up a form or lemma."""
    if isinstance(text, HyphenatedForm):
        text = text.joined
    if text.isascii():
        return text
    return nfc(text.translate(_WITHOUT_INVISIBLE)) or text


def is_clean(text: str) -> bool:
    """Tell whether the text is in NFC and has no invisible character."""
    return unicodedata.is_normalized("NFC", text) and not _ANY_INVISIBLE.search(text)


def normalized_forms(forms: Sequence[str]) -> Sequence[str]:
    """Normalize a sentence's forms. Most need no change, and one look at the whole tells."""
    text = " ".join(forms)
    is_unbroken = "\n" not in text and "\r" not in text
    return forms if is_unbroken and is_clean(text) else list(map(normalize, forms))
