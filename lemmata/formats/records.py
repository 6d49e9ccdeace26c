"""Reads JSONL and CSV records as documents, one for each record."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path

from lemmata.formats.cells import DELIMITERS, MAX_TITLE_ROWS, csv_rows, split_cells
from lemmata.formats.files import line_error
from lemmata.formats.pieces import InputDocument, Record, as_text

_ID_FIELDS = ("id", "ID", "Id", "_id", "doc_id")
_SURROGATE = re.compile("[\ud800-\udfff]")
_N_NAMES_SHOWN = 12


def read_jsonl(path: Path, lines: Iterable[tuple[int, str]], field: str) -> Iterator[InputDocument]:
    """Yield a document for each line that is not blank. A text of `null` is empty."""
    for number, line in lines:
        if not (line := line.strip().removeprefix("\ufeff")):  # files that were joined
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "a number is too long, or it is nested too deeply")
            problem = f"not JSON ({reason}); a record must be one object on one line"
            raise line_error(path, number, problem) from None
        if not isinstance(fields, dict):
            raise line_error(path, number, "a record must be one JSON object on one line")
        if (name := field if field in fields else _find(field, fields)) is None:
            raise line_error(path, number, _no_field(field, fields))
        text = fields[name]
        if text is None or text != text:  # pandas may write NaN
            text = ""
        elif not isinstance(text, str):
            raise line_error(path, number, f"the field {name!r} must be a string or null")
        elif "\\u" in line:  # half an emoji, where a text was cut short
            text = _SURROGATE.sub("\ufffd", text)
        yield _document(text, Record(fields, name, line), path, number)


def read_csv(path: Path, lines: Iterator[tuple[int, str]], field: str) -> Iterator[InputDocument]:
    """Yield a document for each row below the header, which is the first row that names `field`."""
    top = list(islice(dropwhile(lambda line: line[1].isspace(), lines), MAX_TITLE_ROWS + 1))
    if not top:
        return
    at, delimiter = _find_header(path, top, field)
    rows = csv_rows(path, chain(top[at:], lines), delimiter)
    number, header = next(rows)
    names = _column_names(header)
    name = _find(field, names)
    if name is None or len(set(names)) < len(names):
        raise line_error(path, number, "each column needs a name of its own")
    for number, cells in rows:
        # In a single column, `""` is an empty text; other rows without a value are no records.
        if not any(map(str.strip, cells)) and (len(header) > 1 or not cells):
            continue
        if len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
            problem = f"expected {len(names)} cells as in the header, found {len(cells)}"
            raise line_error(path, number, f"{problem}; quote a cell that holds {delimiter!r}")
        fields = dict(zip(names, cells, strict=False))
        yield _document(fields[name], Record(fields, name), path, number)


def _document(text: str, record: Record, path: Path, number: int) -> InputDocument:
    for name in _ID_FIELDS:
        if (value := record.fields.get(name)) not in (None, ""):
            return InputDocument((text,), "text", as_text(value), record)
    return InputDocument((text,), "text", f"{path}:{number}", record)


def _find(field: str, names: Iterable[str]) -> str | None:
    """Return the name that is `field`, or else one that differs from it only in letter case."""
    alike = [name for name in names if name.strip().casefold() == field.casefold()]
    return field if field in alike else next(iter(alike), None)


def _find_header(path: Path, top: list[tuple[int, str]], field: str) -> tuple[int, str]:
    """Return which of the top lines is the header, and its delimiter."""
    for delimiter in DELIMITERS:  # a single column gets the tab, so its commas need no quotes
        widest = 0
        for at, (_, line) in enumerate(top):
            names = list(filter(None, split_cells(line, delimiter)))
            # Below a row that is as wide, `text` is a value, unless an empty row parts them.
            if _find(field, names) is not None and (len(names) > widest or _is_gap(top[at - 1][1])):
                return at, delimiter
            widest = max(widest, len(names))
    names = max((split_cells(top[0][1], delimiter) for delimiter in DELIMITERS), key=len)
    raise line_error(path, top[0][0], _no_field(field, names))


def _is_gap(line: str) -> bool:
    return not line.strip(f"{DELIMITERS} \r\n")


def _column_names(header: list[str]) -> list[str]:
    """Name the columns. The first may have no name, as pandas' index has none."""
    names = [cell.strip() for cell in header]
    while names and not names[-1]:
        names.pop()
    return [name or (f"column {at + 1}" if at else "") for at, name in enumerate(names)]


def _no_field(field: str, names: Iterable[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in islice(names, _N_NAMES_SHOWN)) or "none"
    return f"no field {field!r} (there are: {shown}); name the one with the text with --field"
