"""The forms of a user's lexicon, which are never cut or expanded."""

from collections.abc import Collection
from dataclasses import dataclass

from lemmata.text.tokens import Tokens

_MAX_PIECES = 16  # the most tokens that a form is put together from


@dataclass(frozen=True)
class Lexicon:
    """The forms of any number of lexicons. They are not copied, since a request may add a few."""

    parts: tuple[Collection[str], ...] = ()
    max_marked_chars: int = 0  # the length of the longest form that has more than letters

    def extended(self, forms: Collection[str]) -> "Lexicon":
        """Return a lexicon that has these forms too."""
        longest = max((len(form) for form in forms if not form.isalpha()), default=0)
        return Lexicon((*self.parts, forms), max(longest, self.max_marked_chars)) if forms else self

    def __contains__(self, form: str) -> bool:
        """A form may have a capital for starting a sentence."""
        return any(form in part or form[0].lower() + form[1:] in part for part in self.parts)

    def rejoined(self, tokens: Tokens) -> Tokens:
        """Join each longest run of touching tokens that spells a form."""
        if not self.max_marked_chars:
            return tokens
        spans, joins = tokens.spans, {}
        first = 0
        while first < len(spans):
            start, last, found = spans[first][0], first + 1, first
            while (
                tokens.touches(last)
                and last - first < _MAX_PIECES
                and spans[last][1] - start <= self.max_marked_chars
            ):
                found = last if tokens.text[start : spans[last][1]] in self else found
                last += 1
            for _, end in spans[first:found]:
                joins[end] = False
            first = found + 1
        return tokens.recut(joins)
