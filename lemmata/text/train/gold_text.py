"""A corpus as running text, with the places at which its tokens and sentences begin."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import regex

from lemmata.formats.gold import GoldCorpus

_MAX_WORDS = 300_000  # of a larger corpus, evenly spaced runs of sentences are taken
_RUN = 50
_SLOPPY_EVERY = 10  # one sentence in so many loses its capital after a period, as people type

# How text is spaced where the corpus does not say: `l'` leans on the next word, `'s` on the last.
_LEANS_LEFT = regex.compile(r"[.,;:!?…%\p{Pe}”]+|[-'’]\p{L}+")
_LEANS_RIGHT = regex.compile(r"[\p{Ps}¿¡]|\p{L}+['’]")


class GoldText(NamedTuple):
    """The text of a corpus, and the offsets of its boundaries."""

    text: str
    token_boundaries: set[int]
    sentence_starts: set[int]
    has_spacing: bool  # False if the spaces are guessed

    @classmethod
    def of_corpus(cls, corpus: GoldCorpus) -> Self:
        """Join a corpus's sentences, with a blank line where it marks a paragraph."""
        parts, boundaries, starts = [" "], set(), set()
        offset = 1
        stride = math.ceil(corpus.counts.total() / _MAX_WORDS)
        for index in range(len(corpus.sentences)):
            if index // _RUN % stride:
                continue
            forms = corpus.token_forms(index)
            text = corpus.texts.get(index) or "".join(_spaced(forms))
            gap = "\n\n" if index in corpus.paragraphs else " "
            offset += len(gap)
            starts.add(offset)
            end = 0
            for piece in " ".join(forms).split():
                start = text.find(piece, end)
                end = start + len(piece)
                boundaries |= {offset + start, offset + end}
            if index % _SLOPPY_EVERY == 0 and parts[-1].endswith(".") and text[1:2].islower():
                text = _lower(text[0]) + text[1:]
            parts += gap, text
            offset += len(text)
        return cls(
            "".join(parts), boundaries, starts, 10 * len(corpus.texts) > len(corpus.sentences)
        )

    def lower_case(self) -> str:
        """Return the text in lower case, with the same offsets."""
        return _lower(self.text)


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()  # the only letter that would become two characters


def _spaced(forms: Sequence[str]) -> Iterator[str]:
    leans_right = True
    in_quotation = False
    for form in forms:
        closes = form == '"' and in_quotation
        in_quotation ^= form == '"'
        yield form if leans_right or closes or _LEANS_LEFT.fullmatch(form) else " " + form
        leans_right = bool(_LEANS_RIGHT.fullmatch(form)) or (form == '"' and not closes)
