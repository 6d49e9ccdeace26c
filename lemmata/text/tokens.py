"""The tokens of a text, and what the rules ask about their surroundings."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, Self

import regex

Span = tuple[int, int]
IsWord = Callable[[str], bool]  # whether a form, in exactly this case, is a word of the language

CASE_WINDOW = 200  # characters each side that show whether the writer uses capitals
_LOWER_START = regex.compile(r"(?<=\p{Ll}{4})\. \p{Ll}")  # abbreviations are mostly shorter


class Tokens(NamedTuple):
    """A text with its tokens."""

    text: str
    forms: list[str]
    spans: list[Span]
    is_clean: bool = True  # whether each form is just what the text has at its span

    @classmethod
    def of_spans(cls, text: str, spans: list[Span]) -> Self:
        """Return the tokens that the text has at these places."""
        return cls(text, [text[start:end] for start, end in spans], spans)

    def form(self, at: int) -> str:
        """Return a token's form, or the empty string beyond the text."""
        return self.forms[at] if 0 <= at < len(self.forms) else ""

    def touches(self, at: int) -> bool:
        """Tell whether a token follows the one before it with no space."""
        return 0 < at < len(self.spans) and self.spans[at - 1][1] == self.spans[at][0]

    def gap(self, at: int) -> str:
        """Return the white space between a token and the one before it."""
        is_inside = 0 < at < len(self.spans)
        return self.text[self.spans[at - 1][1] : self.spans[at][0]] if is_inside else ""

    def first_from(self, offset: int) -> int:
        """Return the index of the first token that begins at `offset` or later."""
        return bisect_left(self.spans, (offset, 0))

    def is_uncased(self, at: int) -> bool:
        """Tell whether the text around a token is all in lower case, so that case shows nothing."""
        offset = self.spans[at][0]
        return self.text[max(0, offset - CASE_WINDOW) : offset + CASE_WINDOW].islower()

    def has_lower_starts(self, at: int) -> bool:
        """Tell whether other sentences near a token seem to begin in lower case."""
        start, end = self.spans[at]
        return bool(
            _LOWER_START.search(self.text, max(0, start - CASE_WINDOW), start)
            or _LOWER_START.search(self.text, end, end + CASE_WINDOW)
        )

    def recut(self, cuts: Mapping[int, bool]) -> "Tokens":
        """Return the tokens cut where `cuts` has True, and joined where it has False.

        The keys are offsets between two characters that are not white space.
        """
        if not cuts:
            return self
        forms: list[str] = []
        spans: list[Span] = []
        changed = set()
        done = 0
        for offset in sorted(cuts):
            at = self.first_from(offset)
            forms += self.forms[done:at]
            spans += self.spans[done:at]
            done = max(done, at)
            start, end = spans[-1]
            changed.add(len(spans) - 1)
            if cuts[offset] and offset < end:
                changed.add(len(spans))
                forms.append("")
                spans[-1:] = (start, offset), (offset, end)
            elif not cuts[offset] and offset == end:
                spans[-1] = (start, self.spans[at][1])
                done = at + 1
        for at in changed:  # only now, since a token may be joined to very many others
            forms[at] = self.text[slice(*spans[at])]
        return Tokens(self.text, forms + self.forms[done:], spans + self.spans[done:])


def in_any_case(is_word: IsWord, form: str) -> bool:
    """Tell whether a form is a word as it stands, in lower case or with a capital."""
    return any(map(is_word, {form, form.lower(), form.capitalize()}))


def any_of(patterns: Iterable[str]) -> str:
    """Return a regular expression that tries the patterns in turn."""
    return f"(?:{'|'.join(f'(?:{pattern})' for pattern in patterns) or '(?!)'})"
