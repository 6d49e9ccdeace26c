"""Words that a hyphen breaks at a line's end."""

import re
from collections.abc import Callable, Iterator

import regex

from lemmata.formats.normalization import normalize
from lemmata.text.language import Rules
from lemmata.text.tokens import IsWord, Span, in_any_case

# Some write the hyphen again on the next line. A soft hyphen is never part of the word.
_BREAK = re.compile(r"[-‐\xad][ \t]*+(?:\r\n?|\n)[ \t]*+(?P<again>[-‐]?)")
_BEFORE = regex.compile(r"(?r)[\w\xad]{1,40}")  # matches backwards
_AFTER = regex.compile(r"\p{L}[\w\xad]{0,40}")
_MIN_PART_CHARS = 4  # shorter words are syllables too


class Hyphenation:
    """Finds what to leave out of a text so that its broken words are whole again."""

    def __init__(self, rules: Rules, is_word: IsWord, has_clitic: Callable[[str], bool]) -> None:
        self._rules, self._is_word, self._has_clitic = rules, is_word, has_clitic

    def breaks(self, text: str) -> Iterator[Span]:
        """Yield each line break inside a word, with the hyphen unless the word has one there."""
        for match in _BREAK.finditer(text):
            start, end = match.span()
            before, after = _BEFORE.match(text, 0, start), _AFTER.match(text, end)
            if not (before and after):
                continue
            left, right = normalize(before[0]), normalize(after[0])
            if text[start] == "\xad":
                yield start, match.start("again")
            elif match["again"]:
                yield start + 1, end
            elif self._repeats_digraph(left, right):
                yield start - 1, end
            elif right.lower() not in self._rules.conjunctions or self._knows(left + right):
                yield start + self._keeps_hyphen(left, right), end

    def _repeats_digraph(self, left: str, right: str) -> bool:
        """Tell whether a doubled pair of letters is written in full at the break: asz-szony."""
        is_doubled = left[-2:] == right[:2] and left[-2:].isascii() and len(left) > 2
        return is_doubled and self._knows(left[:-1] + right) and not self._knows(left + right)

    def _keeps_hyphen(self, left: str, right: str) -> bool:
        changes_case = left.isupper() != right.isupper() or right.istitle()  # E-Mail, EU-ban
        if left[-1].isdigit() or changes_case:
            return True
        if self._knows(left + right):
            return False
        if len(left) == 1 or self._knows(f"{left}-{right}"):
            return True
        # A verb may take an accent before its clitic, and is then no word by itself.
        if self._has_clitic(f"{left}-{right}") and (self._knows(left) or not left[-1].isascii()):
            return True
        return self._rules.hyphenated_compounds and all(
            len(part) >= _MIN_PART_CHARS and self._knows(part) for part in (left, right)
        )

    def _knows(self, form: str) -> bool:
        return in_any_case(self._is_word, form)
