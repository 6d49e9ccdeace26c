"""From documents in any format, through an analyzer, to any output format, a slice at a time.

    reader ─► InputDocument ─ Pipeline.slices ─► Items ─ analyze ─► Sentences ─ write ─► bytes

Each item carries all that a writer needs. So slices may be analyzed in other processes, or together
with those of other requests, and their output is simply joined in order.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from lemmata.analyzer import Analyzer, batches
from lemmata.document import Sentence
from lemmata.formats.documents import text_of
from lemmata.formats.outputs import Writer
from lemmata.formats.pieces import Context, DocumentInfo, InputDocument, Piece
from lemmata.pipeline.segmenting import segment_document
from lemmata.runtime.parallel import forked_map
from lemmata.text.segmenter import Segment

START_CHARS = 2000  # of a document's text, by which its analyzer is chosen
_MAX_START_PIECES = 10_000
_RECORD_CHARS_A_WORD = 200  # a record's other fields count towards a slice's size too


class Item(NamedTuple):
    """A sentence to analyze, and where it stands."""

    segment: Segment
    context: Context


class Pipeline:
    """Analyzes documents and writes the results. It keeps no state, so requests may share one."""

    def __init__(
        self,
        analyzers: Sequence[Analyzer],
        writer: Writer,
        alternatives: int = 0,
        choose: Callable[[str], Analyzer] | None = None,
    ) -> None:
        """`choose` picks one of `analyzers` for the start of a text; by default it is the first."""
        self._analyzers = {analyzer.model: analyzer for analyzer in analyzers}
        self._default = analyzers[0]
        self._writer = writer
        self._alternatives = alternatives
        self._choose = choose

    def run(self, documents: Iterable[InputDocument], n_processes: int = 1) -> Iterator[bytes]:
        """Yield the output a slice at a time. Any number of processes gives the same bytes."""

        def work(items: list[Item]) -> bytes:
            return self.write(items, self.analyze(items))

        slices = self.slices(documents, self._default.batch_words)
        return forked_map(work, slices, n_processes) if n_processes > 1 else map(work, slices)

    def slices(self, documents: Iterable[InputDocument], n_words: int) -> Iterator[list[Item]]:
        """Yield lists of about `n_words` words. The very last item has `closes_output`."""
        return batches(self._items(documents), _size, n_words)

    def analyzer_of(self, item: Item) -> Analyzer:
        """Return the analyzer that an item's document got."""
        return self._analyzers[item.context.document.model]

    def analyze(self, items: Sequence[Item]) -> Iterator[Sentence]:
        """Yield each item's analyzed sentence. The items of one model go through it together."""
        segments: dict[Analyzer, list[Segment]] = {}
        analyzers = list(map(self.analyzer_of, items))
        for analyzer, item in zip(analyzers, items, strict=True):
            segments.setdefault(analyzer, []).append(item.segment)
        sentences = {key: key.annotate(own, self._alternatives) for key, own in segments.items()}
        return (next(sentences[analyzer]) for analyzer in analyzers)

    def write(self, items: Iterable[Item], sentences: Iterable[Sentence]) -> bytes:
        """Return the output for items and their analyzed sentences."""
        text = "".join(map(self._writer, sentences, (item.context for item in items)))
        # A file's name or a record's other field may hold a lone surrogate.
        return text.encode(errors="backslashreplace")

    def _items(self, documents: Iterable[InputDocument]) -> Iterator[Item]:
        """Yield each item once the next is known, which tells what it closes."""
        held: Item | None = None
        first: DocumentInfo | None = None
        n_sentences = 0
        for number, document in enumerate(documents, 1):
            analyzer = self._default
            if self._choose:
                start, document = _start_of(document)
                analyzer = self._choose(start)
            info = DocumentInfo(number, *document[2:], analyzer.model, analyzer.engine)
            first = first or info
            n_earlier, opens_document = n_sentences, True
            for segment, original, markup, boundary in segment_document(
                document, analyzer.segmenter
            ):
                n_before = n_sentences - n_earlier
                n_sentences += bool(segment.forms)
                context = Context(info, first, n_sentences, n_before, original, markup, *boundary)
                context.opens_document, opens_document = opens_document, False
                if held:
                    held.context.closes_document = context.opens_document
                    yield held
                held = Item(segment, context)
        if held:
            held.context.closes_document = held.context.closes_output = True
            yield held


def _size(item: Item) -> int:
    segment, context = item
    size = len(segment.forms) + len(context.markup)
    if context.opens_document and (record := context.document.record):
        size += len(record.json or "".join(record.fields.values())) // _RECORD_CHARS_A_WORD
    return size


def _start_of(document: InputDocument) -> tuple[str, InputDocument]:
    """Return the start of a document's text, and the document with none of it used up."""
    pieces = iter(document.pieces)
    seen: list[Piece] = []
    start = ""
    for piece in islice(pieces, _MAX_START_PIECES):
        seen.append(piece)
        start += text_of(piece)[:START_CHARS] + " " * (document.layout == "vertical")
        if len(start := start.lstrip()) >= START_CHARS:
            break
    if not isinstance(document.pieces, Sequence):
        document = document._replace(pieces=chain(seen, pieces))
    return start[:START_CHARS], document
