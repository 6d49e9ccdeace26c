"""The spelling under which a form is learnt and looked up: NFC, without invisible characters."""

import re
import unicodedata
from collections.abc import Sequence

# Soft hyphen, zero-width space, word joiner and BOM: none is part of a word's spelling.
INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_WITHOUT_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))
_ANY_INVISIBLE = re.compile(f"[{INVISIBLE}]")


def normalize(text: str) -> str:
    """The spelling under which models learn and look up a form or lemma."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.translate(_WITHOUT_INVISIBLE)) or text


def is_clean(text: str) -> bool:
    return unicodedata.is_normalized("NFC", text) and not _ANY_INVISIBLE.search(text)


def normalized_forms(forms: Sequence[str]) -> Sequence[str]:
    """Most sentences need no change, and one look at the whole tells."""
    return forms if is_clean(" ".join(forms)) else list(map(normalize, forms))
