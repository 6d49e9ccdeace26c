"""Rows of cells as a spreadsheet saves them, and the columns that a header names."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lemmata.formats.files import line_error

DELIMITERS = "\t;,"
MAX_TITLE_ROWS = 10  # above a header

# The usual names of each kind of column, in lower case and without spaces or punctuation.
_USUAL_NAMES = {
    "form": "form forms word words wordform token surface surfaceform inflected inflectedform "
    "wort wortform szó szóalak forma palavra",
    "lemma": "lemma lemmas lemmata base baseform headword stem grundform szótő lema",
    "upos": "upos upostag",
    "xpos": "xpos xpostag tag tags pos postag partofspeech msd stts wortart szófaj",
    "feats": "feats features morph morphology",
}
_KINDS = {name: kind for kind, names in _USUAL_NAMES.items() for name in names.split()}
_NOT_LETTERS = re.compile(r"[\W_]+")

csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))  # a cell may hold a whole document


class Columns(NamedTuple):
    """Where a row's form, lemma and tags are, and how many columns there are in all."""

    form: int
    lemma: int
    tags: Sequence[int]
    width: int


def column_kind(name: str) -> str | None:
    """Return `form`, `lemma`, `upos`, `xpos` or `feats` for one of the usual column names."""
    return _KINDS.get(_NOT_LETTERS.sub("", name).lower())


def header_columns(cells: Sequence[str]) -> Columns | None:
    """Return the columns that a header names, or None if the cells name no form and lemma."""
    kinds = list(map(column_kind, cells))
    if "form" not in kinds or "lemma" not in kinds:
        return None

    def place(kind: str) -> int:  # `lemma` goes before `stem`
        own = (at for at, cell in enumerate(cells) if cell.lower() == kind)
        return next(own, kinds.index(kind))

    if not any(cells[2:]):  # as in a table without a header, a third column holds tags
        return Columns(place("form"), place("lemma"), [2], 3)
    tags = [at for at, kind in enumerate(kinds) if kind in ("upos", "xpos", "feats")]
    return Columns(place("form"), place("lemma"), tags, len(cells))


def split_cells(line: str, delimiter: str = "\t") -> list[str]:
    """Return the cells of one line, unquoted and stripped. Broken quoting gives one cell."""
    if delimiter != "\t":
        return _parsed(line.strip(), delimiter)
    if '"' in line:
        return list(map(_unquoted, line.split("\t")))
    return list(map(str.strip, line.split("\t")))


def csv_rows(
    path: Path, lines: Iterable[tuple[int, str]], delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its first line. A quoted cell may hold line breaks."""
    numbers: list[int] = []

    def counted() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            yield line

    try:
        for cells in csv.reader(counted(), delimiter=delimiter, skipinitialspace=True, strict=True):
            yield numbers[0], cells
            numbers.clear()
    except csv.Error:
        problem = 'a quoted cell is not closed before the next one; write a " inside it as ""'
        raise line_error(path, numbers[0], problem) from None


def _unquoted(cell: str) -> str:
    """Unquote a cell between tabs, where a lone quotation mark is a form like any other."""
    cell = cell.strip()
    return _parsed(cell, "\t")[0] if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def _parsed(line: str, delimiter: str) -> list[str]:
    try:
        rows = csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
        return [cell.strip() for cell in next(rows)]
    except csv.Error:
        return [line]
