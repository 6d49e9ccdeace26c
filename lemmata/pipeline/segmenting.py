"""Divides a document of any format into sentences, and gives each its share of the markup."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple, cast

from lemmata.formats.pieces import Boundary, InputDocument, Layout, Markup, Piece
from lemmata.formats.sentence import CorpusSentence
from lemmata.text.segmenter import Segment, Segmenter

_BLANK_LINE = re.compile(r"(?:\r\n?+|\n)[^\S\r\n]*[\r\n]|\u2029")
_NO_WORDS = Segment("", 0, (), ())
_BOUNDARIES = (Boundary(), Boundary(opens_paragraph=True))


class PlacedSegment(NamedTuple):
    """A sentence with what its document says around it. `Context` describes the fields."""

    segment: Segment
    original: CorpusSentence | None = None
    markup: Sequence[tuple[int, Markup]] = ()
    boundary: Boundary = Boundary()  # the one before it


def segment_document(document: InputDocument, segmenter: Segmenter) -> Iterator[PlacedSegment]:
    """Yield a document's sentences, or one without words if it has none."""
    pieces, layout = document.pieces, document.layout
    found: Iterable[PlacedSegment]
    if layout == "corpus":
        found = (
            PlacedSegment(segment, original, (), _BOUNDARIES[original.opens_paragraph])
            for segment, original in Segment.of_corpus(cast(Iterable[CorpusSentence], pieces))
        )
    elif layout == "sentences":
        found = map(PlacedSegment, Segment.of_sentences(cast(Iterable[list[str]], pieces)))
    elif layout == "text" and isinstance(pieces, tuple) and len(pieces) == 1:
        found = _of_string(cast(str, pieces[0]), segmenter)
    else:
        found = _Passages(iter(pieces), layout, segmenter).segments()
    is_empty = True
    for placed in found:
        is_empty = False
        yield placed
    if is_empty:
        yield PlacedSegment(_NO_WORDS)


def _of_string(text: str, segmenter: Segmenter) -> Iterator[PlacedSegment]:
    """Segment a text that is in memory. For a short record, this is far quicker than a stream."""
    end = 0
    for segment in segmenter.text(text):
        opens_paragraph = not end or bool(_BLANK_LINE.search(text, end, segment.start))
        yield PlacedSegment(segment, None, (), _BOUNDARIES[opens_paragraph])
        end = segment.start + len(segment.text)


class _Passages:
    """Streams the text between boundaries through the segmenter, and notes where the rest stood.

    Offsets count the document's text without its markup, and with one character for each boundary.
    """

    def __init__(self, pieces: Iterator[Piece], layout: Layout, segmenter: Segmenter) -> None:
        self._pieces = pieces
        self._layout = layout
        self._segmenter = segmenter
        self._offset = 0
        self._markup: deque[tuple[int, Markup]] = deque()
        self._blank_lines: deque[int] = deque()
        self._boundary: Boundary | None = _BOUNDARIES[layout in ("text", "paragraphs")]

    def segments(self) -> Iterator[PlacedSegment]:
        """Yield the sentences of one passage after another."""
        opens_paragraph = False
        while self._boundary is not None:
            opens_paragraph |= self._boundary.opens_paragraph
            is_marked, start = self._boundary.opens_sentence, self._offset
            segments = (_shifted(segment, start) for segment in self._segment(is_marked))
            for segment, following in pairwise(chain(segments, [None])):
                assert segment is not None
                while self._blank_lines and self._blank_lines[0] < segment.start:
                    self._blank_lines.popleft()
                    opens_paragraph = True
                markup = self._take_markup(segment, following)
                yield PlacedSegment(segment, None, markup, Boundary(opens_paragraph, is_marked))
                opens_paragraph = False
            if self._markup:
                yield PlacedSegment(_NO_WORDS, None, list(self._markup))
                self._markup.clear()
            self._offset += self._offset > start and self._layout != "vertical"

    def _segment(self, is_one_sentence: bool) -> Iterable[Segment]:
        segmenter, texts = self._segmenter, self._texts()
        if self._layout == "vertical":
            return _of_tokens(list(texts), segmenter)
        if is_one_sentence:
            return segmenter.sentences("".join(texts), whole=True)
        if self._layout == "text":
            return segmenter.stream(texts)
        if self._layout == "paragraphs":  # only synth has it, and needs no offsets
            return segmenter.stream(f"{line}\n\n" for line in texts)
        return segmenter.lines(texts, tokenized=self._layout == "tokens")

    def _texts(self) -> Iterator[str]:
        """Yield the strings up to the next boundary."""
        self._boundary = None
        line_end = ""
        for piece in self._pieces:
            if isinstance(piece, str):
                for blank in _BLANK_LINE.finditer(line_end + piece):
                    self._blank_lines.append(self._offset + blank.start() - len(line_end))
                line_end = piece[-1:] if piece.endswith(("\n", "\r")) else ""
                self._offset += len(piece) + (self._layout == "vertical")
                yield piece
            elif isinstance(piece, Markup):
                self._markup.append((self._offset, piece))
            elif isinstance(piece, Boundary):
                self._boundary = piece
                return

    def _take_markup(self, segment: Segment, following: Segment | None) -> list[tuple[int, Markup]]:
        """Take the markup up to a sentence's end, and after it all before the next start tag."""
        end = segment.start + len(segment.text)
        taken = []
        while self._markup:
            offset, markup = self._markup[0]
            if (
                following
                and offset >= end
                and (offset > following.start or markup.depth_change > 0)
            ):
                break
            taken.append(self._markup.popleft())
        return taken


def _of_tokens(tokens: list[str], segmenter: Segmenter) -> Iterator[Segment]:
    """Make a sentence of written tokens. Its contractions are split, as the model learnt them."""
    for segment in Segment.of_sentences([tokens] if tokens else []):
        split = segmenter.splitter.split(tokens) if segmenter.splitter else None
        yield segment.with_words(split) if split else segment


def _shifted(segment: Segment, by: int) -> Segment:
    if not by:
        return segment
    spans = [(start + by, end + by) for start, end in segment.spans]
    return segment._replace(start=segment.start + by, spans=spans)
