"""Lines up two segmentations of one text, as the CoNLL 2018 scorer does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Span = tuple[int, int]  # in the text without its white space


class _Word(NamedTuple):
    start: int
    end: int
    is_part: bool  # of a multiword token, whose span it has
    form: str


@dataclass
class Segmentation:
    """Collects the spans of a text's sentences, tokens and words."""

    sentences: list[Span] = field(default_factory=list)
    tokens: list[Span] = field(default_factory=list)
    words: list[_Word] = field(default_factory=list)

    def add_sentence(self, tokens: Sequence[tuple[str, Sequence[str]]]) -> None:
        """Append a sentence. Each token comes as it is written, with its words."""
        first = end = self.tokens[-1][1] if self.tokens else 0
        for written, forms in tokens:
            start, end = end, end + len("".join(written.split()))
            self.tokens.append((start, end))
            self.words += [_Word(start, end, len(forms) > 1, form.lower()) for form in forms]
        self.sentences.append((first, end))


def align_words(gold: Sequence[_Word], found: Sequence[_Word]) -> Iterator[tuple[int, int]]:
    """Yield the indices of words that match: by span, or by form within multiword tokens."""
    g = f = 0
    while g < len(gold) and f < len(found):
        if gold[g].is_part or found[f].is_part:
            golds, founds = _stretch(gold, found, g, f)
            yield from _common_subsequence(gold, found, golds, founds)
            g, f = golds.stop, founds.stop
        elif gold[g][:2] == found[f][:2]:
            yield g, f
            g, f = g + 1, f + 1
        elif gold[g].start <= found[f].start:
            g += 1
        else:
            f += 1


def _stretch(gold: Sequence[_Word], found: Sequence[_Word], g: int, f: int) -> tuple[range, range]:
    """Return both sides' words under a multiword token, and under those that overlap it."""
    leader = gold[g] if gold[g].is_part else found[f]
    g += not gold[g].is_part and gold[g].start < leader.start
    f += not found[f].is_part and found[f].start < leader.start
    first_g, first_f, end = g, f, leader.end

    def is_covered(words: Sequence[_Word], at: int) -> bool:
        return at < len(words) and (
            words[at].start < end if words[at].is_part else words[at].end <= end
        )

    while is_covered(gold, g) or is_covered(found, f):
        if g < len(gold) and (f == len(found) or gold[g].start <= found[f].start):
            word, g = gold[g], g + 1
        else:
            word, f = found[f], f + 1
        end = max(end, word.end) if word.is_part else end
    return range(first_g, g), range(first_f, f)


def _common_subsequence(
    gold: Sequence[_Word], found: Sequence[_Word], golds: range, founds: range
) -> tuple[tuple[int, int], ...]:
    longest: dict[tuple[int, int], tuple[tuple[int, int], ...]] = {}
    for g in reversed(golds):
        for f in reversed(founds):
            if gold[g].form == found[f].form:
                longest[g, f] = ((g, f), *longest.get((g + 1, f + 1), ()))
            else:
                longest[g, f] = max(
                    longest.get((g + 1, f), ()), longest.get((g, f + 1), ()), key=len
                )
    return longest.get((golds.start, founds.start), ())
