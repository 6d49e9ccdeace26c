"""Cuts clean text into tokens: one regular expression, then a decision for each period."""

from collections.abc import Iterable
from typing import NamedTuple

import regex

from lemmata.text.language import Language

# Every repetition that can fail further on is bounded or possessive, which keeps time linear.
_LETTER = r"[\p{L}\p{N}_]"
_LETTERS = _LETTER + r"[\p{L}\p{M}\p{N}_\u200c\u200d]*+"
_URL_CHARACTER = r"""[^\s\x1c-\x1f<>"“”„«»()\[\]]"""
_URL = (
    rf"(?i:(?:https?|ftp)://|www\.)(?={_LETTER})"
    rf"(?:{_URL_CHARACTER}|\({_URL_CHARACTER}{{0,99}}\))+(?<![.,;:!?…'’])"
)
_EMAIL = r"\w[\w.+%-]{0,63}+@[\w-]{1,63}+(?:\.[\w-]++)+"
_DOMAIN = r"(?:com|org|net|edu|gov|info|eu|hu|de|at|ch|pt|br|uk|io|html?|pdf|txt|jpg|png)\b"
# What may stand inside a token, before more letters or digits.
_JOINERS = (
    r"[-‐‑'’&]",
    r"(?<=\d)[.,:/–](?=\d)",  # 3,14  12:30  1848–49
    rf"\.(?={_DOMAIN})",
)
_DOTTED_LETTERS = r"(?:\p{L}\.){2,9}+(?![\p{L}-])"  # U.S.A.
_OTHERS = (
    rf"[#@](?<!\w.){_LETTERS}",
    r"(?<!\S)[:;]-?[()DP](?![\w(])",
    r"\.{2,}+|-{2,}+|``|''",
    r"\p{Regional_Indicator}{2}",
    # Any other character, with its marks, skin tone and joined emoji.
    r"[^\s\x1c-\x1f](?:[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]"
    r"|\u200d\p{Extended_Pictographic}?)*+",
)
_PLAIN_WORD = r"\p{L}{2,}+(?=[,.]?\s)"  # most tokens, tried first for speed

_UNPRONOUNCEABLE = regex.compile(r"[B-DF-HJ-NP-TV-XZ][b-df-hj-km-np-qs-tv-xz]{2,4}")  # Hbf.
_NUMBER = regex.compile(r"\d{1,4}(?:[.–-]\d{1,4}){0,3}")
_ROMAN = regex.compile(r"(?=.)M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})")


class Tokens(NamedTuple):
    forms: list[str]
    spans: list[tuple[int, int]]


def _any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns) or '(?!)'})"


class Tokenizer:
    def __init__(self, language: Language) -> None:
        self._language = language
        particle = rf"{_any_of(language.particles)}(?![\w-])"
        joiner = _any_of([*language.word_joiners, f"{_any_of(_JOINERS)}(?={_LETTER})"])
        word = (
            f"{_LETTERS}(?:(?!{particle}){joiner}(?:{_LETTERS})?)*+"
            f"{_any_of(language.word_endings)}?"
        )
        kinds = (_PLAIN_WORD, _URL, _EMAIL, *language.tokens, _DOTTED_LETTERS, word, particle)
        self._pattern = regex.compile(rf"(?=\S){_any_of([*kinds, *_OTHERS])}")

    def tokenize(self, text: str) -> Tokens:
        # Not concurrent, or it would let go of the interpreter's lock for every token.
        spans = [match.span() for match in self._pattern.finditer(text, concurrent=False)]
        forms = [text[start:end] for start, end in spans]
        tokens = Tokens([], [])
        done = 0
        for at in [at for at, form in enumerate(forms) if form == "." and at]:
            if spans[at - 1][1] == spans[at][0] and self._keeps_period(forms, at):
                forms[at - 1] += "."
                spans[at - 1] = (spans[at - 1][0], spans[at][1])
                tokens.forms.extend(forms[done:at])
                tokens.spans.extend(spans[done:at])
                forms[at] = forms[at - 1]  # what the next decision sees before its own word
                done = at + 1
        tokens.forms.extend(forms[done:])
        tokens.spans.extend(spans[done:])
        return tokens

    def _keeps_period(self, forms: list[str], at: int) -> bool:
        """Whether the period `forms[at]` belongs to an abbreviation, an initial or an ordinal."""
        language = self._language
        word = forms[at - 1]
        lower = word.lower().rpartition("-")[2]
        if lower in language.abbreviations or lower in language.final_abbreviations:
            return True
        if _UNPRONOUNCEABLE.fullmatch(word):
            return True
        before = forms[at - 2].lower() if at > 1 else ""
        after = forms[at + 1] if at + 1 < len(forms) else ""
        goes_on = after[:1].islower() or after in (",", ";", ":")
        may_go_on = after[:1].isalnum() and after.lower() not in language.openers

        if lower in language.number_abbreviations:
            return goes_on or after[:1].isdigit()
        if word.isalpha() and (len(word) == 1 or lower in language.initials):
            before_initial = len(after) == 1 and forms[at + 2 : at + 3] == ["."]
            if word[0].isupper():
                return goes_on or may_go_on or before_initial or after in ("--", "–", "—")
            is_unit = before[-1:].isdigit()
            return goes_on or before_initial or (may_go_on and word.isascii() and not is_unit)
        if not language.ordinal_period:
            return False
        if _ROMAN.fullmatch(word):
            return goes_on or may_go_on
        if not _NUMBER.fullmatch(word):
            return False
        return (
            goes_on
            or after in ("-", "–", "/", ")")
            or after.lower() in language.after_ordinal
            or (before in language.before_ordinal and (may_go_on or after == "("))
            or (at == 1 and bool(after))  # a numbered item
        )
