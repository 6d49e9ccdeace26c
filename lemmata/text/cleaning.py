"""Text without its invisible differences, and the way back to offsets in the text as it came."""

import unicodedata
from bisect import bisect_right

import regex

from lemmata.formats.normalization import INVISIBLE, is_clean

_BOM = "\ufeff"
_CHANGEABLE = regex.compile(rf"[{INVISIBLE}]++|\p{{L}}\p{{M}}{{1,8}}")


class CleanText:
    """`text` has composed accents, and no soft hyphen, zero-width space or BOM."""

    def __init__(self, original: str) -> None:
        self._original = original
        # From `_positions[i]` on, an offset in the original is larger by `_shifts[i]`.
        self._positions, self._shifts = [0], [0]
        self.text = original
        if not is_clean(original):
            self.text = _CHANGEABLE.sub(self._replace, original)

    def _replace(self, match: regex.Match[str]) -> str:
        clean = "" if match[0][0] in INVISIBLE else unicodedata.normalize("NFC", match[0])
        if len(clean) != len(match[0]):
            self._shifts.append(self._shifts[-1] + len(match[0]) - len(clean))
            self._positions.append(match.end() - self._shifts[-1])
        return clean

    def original_spans(self, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """An invisible character goes with the token that it touches; a BOM goes with none."""
        if len(self._positions) == 1:
            return spans
        original, mapped = self._original, []
        taken = 0
        for clean_start, clean_end in spans:
            start, end = self._offset(clean_start), self._offset(clean_end)
            while start > taken and original[start - 1] in INVISIBLE:
                start -= 1
            taken = end
            while original[start] == _BOM:
                start += 1
            while original[end - 1] == _BOM:
                end -= 1
            mapped.append((start, end))
        return mapped

    def _offset(self, position: int) -> int:
        return position + self._shifts[bisect_right(self._positions, position) - 1]
