"""Opens the input of `analyze` and `synth`, in any format, as a stream of documents."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import cast

from lemmata.errors import InputError
from lemmata.formats.files import STDIN, files_under, format_suffix, read_chunks, read_lines
from lemmata.formats.markup import DocumentStart, Event, read_vrt, read_xml, start_tag
from lemmata.formats.pieces import Boundary, InputDocument, Layout, Markup, Piece
from lemmata.formats.reader import peek, read_file
from lemmata.formats.records import read_csv, read_jsonl
from lemmata.formats.sentence import COLUMNS_COMMENT, CorpusSentence

INPUT_FORMATS = ("text", "lines", "tokens", "conllu", "jsonl", "csv", "xml", "vrt")
_SUFFIXES = {
    "conllu": (".conllu", ".conllup", ".conll"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "csv": (".csv", ".tsv"),
    "xml": (".xml", ".tei", ".xhtml"),
    "vrt": (".vrt", ".vert"),
}
# How a format begins that has come without its suffix. No prose begins so.
_FIRST_LINES = {
    "conllu": re.compile(r"[01](?:[-.]\d+)?(?:\t[^\t]*){9}"),
    "jsonl": re.compile(r'\s*\{\s*"[^"]*"\s*:'),
    "xml": re.compile(r"\s*<(?:\?xml\s|TEI\b|teiCorpus\b)"),
}
_MAX_PART_CHARS = 1 << 16  # a longer line of running text is read in parts

_Lines = Iterator[tuple[int, str]]


def input_files(paths: Sequence[Path], output: Path | None = None) -> list[Path]:
    """Return the files that the paths stand for, in order, except any at or under `output`."""
    if missing := next((path for path in paths if path != STDIN and not path.exists()), None):
        raise InputError(f"cannot read {missing}: there is no such file or folder")
    files = [file for path in paths for file in files_under(path)]
    if output:
        target = output.resolve()
        files = [file for file in files if not file.resolve().is_relative_to(target)]
    if not files:
        outside = f" apart from {output}" if output else ""
        raise InputError(f"no input files in {', '.join(map(str, paths))}{outside}")
    return files


@dataclass(frozen=True)
class DocumentReader:
    """Reads documents in one format, or in whichever each file's name or first line tells."""

    format: str | None = None
    field: str | None = None  # of a record, that holds the text
    encoding: str = "utf-8"
    layout: Layout = "text"  # of a file that is in no other format
    on_read: Callable[[int], object] | None = None  # is told of the bytes that are read

    def files(self, files: Iterable[Path], named: bool = True) -> Iterator[InputDocument]:
        """Yield the documents of files. With `named`, a file's path is its document's id."""
        for path in files:
            name = path.as_posix() if named else None
            form = self.format or _format_by_name(path)
            if form == "xml" and self.encoding == "utf-8":  # the file declares its own
                yield from _marked_up(read_xml(path, read_chunks(path, self.on_read)), "text", name)
            else:
                parts = read_lines(path, _MAX_PART_CHARS, self.encoding, on_read=self.on_read)
                yield from self.lines(path, parts, name)

    def text(self, text: str, source: str, name: str | None = None) -> Iterator[InputDocument]:
        """Yield the documents of a string. Errors call it `source`, and `name` is its id."""
        if self.format == "text":
            return iter([InputDocument((text,), "text", name)])
        return self.lines(Path(source), enumerate(io.StringIO(text, newline=""), 1), name)

    def lines(self, path: Path, parts: _Lines, name: str | None = None) -> Iterator[InputDocument]:
        """Yield the documents of numbered lines, of which a long one may come in parts."""
        form = self.format or _format_by_name(path)
        if form is None:
            form, parts = _format_by_content(parts)
        form = form or ("csv" if self.field else self.layout)
        if form == "text":
            yield InputDocument((part for _, part in parts), "text", name)
            return
        if form == "xml":
            yield from _marked_up(read_xml(path, (part for _, part in parts)), "text", name)
            return
        lines = _whole_lines(parts)
        if form == "vrt":
            yield from _marked_up(read_vrt(path, lines), "vertical", name)
        elif form == "conllu":
            yield from _corpus_documents(read_file(path, lines), name)
        elif form in ("jsonl", "csv"):
            yield from (read_csv if form == "csv" else read_jsonl)(
                path, lines, self.field or "text"
            )
        else:
            yield InputDocument((line for _, line in lines), cast(Layout, form), name)


def text_of(piece: Piece) -> str:
    """Return the text that a piece adds to its document."""
    if isinstance(piece, CorpusSentence):
        return f"{piece.text()}\n"
    if isinstance(piece, list):
        return f"{' '.join(piece)}\n"
    return piece if isinstance(piece, str) else "\n" if isinstance(piece, Boundary) else ""


def _format_by_name(path: Path) -> str | None:
    suffix = format_suffix(path)
    return next((form for form, suffixes in _SUFFIXES.items() if suffix in suffixes), None)


def _format_by_content(parts: _Lines) -> tuple[str | None, _Lines]:
    head, parts = peek(parts, lambda line: not (line.isspace() or line.startswith("#")))
    if any(map(COLUMNS_COMMENT.match, head)):
        return "conllu", parts
    found = (form for form, start in _FIRST_LINES.items() if head and start.match(head[-1]))
    return next(found, None), parts


def _whole_lines(parts: _Lines) -> _Lines:
    held: list[str] = []
    for number, part in parts:
        if len(part) >= _MAX_PART_CHARS and not part.endswith(("\n", "\r")):
            held.append(part)
        elif held:
            yield number, "".join([*held, part])
            held = []
        else:
            yield number, part
    if held:
        yield number, "".join(held)


def _corpus_documents(
    sentences: Iterable[CorpusSentence], name: str | None
) -> Iterator[InputDocument]:
    """Divide a corpus at its `# newdoc` comments."""
    current = (0, name)

    def document_of(sentence: CorpusSentence) -> tuple[int, str | None]:
        nonlocal current
        if sentence.opens_document:
            current = (current[0] + 1, sentence.comment("newdoc id") or name)
        return current

    is_empty = True
    for (_, document_id), group in groupby(sentences, document_of):
        is_empty = False
        yield InputDocument(group, "corpus", document_id)
    if is_empty:
        yield InputDocument((), "corpus", name)


def _marked_up(
    events: Iterator[Event], layout: Layout, name: str | None
) -> Iterator[InputDocument]:
    """Divide a file at the elements that are documents. A named file gets a `<file>` around it."""
    first: list[Piece] = []  # what stands before the first text belongs to its document
    current = (0, name)
    for event in events:
        if isinstance(event, DocumentStart):
            current = (0, event.id or name)
        else:
            first.append(event)
        if isinstance(event, str):
            break
    has_markup = any(isinstance(piece, Markup) for piece in first)
    last: list[Piece] = [Boundary()]
    if has_markup and name:
        first.insert(0, Markup(start_tag("file", {"id": name}), 1))
        last.append(Markup("</file>", -1))

    def document_of(event: Event) -> tuple[int, str | None]:
        nonlocal current
        if isinstance(event, DocumentStart) and has_markup:
            current = (current[0] + 1, event.id or name)
        return current

    for (_, document_id), group in groupby(chain(first, events, last), document_of):
        pieces = (event for event in group if not isinstance(event, DocumentStart))
        yield InputDocument(pieces, layout, document_id, None, has_markup, has_markup and not name)
