"""A request's texts as the pipeline's documents, and the writer of its answer."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from lemmata.app.schemas import AnyRequest, BatchRequest
from lemmata.errors import InputError
from lemmata.formats.documents import DocumentReader
from lemmata.formats.outputs import WRITERS, Writer, write_json, write_terms
from lemmata.formats.pieces import Boundary, InputDocument, Record
from lemmata.pipeline.slices import start_of

CONLLU = "text/x-conllu"
MEDIA_TYPES = {
    "json": "application/json",
    "conllu": CONLLU,
    "jsonl": "application/x-ndjson",
    "csv": "text/csv",
    "vrt": "text/plain",
    "vertical": "text/plain",
    "terms": "text/plain",
}
PLAIN_FORMATS = ("text", "lines", "tokens")  # of input that is nothing but its text
_BREAK = re.compile("[\t\r\n]")


def n_texts(request: AnyRequest) -> int:
    """Count a request's texts, each of which gets one model."""
    return len(request.texts) if isinstance(request, BatchRequest) else 1


def start_of_text(request: AnyRequest, at: int) -> str:
    """Return the first words of one of a request's texts, without any markup."""
    if request.layout in PLAIN_FORMATS and (text := _text(request, at)) is not None:
        return text
    return start_of(_merged(_documents(request, at)))[0]


def documents_of(request: AnyRequest, models: Sequence[str]) -> Iterator[tuple[InputDocument, str]]:
    """Yield the documents of a request's texts, each with the model of its text."""
    for at, model in enumerate(models):
        documents = _documents(request, at)
        # JSON has one document for each text, even where a corpus or XML holds several.
        is_merged = request.output == "json" and request.layout not in PLAIN_FORMATS
        for document in [_merged(documents)] if is_merged else documents:
            yield document, model


def writer_for(request: AnyRequest) -> Writer:
    """Return the writer of a request's answer."""
    if request.output == "terms":
        return partial(write_terms, parts=request.parts)
    if request.output != "json":
        return WRITERS[request.output]
    if isinstance(request, BatchRequest):
        return partial(write_json, is_batch=True, ids=request.ids)
    return partial(write_json, keeps_empty=bool(request.tokens))


def media_type(request: AnyRequest) -> str:
    """Return the `Content-Type` of a request's answer."""
    return MEDIA_TYPES[request.output]


def empty_answer(request: AnyRequest) -> bytes:
    """Return the answer to a batch without texts."""
    return b'{"documents":[]}' if request.output == "json" else b""


def _text(request: AnyRequest, at: int) -> str | None:
    return request.texts[at] if isinstance(request, BatchRequest) else request.text


def _id(request: AnyRequest, at: int) -> str | int | None:
    if not isinstance(request, BatchRequest):
        return None
    return request.ids[at] if request.ids else at + 1


def _documents(request: AnyRequest, at: int) -> Iterator[InputDocument]:
    """Yield the documents of one text. A batch's plain texts are records, as in a JSONL file."""
    text, given_id = _text(request, at), _id(request, at)
    if text is None:
        assert not isinstance(request, BatchRequest)
        return iter([InputDocument(_checked(request.tokens or [], request.output), "sentences")])
    if given_id is None:
        return DocumentReader(request.layout).text(text, "text")
    documents = DocumentReader(request.layout).text(text, f"texts[{at}]", str(given_id))
    if request.output == "json" or request.layout not in PLAIN_FORMATS:
        return documents
    record = Record({"id": given_id, "text": text}, "text")
    return (document._replace(record=record) for document in documents)


def _merged(documents: Iterator[InputDocument]) -> InputDocument:
    first = next(documents)
    between = () if first.layout == "corpus" else (Boundary(),)
    others = chain.from_iterable(chain(between, other.pieces) for other in documents)
    return first._replace(pieces=chain(first.pieces, others))


def _checked(sentences: Sequence[list[str]], to: str) -> Iterator[list[str]]:
    for index, tokens in enumerate(sentences):
        if to == "conllu" and _BREAK.search("".join(tokens)):
            raise InputError(f"tokens[{index}] has a tab or a line break, which CoNLL-U cannot")
        yield tokens
