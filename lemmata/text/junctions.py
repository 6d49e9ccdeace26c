"""Where a corpus cuts tokens otherwise than the patterns do: elisions, clitics, hyphens, units.

A junction is a place with no space at which a token may end: either side of a mark, inside a run of
one mark, or between a digit and a letter.
"""

from collections.abc import Callable

import regex

from lemmata.text.classifier import Classifier, shape
from lemmata.text.language import Rules, plain_marks, spelling
from lemmata.text.tokens import Tokens

# A comma or period before a space is most of them, and is never in doubt here.
_MARKS = regex.compile(r"(?![,.]\s)([\p{P}\p{Sm}\p{Sc}`´^])\1*+(?![\p{M}\u200d])|\d\K(?=\p{L})")
_MAX_CHARS = 24  # of a neighbouring word
_BEFORE = regex.compile(rf"(?r)(\S?)(\w{{1,{_MAX_CHARS}}}|\S|)")  # matches backwards
_AFTER = regex.compile(rf"(\w{{1,{_MAX_CHARS}}}|\S|)(\S?)")


def learnt_cuts(
    tokens: Tokens, rules: Rules, classifier: Classifier, is_fixed: Callable[[int], bool]
) -> dict[int, bool]:
    """Return the offsets at which the classifier cuts (True) or joins (False) against `tokens`."""
    text = tokens.text
    cuts: dict[int, bool] = {}
    for match in _MARKS.finditer(text, concurrent=False):
        start, end = match.span()
        mark = plain_marks(match[0][:2])
        left, right = (
            _character_class(text[start - 1 : start]),
            _character_class(text[end : end + 1]),
        )
        kind = left + mark + right
        if not classifier.knows(kind) or mark in rules.fixed_marks:
            continue
        # Between two marks, the first one decides.
        sides = {
            "<": [start] if mark and left in "a9" else [],
            "=": range(start + 1, end),
            ">": [end] if right != " " else [],
        }
        context = _context(text, start, end)
        for side, offsets in sides.items():
            if not offsets:
                continue
            at = tokens.first_from(offsets[0])
            is_cut = tokens.spans[at - 1][1] == offsets[0]
            follows_word = mark == "." and left in "a9"  # periods.py decides whether it joins
            if is_fixed(at - 1) or (is_cut and (follows_word or is_fixed(at))):
                continue
            features = [kind, *(f"{side}{kind}{is_cut:d}{feature}" for feature in context)]
            if classifier.decide(offsets[0], is_cut, features) != is_cut:
                cuts |= dict.fromkeys(offsets, not is_cut)
    return cuts


def _character_class(character: str) -> str:
    if character.isalnum():
        return "9" if character.isdigit() else "a"
    return plain_marks(character.strip()) or " "


def _context(text: str, start: int, end: int) -> list[str]:
    """Describe the words, or else the marks, on each side of `text[start:end]`."""
    earlier = _BEFORE.match(text, max(0, start - _MAX_CHARS - 1), start)
    later = _AFTER.match(text, end)
    assert earlier
    assert later
    (far_left, left), (right, far_right) = earlier.groups(), later.groups()
    shapes = f"{shape(left)} {shape(right)}"
    left, right = spelling(left), spelling(right)
    return [
        "",
        f"l {left}",
        f"r {right}",
        f"lr {left} {right}",
        f"s {shapes}",
        f"S {plain_marks(far_left)} {shapes} {plain_marks(far_right)}",
        f"n {min(len(left), 5)} {min(len(right), 5)}",
        f"e {left[-1:]}",
        f"E {left[-2:]}",
        f"b {right[:1]}",
    ]
