"""A request as work that can be done a slice at a time, with its answer written as it goes.

The JSON is spliced from its sentences' bytes. For a text of 2 MB, building a `Document` and
dumping it took 900 MB instead of 300, and held the GIL for a second in one call.
"""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from pydantic_core import to_json

from lemmata.analyzer import Analyzer, batches, make_sentence
from lemmata.app.schemas import AnalyzeRequest, AnyRequest, BatchRequest
from lemmata.document import Choice
from lemmata.errors import InputError
from lemmata.formats.normalization import normalized_forms
from lemmata.formats.reader import read_file
from lemmata.formats.sentence import COLUMNS_COMMENT, CorpusSentence
from lemmata.formats.table import Table
from lemmata.formats.writer import as_annotated, as_conllu
from lemmata.lemmas.lexicon import Lexicon
from lemmata.text.segmenter import Segment

CONLLU = "text/x-conllu"
_BREAK = re.compile("[\t\r\n]")
_NEWDOC = re.compile(r"^#[ \t]*newdoc\b(.*)\n", re.MULTILINE)
_NO_WORDS = Segment("", 0, (), ())


class Item(NamedTuple):
    """A sentence to analyze, or the mark that a document begins."""

    segment: Segment
    original: CorpusSentence | None = None
    opens_document: bool = False  # such an item is no sentence


class Job:
    """The sentences that a request still needs analyzed, and its answer so far.

    Nothing but `cancelled` is touched by more than one thread at a time.
    """

    def __init__(
        self, analyzer: Analyzer, request: AnyRequest, size: int, slice_words: int
    ) -> None:
        self.analyzer = analyzer
        self.size = size  # of the request's body
        self.slice_words = slice_words
        self.ranked = request.alternatives > 1 or bool(request.lexicon)
        self.media_type = CONLLU if request.to == "conllu" else "application/json"
        self.cancelled = False
        self.n_words = 0
        self._request = request
        self._is_batch = isinstance(request, BatchRequest)
        self._lexicon: Lexicon | None = None
        self._slices = batches(self._items(), lambda item: len(item.segment.forms), slice_words)
        self._ahead: list[Item] | None = None
        self._output = bytearray()
        self._n_documents = self._n_sentences = 0
        self._is_new_document = True

    def next_slice(self) -> tuple[list[Item], bool]:
        """Return the next slice of sentences, and whether it is the last."""
        current = self._ahead or next(self._slices, [])
        self._ahead = next(self._slices, None)
        return current, self._ahead is None

    def write(self, item: Item, choices: list[Choice]) -> None:
        """Add an analyzed item to the answer."""
        if item.opens_document:
            self._open_document()
            return
        if self._lexicon:
            choices = self._lexicon.apply(choices, normalized_forms(item.segment.forms))
        sentence = make_sentence(item.segment, choices, self._request.alternatives)
        self.n_words += len(choices)
        if self.media_type != CONLLU:
            if choices or not item.original:
                self._output += b"" if self._output.endswith(b"[") else b","
                self._output += to_json(sentence.to_dict())
        elif item.original or choices:
            self._n_sentences += 1
            if item.original:
                block = as_annotated(item.original, sentence, self._n_sentences)
            else:
                block = as_conllu(sentence, self._n_sentences)
            if block and self._is_batch and self._is_new_document:
                block, self._is_new_document = _with_newdoc(block, self._n_documents), False
            self._output += block.encode()

    def answer(self) -> memoryview:
        """Finish the answer and return its bytes."""
        if self.media_type != CONLLU:
            self._output += b"]}" if self._n_documents else b'{"documents":['
            self._output += b"]}" if self._is_batch else b""
        return memoryview(self._output)

    def close(self) -> None:
        """Drop the sentences that are left, whose generator forms a cycle with the job."""
        self._slices = iter(())

    def _open_document(self) -> None:
        if self.media_type != CONLLU:
            if self._is_batch:
                self._output += b"]}," if self._n_documents else b'{"documents":['
            empty = {"model": self.analyzer.model, "engine": self.analyzer.engine, "sentences": []}
            self._output += to_json(empty).removesuffix(b"]}")
        self._n_documents += 1
        self._is_new_document = True

    def _items(self) -> Iterator[Item]:
        request = self._request
        if request.lexicon:
            table, corpus = (
                Table.of_entries((e.form, e.lemma, e.tags) for e in request.lexicon),
                self.analyzer.corpus,
            )
            self._lexicon = Lexicon(table.resolved(corpus.tags), corpus)
        if isinstance(request, AnalyzeRequest) and request.tokens is not None:
            yield Item(_NO_WORDS, opens_document=True)
            yield from map(Item, Segment.of_sentences(self._checked_tokens(request.tokens)))
            return
        for text in request.texts if isinstance(request, BatchRequest) else [request.text or ""]:
            yield Item(_NO_WORDS, opens_document=True)
            if request.layout == "conllu":
                lines = enumerate(io.StringIO(text, newline=""), 1)
                yield from starmap(Item, Segment.of_corpus(read_file(Path("text"), lines)))
            else:
                yield from map(Item, self.analyzer.segments(text, request.layout == "lines"))

    def _checked_tokens(self, sentences: Sequence[Sequence[str]]) -> Iterator[Sequence[str]]:
        for index, tokens in enumerate(sentences):
            if self.media_type == CONLLU and _BREAK.search("".join(tokens)):
                raise InputError(f"tokens[{index}] has a tab or a line break, which CoNLL-U cannot")
            yield tokens


def _with_newdoc(block: str, number: int) -> str:
    """Mark a sentence of CoNLL-U as a document's first. An id that it has already is kept."""
    if any(_NEWDOC.findall(block)):
        return block
    block = _NEWDOC.sub("", block)
    at = block.index("\n") + 1 if COLUMNS_COMMENT.match(block) else 0  # which must stay first
    return f"{block[:at]}# newdoc id = {number}\n{block[at:]}"
