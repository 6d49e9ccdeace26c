"""Source and target lines, as in Table 1 of Ugray (2019)."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, repeat

from lemmata.bpe.vocabulary import Vocabulary
from lemmata.document import Tag

# The network reads the two ends of a longer token, so that no line grows without bound.
_HEAD_CHARS, _TAIL_CHARS = 24, 40

Ids = tuple[int, ...]


def is_shortened(form: str) -> bool:
    """Tell whether the network reads only the two ends of this form."""
    return len(form) > _HEAD_CHARS + _TAIL_CHARS


class LineMaker:
    """Makes the network's source and target lines, as ids.

    `window` tokens each side of `[Beg] w [End]` go in; `lemma [tag] [tag]` comes out. A context
    word longer than `context_pieces` (0: no limit) keeps its first piece, which shows its capital,
    and its last ones, which show its inflection.
    """

    def __init__(self, vocabulary: Vocabulary, window: int, context_pieces: int) -> None:
        self.vocabulary = vocabulary
        self.window = window
        self._context_pieces = context_pieces
        self._encode = lru_cache(maxsize=1 << 13)(lambda text: tuple(vocabulary.encode(text)))

    def pieces(self, text: str, form: str) -> Ids:
        """Encode `form` or a lemma of it. Both lose the same stretch of a long form."""
        if is_shortened(form):
            text = text[:_HEAD_CHARS] + text[len(form) - _TAIL_CHARS :]
        return self._encode(text[: 2 * (_HEAD_CHARS + _TAIL_CHARS)])

    def context(self, form: str) -> Ids:
        """Encode a form as it is read beside the focus word."""
        pieces = self.pieces(form, form)
        excess = len(pieces) - self._context_pieces
        return pieces[:1] + pieces[1 + excess :] if self._context_pieces and excess > 0 else pieces

    def source(self, contexts: Sequence[Ids], position: int, focus: Sequence[int]) -> list[int]:
        """Make one word's source line, given `context(form)` for each word of its sentence."""
        ids: list[int] = []
        for pieces in contexts[max(0, position - self.window) : position]:
            ids += pieces
        ids += (self.vocabulary.begin, *focus, self.vocabulary.end)
        for pieces in contexts[position + 1 : position + 1 + self.window]:
            ids += pieces
        return ids

    def sources(self, forms: Sequence[str]) -> Iterator[list[int]]:
        """Yield the source line of each word of a sentence."""
        focuses = list(map(self.pieces, forms, forms))
        contexts = list(map(self.context, forms)) if self._context_pieces else focuses
        return map(self.source, repeat(contexts), count(), focuses)

    def target(self, form: str, lemma: str, tag: Tag) -> Ids:
        """Make the target line of an analysis of `form`."""
        return self.pieces(lemma, form) + self.vocabulary.tag_ids[tag]
