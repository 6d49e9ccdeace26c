"""From documents in any format, through an analyzer, to any output format, a slice at a time.

    reader ─► InputDocument ─ Pipeline.slices ─► Items ─ analyze ─► Analyzed ─ write ─► bytes

Each item carries all that a writer needs. So slices may be analyzed in other processes, or together
with those of other requests, and their output is simply joined in order.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from lemmata.analyzed import Analyzed
from lemmata.analyzer import Analyzer, BaseAnalyzer, annotate_each
from lemmata.choices import Choices
from lemmata.formats.documents import text_of
from lemmata.formats.outputs import Writer
from lemmata.formats.pieces import Context, DocumentInfo, InputDocument, Piece
from lemmata.lemmas.detection import START_CHARS
from lemmata.pipeline.segmenting import segment_document
from lemmata.runtime.parallel import forked_map
from lemmata.runtime.windows import batches
from lemmata.text.segmenter import Segment

_SLICES_A_BATCH = 4
_MAX_START_PIECES = 10_000
_RECORD_CHARS_A_WORD = 200  # a record's other fields count towards a slice's size too


class Item(NamedTuple):
    """A sentence to analyze, and where it stands."""

    segment: Segment
    context: Context


def analyze_documents(
    analyzer: BaseAnalyzer,
    documents: Iterable[InputDocument],
    writer: Writer,
    alternatives: int = 0,
    n_processes: int = 1,
    is_stored: bool = False,
) -> Iterator[bytes]:
    """Yield the output a slice at a time. Any number of processes gives the same bytes.

    Input that `is_stored` never makes anyone wait, so one process takes whole batches of it.
    """
    pipeline = Pipeline(analyzer.named, writer, alternatives)

    def with_model(document: InputDocument) -> tuple[InputDocument, str]:
        start = ""
        if not isinstance(analyzer, Analyzer):
            start, document = start_of(document)
        return document, analyzer.for_text(start).model

    def work(items: list[Item]) -> bytes:
        return pipeline.write(items, pipeline.analyze(items))

    n_slices = 1 if is_stored and n_processes == 1 else _SLICES_A_BATCH
    slices = pipeline.slices(map(with_model, documents), analyzer.batch_words // n_slices)
    return forked_map(work, slices, n_processes) if n_processes > 1 else map(work, slices)


class Pipeline:
    """Has the steps from documents to output, for a caller that decides where each one runs."""

    def __init__(
        self, analyzer_named: Callable[[str], Analyzer], writer: Writer, alternatives: int = 0
    ) -> None:
        self._analyzer_named = analyzer_named
        self._writer = writer
        self._alternatives = alternatives

    def slices(
        self, documents: Iterable[tuple[InputDocument, str]], n_words: int
    ) -> Iterator[list[Item]]:
        """Cut documents, each with its model's name, into lists of about `n_words` words."""
        return batches(self._items(documents), _size, n_words)

    def analyzer_of(self, item: Item) -> Analyzer:
        """Return the analyzer that an item's document got."""
        return self._analyzer_named(item.context.document.model)

    def analyze(self, items: Sequence[Item]) -> Iterator[Analyzed]:
        """Yield each item's analyzed sentence."""
        pairs = [(self.analyzer_of(item), item.segment) for item in items]
        return annotate_each(pairs, self._alternatives)

    def build(self, item: Item, choices: Choices) -> Analyzed:
        """Return the sentence of an item whose words have been analyzed elsewhere."""
        return self.analyzer_of(item).builder.build(item.segment, choices, self._alternatives)

    def write(self, items: Iterable[Item], sentences: Iterable[Analyzed]) -> bytes:
        """Return the output for items and their analyzed sentences."""
        text = "".join(map(self._writer, sentences, (item.context for item in items)))
        # A file's name or a record's other field may hold a lone surrogate.
        return text.encode(errors="backslashreplace")

    def _items(self, documents: Iterable[tuple[InputDocument, str]]) -> Iterator[Item]:
        """Yield each item once the next is known, which tells what it closes."""
        held: Item | None = None
        first: DocumentInfo | None = None
        n_sentences = 0
        for number, (document, model) in enumerate(documents, 1):
            analyzer = self._analyzer_named(model)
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
        size += len(record.json or str(record.fields)) // _RECORD_CHARS_A_WORD
    return size


def start_of(document: InputDocument) -> tuple[str, InputDocument]:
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
