"""Cuts clean text into tokens: one regular expression, then a decision for each period."""

from typing import NamedTuple

import regex

from lemmata.text.language import Language

# Every repetition that can fail further on is bounded or possessive, which keeps time linear.
_LETTER = r"[\p{L}\p{N}_]"
_LETTERS = _LETTER + r"[\p{L}\p{M}\p{N}_\u200c\u200d]*+"
_URL_CHARACTER = r"""[^\s\x1c-\x1f<>"“”„«»()\[\]]"""
_URL = (
    rf"(?i:(?:https?|ftp)://|www\.)(?:{_URL_CHARACTER}|\({_URL_CHARACTER}{{0,99}}\))+"
    r"(?<![.,;:!?…'’])"
)
_EMAIL = r"\w[\w.+%-]{0,63}+@[\w-]++(?:\.[\w-]++)+"
_DOMAIN = r"(?:com|org|net|edu|gov|info|eu|hu|de|at|ch|pt|br|uk|io|html?|pdf|txt|jpg|png)\b"
# What may stand inside a token, before more letters or digits.
_JOINERS = (
    r"[-‐‑'’&]",
    r"(?<=\d)[.,:/–](?=\d)",  # 3,14  12:30  1848–49
    r"(?<=\p{L})–(?=\p{Lu})",  # Bécs–Budapest
    rf"\.(?={_DOMAIN})",
)
_TRUNCATION = r"(?<=\p{L})-(?=,?\s)"  # ki- és bejárat
_DOTTED_LETTERS = r"(?:\p{L}\.){2,9}(?!\p{L})"  # U.S.A.
_OTHERS = (
    rf"[#@](?<!\w.){_LETTERS}",
    r"(?<!\S)[:;]-?[()DP](?![\w(])",
    r"\.{2,}+|[!?]++|-{2,}+|``|''",
    r"\p{Regional_Indicator}{2}",
    # Any other character, with its marks, skin tone and joined emoji.
    r"[^\s\x1c-\x1f](?:[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]"
    r"|\u200d\p{Extended_Pictographic}?)*+",
)
_NUMBER = regex.compile(r"\d{1,4}(?:[.–-]\d{1,4}){0,3}")
_ROMAN = regex.compile(r"(?=.)M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})")


class Tokens(NamedTuple):
    forms: list[str]
    spans: list[tuple[int, int]]


class Tokenizer:
    def __init__(self, language: Language) -> None:
        self._language = language
        particle = "|".join(rf"{regex.escape(p)}(?![\w-])" for p in language.particles) or "(?!)"
        inside = "|".join((*language.word_joiners, *(f"{j}(?={_LETTER})" for j in _JOINERS)))
        word = rf"{_LETTERS}(?:(?!{particle})(?:{inside})(?:{_LETTERS})?)*+(?:{_TRUNCATION})?"
        plain_word = r"\p{L}++(?=\s|[,.]\s)"  # most tokens, tried first for speed
        self._pattern = regex.compile(
            "|".join((plain_word, _URL, _EMAIL, _DOTTED_LETTERS, word, particle, *_OTHERS))
        )

    def tokenize(self, text: str) -> Tokens:
        spans = [match.span() for match in self._pattern.finditer(text)]
        forms = [text[start:end] for start, end in spans]
        tokens = Tokens([], [])
        done = 0
        for at in [at for at, form in enumerate(forms) if form == "." and at]:
            if spans[at - 1][1] == spans[at][0] and self._keeps_period(forms, at):
                forms[at - 1] += "."
                spans[at - 1] = (spans[at - 1][0], spans[at][1])
                tokens.forms.extend(forms[done:at])
                tokens.spans.extend(spans[done:at])
                done = at + 1
        tokens.forms.extend(forms[done:])
        tokens.spans.extend(spans[done:])
        return tokens

    def _keeps_period(self, forms: list[str], at: int) -> bool:
        """Whether the period `forms[at]` belongs to an abbreviation, an initial or an ordinal."""
        language = self._language
        word = forms[at - 1]
        before = forms[at - 2] if at > 1 else ""
        after = forms[at + 1] if at + 1 < len(forms) else ""
        goes_on = after[:1].islower() or after in (",", ";", ":")
        opens = after[:1].isupper() and after.lower() in language.openers
        if word.lower() in language.final_abbreviations:
            return True
        if word.lower() in language.abbreviations or word in language.initials:
            return bool(after) and not opens
        if len(word) == 1 and word.isalpha():
            return bool(after) and not opens and (word.isupper() or word.isascii())
        if not language.ordinal_period:
            return False
        if _ROMAN.fullmatch(word):
            return bool(after) and not opens
        if _NUMBER.fullmatch(word):
            return (
                goes_on
                or after in ("-", "–", "/", ")")
                or after.lower() in language.after_ordinal
                or before.lower() in language.after_ordinal
                or (before.lower() in language.before_ordinal and bool(after) and not opens)
            )
        return False
