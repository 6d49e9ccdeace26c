"""Finds where sentences begin among the tokens of a text."""

import unicodedata

import regex

from lemmata.text.language import Language
from lemmata.text.tokenizer import Tokens

_TERMINATORS = frozenset(".!?…。！？؟।")
_DASHES = frozenset(["-", "--", "–", "—", "―"])
_BLANK_LINE = regex.compile(r"(?>\r\n?|\n)[^\S\r\n]*+[\r\n]|[\f\u2029]")


def sentence_starts(text: str, tokens: Tokens, language: Language) -> list[int]:
    """The index of each sentence's first token."""
    forms, spans = tokens
    starts = [0] if forms else []
    for at in range(1, len(forms)):
        gap_start, gap_end = spans[at - 1][1], spans[at][0]
        if gap_start < gap_end and (
            _BLANK_LINE.search(text, gap_start, gap_end)
            or (not forms[at - 1][-1].isalnum() and _is_boundary(forms, at, language))
        ):
            starts.append(at)
    return starts


def _is_boundary(forms: list[str], at: int, language: Language) -> bool:
    last = next((f for f in reversed(forms[max(0, at - 4) : at]) if not _is_enclosing(f)), " ")
    first = next((f for f in forms[at : at + 4] if not (_is_enclosing(f) or f in _DASHES)), "")
    if last[-1] not in _TERMINATORS or not first[:1].isalnum() or first[0].islower():
        return False
    if last[0] in _TERMINATORS:
        return True
    return first[0].isupper() and (
        first.lower() in language.openers or last[:-1].lower() in language.final_abbreviations
    )


def _is_enclosing(form: str) -> bool:
    return form[0] in "\"'`" or unicodedata.category(form[0]) in ("Ps", "Pe", "Pi", "Pf")
