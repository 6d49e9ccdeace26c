"""Reads XML, such as TEI, and vertical text with elements (vrt), and keeps the elements."""

import html.entities
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, NoReturn
from xml.parsers import expat

from lemmata.formats.cells import header_columns, split_cells
from lemmata.formats.files import line_error
from lemmata.formats.pieces import Boundary, Markup, Piece

# The names are TEI's and XHTML's, in lower case. Where any other element ends a sentence is told
# by whether it stands among text.
_NAMES = {
    "document": "doc document text tei article",
    "block": "p div head ab l lg item list note cell row table sp speaker stage u opener closer "
    "body li ul ol td th tr h1 h2 h3 h4 h5 h6 blockquote section",
    "within word": "hi b i em strong span font sub sup c g supplied unclear ex add del",
    "inline": "w pc lb pb cb br a q ref name persname placename orgname rs emph foreign term",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_MAX_EXPANSION = 10  # characters that come out for each that goes in, beyond the free ones
_FREE_EXPANSION = 1 << 20

_TAG_LINE = re.compile(r"</?[^\W\d][\w.:-]*(?:\s.*)?/?>|<!--.*-->|<\?.*\?>")
_BROKEN_TAG_LINE = re.compile(r"</\w|<\w+(?: +\w+=|>.)")
_REFERENCE = re.compile(r"&(?:\w+|#\d{1,7}|#x[\da-fA-F]{1,6});")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
_SENTENCE_END = re.compile(r"[.!?…]+")
_CLOSERS = frozenset(")]”’")
_QUOTES = frozenset('"„“”»«')
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPES |= {c: f"&#{ord(c)};" for c in "\t\n\r\x85\u2028\u2029"}
_NOT_XML = "\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
_IN_TEXT = re.compile(f"[&<>{_NOT_XML}]")
_IN_ATTRIBUTE = re.compile(f"[{''.join(_ESCAPES)}{_NOT_XML}]")


class DocumentStart(NamedTuple):
    """The start of an element that is a document of its own, such as `<doc>` or `<TEI>`."""

    id: str | None


Event = Piece | DocumentStart


def escape(text: str, special: re.Pattern[str] = _IN_TEXT) -> str:
    """Escape text for XML. A control character, which XML cannot hold, becomes U+FFFD."""
    return special.sub(lambda found: _ESCAPES.get(found[0], "\ufffd"), text)


def start_tag(name: str, attributes: Mapping[str, str]) -> str:
    """Return a start tag on one line."""
    pairs = (f' {key}="{escape(value, _IN_ATTRIBUTE)}"' for key, value in attributes.items())
    return f"<{name}{''.join(pairs)}>"


def read_xml(path: Path, chunks: Iterable[str | bytes]) -> Iterator[Event]:
    """Yield the text, markup and boundaries of an XML file. Bytes are decoded as it declares."""
    parser = _Parser(path)
    for chunk in chunks:
        yield from parser.feed(chunk)
    yield from parser.feed("", is_last=True)


def read_vrt(path: Path, lines: Iterable[tuple[int, str]]) -> Iterator[Event]:
    """Yield the tokens, markup and boundaries of a file with a token or a tag on each line.

    A token is a line's first column. Such files seldom escape `&` and `<` or have one root, so only
    the tags go through the XML parser.
    """
    parser = _Parser(path)
    parser.open_root()
    column: int | None = None
    has_ended, n_quotes = False, 0
    for number, line in lines:
        parser.line = number
        line = line.strip(" \r\n")
        if line.startswith(("<?xml ", "<!DOCTYPE")) or (line.startswith("# ") and "\t" not in line):
            continue
        if _TAG_LINE.fullmatch(line.strip()):
            if has_ended and not line.startswith("</") and not parser.n_open_sentences:
                has_ended = False
                yield Boundary()
            yield from parser.feed(_BARE_AMPERSAND.sub("&amp;", line.strip()))
            continue
        if line.startswith("<") and "\t" not in line and _BROKEN_TAG_LINE.match(line):
            parser.fail("a tag must be whole, and alone on its line")
        cells = split_cells(line)
        if column is None and any(cells):
            header = header_columns(cells)
            column = header.form if header else 0
            if header:
                continue
        if any(cells) and not (token := "".join(cells[column:][:1])):
            parser.fail("the token is empty")
        if not parser.n_open_sentences:
            goes_on = any(cells) and (not has_ended or _follows_end(token, n_quotes))
            if not goes_on:
                has_ended, n_quotes = False, 0
                yield Boundary()
        if any(cells):
            is_closer = token in _CLOSERS or token in _QUOTES
            has_ended = bool(_SENTENCE_END.fullmatch(token)) or (has_ended and is_closer)
            n_quotes += token in _QUOTES
            parser.note_text()
            yield _REFERENCE.sub(lambda found: html.unescape(found[0]), token).strip() or token
    parser.close_root()


def _follows_end(token: str, n_quotes: int) -> bool:
    """Tell whether a token after a full stop, or the like, still belongs to its sentence."""
    closes = token in _CLOSERS or (token in _QUOTES and n_quotes % 2 == 1)
    return closes or token in ",;" or token[0].islower() or bool(_SENTENCE_END.fullmatch(token))


@dataclass(slots=True)
class _Element:
    name: str
    role: str | None
    line: int
    has_text: bool  # whether text stands directly in it, or around it, so far
    id: str | None  # its own, or that of the nearest element around it
    is_outermost: bool = False  # of the elements that are documents
    after_field: bool = False  # whether its last child stood apart, as a record's fields do


class _Parser:
    """Turns expat's calls into events. It loads no external entity, and limits internal ones."""

    def __init__(self, path: Path) -> None:
        self.line: int | None = None  # of the file, where expat sees only some of its lines
        self.n_open_sentences = 0
        self._path = path
        self._events: list[Event] = []
        self._open = [_Element("", None, 0, False, None)]
        self._in_document = False
        self._allowance = _FREE_EXPANSION
        self._last_char = ""  # of the text since the last boundary
        self._space = ""  # white space that is held back until more text comes
        self._after_tag = self._breaks_word = self._joins_word = False
        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.CommentHandler = lambda text: self._other(f"<!--{text}-->")
        parser.ProcessingInstructionHandler = lambda name, text: self._other(f"<?{name} {text}?>")
        parser.ExternalEntityRefHandler = lambda *_: self.fail("an external entity is not loaded")
        parser.SkippedEntityHandler = self._undeclared_entity

    def feed(self, chunk: str | bytes, is_last: bool = False) -> list[Event]:
        """Parse a chunk, and return the events that it completes."""
        self._allowance += _MAX_EXPANSION * len(chunk)
        try:
            self._expat.Parse(chunk, is_last)
        except expat.ExpatError as error:
            problem = f"not well-formed XML: {expat.ErrorString(error.code)}"
            if len(self._open) > 1 and (is_last or "mismatched" in problem):
                problem += f"; <{self._open[-1].name}> of line {self._open[-1].line} is open"
            elif "invalid token" in problem:
                problem += "; write & as &amp; and < as &lt;, and check the encoding"
            self.fail(problem)
        except (LookupError, ValueError) as error:
            if type(error).__module__ != "builtins":
                raise
            self.fail("the declared encoding cannot be read; name it with --encoding")
        events, self._events = self._events, []
        return events

    def open_root(self) -> None:
        """Open an element that gives no event, so that the input may have many roots."""
        self.feed("<_>")
        self._open.pop()

    def close_root(self) -> None:
        """Check that all elements are closed."""
        if len(self._open) > 1:
            self.line = self._open[-1].line
            self.fail(f"<{self._open[-1].name}> is never closed")

    def note_text(self) -> None:
        """Note that text stands in the innermost element."""
        self._open[-1].has_text = True

    def fail(self, problem: str) -> NoReturn:
        """Raise an error that names the current line."""
        raise line_error(self._path, self.line or self._expat.CurrentLineNumber, problem) from None

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        parent, local_name = self._open[-1], name.rpartition(":")[2].lower()
        role = "sentence" if local_name == "s" else _ROLES.get(local_name)
        own_id = attributes.get("id") or attributes.get("xml:id")
        line = self.line or self._expat.CurrentLineNumber
        is_inline = role in ("inline", "within word")
        among_text = parent.has_text and (is_inline or role is None) and len(self._open) > 1
        element = _Element(name, role, line, among_text, own_id or parent.id)
        is_field = not among_text and not is_inline
        if not self.n_open_sentences:
            if role == "document" and (own_id or not self._in_document):
                self._in_document, element.is_outermost = True, not self._in_document
                self._events.append(DocumentStart(element.id))
            if is_field or (parent.after_field and not among_text):
                self._boundary(Boundary(role != "sentence", role == "sentence"))
        parent.after_field = is_field
        self.n_open_sentences += role == "sentence"
        self._joins_word |= attributes.get("break") == "no"
        self._breaks_word |= role != "within word"
        self._space += "\n" if local_name in ("lb", "br") else ""
        self._open.append(element)
        self._markup(start_tag(name, attributes), 1)

    def _end(self, name: str) -> None:
        if len(self._open) == 1:
            self.fail(f"</{name}> closes no element")
        element = self._open.pop()
        last = self._events[-1] if self._events else None
        if isinstance(last, Markup) and last.depth_change == 1:
            self._events[-1] = Markup(f"{last.line[:-1]}/>", 0)
        else:
            self._markup(f"</{name}>", -1)
        self.n_open_sentences -= element.role == "sentence"
        self._in_document &= not element.is_outermost
        if element.role in ("document", "block", "sentence") and not self.n_open_sentences:
            self._boundary(Boundary(opens_paragraph=element.role != "sentence"))

    def _text(self, text: str) -> None:
        self._spend(text)
        if not (words := text.strip()):
            self._space = (self._space + text)[-_FREE_EXPANSION >> 10 :]
            return
        if self.line:
            self.fail("a tag must be alone on its line")
        space = self._space + text[: len(text) - len(text.lstrip())]
        if self._after_tag:  # white space beside a tag is only layout
            if self._joins_word:
                space = "\n" if self._last_char == "-" else ""
            elif "\n" in space and self._last_char == "-":
                space = "\n"
            elif space or (self._breaks_word and self._starts_word(words[0])):
                space = " "
        self._events.append(space + words if self._last_char else words)
        self._last_char, self._space = words[-1], text[len(text.rstrip()) :]
        self._after_tag = self._breaks_word = self._joins_word = False
        self.note_text()

    def _starts_word(self, char: str) -> bool:
        return char.isalnum() and self._last_char not in "([„“‚‘»«\"'-/"

    def _boundary(self, boundary: Boundary) -> None:
        self._events.append(boundary)
        self._last_char = self._space = ""

    def _markup(self, line: str, depth_change: int) -> None:
        self._spend(line)
        self._events.append(Markup(line, depth_change))
        self._after_tag = True

    def _other(self, text: str) -> None:
        self._markup(" ".join(text.split()), 0)

    def _undeclared_entity(self, name: str, is_parameter: bool) -> None:
        """Stand in for the DTD, which is not loaded, with the entities that HTML and TEI share."""
        if not is_parameter:
            self._text(html.entities.html5.get(f"{name};") or self.fail(f"&{name}; is undeclared"))

    def _spend(self, text: str) -> None:
        self._allowance -= len(text)
        if self._allowance < 0:
            self.fail(f"entities make the file more than {_MAX_EXPANSION} times as long")
