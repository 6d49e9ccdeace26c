"""The spelling under which a form is learnt and looked up: NFC, without invisible characters."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

import regex

# Soft hyphen, zero-width space, word joiner and BOM: none is part of a word's spelling.
INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_WITHOUT_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))
_ANY_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_MANY_MARKS = regex.compile(r"\p{M}{30,}+")  # more than Unicode's stream-safe text allows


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
    if text.isascii():
        return text
    return nfc(text.translate(_WITHOUT_INVISIBLE)) or text


def is_clean(text: str) -> bool:
    """Tell whether the text is in NFC and has no invisible character."""
    return unicodedata.is_normalized("NFC", text) and not _ANY_INVISIBLE.search(text)


def normalized_forms(forms: Sequence[str]) -> Sequence[str]:
    """Normalize a sentence's forms. Most need no change, and one look at the whole tells."""
    return forms if is_clean(" ".join(forms)) else list(map(normalize, forms))
