"""Finds which column of a vertical corpus is which: by its header, or else by what they hold."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from lemmata.document import ABSENT
from lemmata.formats.cells import MAX_TITLE_ROWS, Columns, column_kind, header_columns, split_cells
from lemmata.formats.files import line_error

MARKUP = re.compile(r"</?\w[^\t<>]*>|<[?!][^\t]*>")  # <s>, <doc id="7">, <?xml ...?>
_SAMPLED_LINES = 1000
_NO_LEMMA = ("", ABSENT, "<unknown>", "@card@", "@ord@")  # the last three are TreeTagger's

_Row = tuple[int, list[str]]  # a line's number and its cells


def is_row(line: str) -> bool:
    """Tell a row of cells from a blank line, a comment and markup."""
    line = line.strip()
    is_comment = line.startswith("# ") or (line.startswith("#") and "\t" not in line)
    return bool(line) and not is_comment and not MARKUP.fullmatch(line)


def in_standard_order(path: Path, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Yield the lines without title and header, each row as FORM, LEMMA, UPOS, XPOS and FEATS."""
    sample = list(islice(lines, _SAMPLED_LINES))
    if delimiter := _other_delimiter([line for _, line in sample if is_row(line)]):
        lines = ((number, _with_tabs(line, delimiter)) for number, line in chain(sample, lines))
        sample = list(islice(lines, _SAMPLED_LINES))
    rows = [(number, split_cells(line)) for number, line in sample if is_row(line)]
    if not rows:
        return
    n_above, header = _title_and_header(rows)
    columns = header_columns(header)
    if columns is None:
        columns = _columns_by_content(path, rows[n_above:] or rows)
    elif not columns.tags:  # the one column that is left is the tag, whatever its name
        named = (columns.form, columns.lemma)
        others = [at for at, name in enumerate(header) if name and at not in named]
        if len(others) != 1:
            raise line_error(path, rows[n_above - 1][0], "the header must name a `tag` column")
        columns = columns._replace(tags=others)
    upos, xpos, feats = _tag_places(columns, header)
    n_needed = max(columns.form, columns.lemma, *columns.tags) + 1
    above = {number for number, _ in rows[:n_above]}
    for number, line in chain(sample, lines):
        if not is_row(line):
            yield number, line.strip()
        elif number not in above and (cells := split_cells(line)) != header:
            if len(cells) < n_needed or any(cells[columns.width :]):
                problem = f"expected {columns.width} tab-separated columns, found {len(cells)}"
                raise line_error(path, number, problem)
            cells.append("")  # at -1, for a column that the file lacks
            lemma = ABSENT if cells[columns.lemma] in _NO_LEMMA else cells[columns.lemma]
            row = (cells[columns.form], lemma, cells[upos], cells[xpos], cells[feats])
            yield number, "\t".join(row)


def _other_delimiter(rows: Sequence[str]) -> str | None:
    """Return the comma or semicolon, if no row has a tab and it gives most rows three cells."""
    if not any("\t" in row for row in rows):
        for delimiter in ";,":
            if 2 * sum(len(split_cells(row, delimiter)) > 2 for row in rows) > len(rows):
                return delimiter
    return None


def _with_tabs(line: str, delimiter: str) -> str:
    return "\t".join(split_cells(line, delimiter)) if is_row(line) else line


def _title_and_header(rows: Sequence[_Row]) -> tuple[int, list[str]]:
    """Return how many rows stand above the first word, and the header's cells if there is one."""
    top = [cells for _, cells in rows[: MAX_TITLE_ROWS + 1]]
    for at, cells in enumerate(top):
        if header_columns(cells):
            return at + 1, cells
    for at, cells in enumerate(top):
        if any(cells[1:]):
            # A header of other names, such as `Szöveg Lemma Elemzés`, or else the first word.
            names = (name for name in cells[1:] if not _is_lemma_of(name, cells[0]))
            return (at + 1, cells) if any(map(column_kind, names)) else (at, [])
    return 0, []


def _columns_by_content(path: Path, rows: Sequence[_Row]) -> Columns:
    """Tell form, lemma, tag from TreeTagger's and CWB's form, tag, lemma."""
    full = [cells for _, cells in rows if len(cells) > 2]
    if not full or any(full[0][3:]):
        problem = "expected three tab-separated columns, or a header such as `form lemma upos xpos`"
        raise line_error(path, rows[0][0], problem)
    # Punctuation may be its own lemma and its own tag, so only rows where the columns differ count.
    telling = [cells for cells in full if cells[1] != cells[2]] or full
    second, third = (sum(_is_lemma_of(cells[at], cells[0]) for cells in telling) for at in (1, 2))
    if max(second, third) <= max(2 * min(second, third), len(telling) / 4):
        problem = "it is not clear which column is the lemma: add a header such as `form lemma tag`"
        raise line_error(path, rows[0][0], problem)
    return Columns(0, 1, [2], 3) if second > third else Columns(0, 2, [1], 3)


def _is_lemma_of(cell: str, form: str) -> bool:
    return cell in _NO_LEMMA or cell[:3].casefold() in form.casefold()


def _tag_places(columns: Columns, header: list[str]) -> list[int]:
    """Return where UPOS, XPOS and FEATS are, or -1. A single column of tags is the XPOS."""
    if len(columns.tags) == 1:
        return [-1, columns.tags[0], -1]
    places: dict[str | None, int] = {}
    for at in reversed(columns.tags):
        kind = column_kind(header[at])
        # Beside another column of tags, as in spaCy's exports, `pos` is the universal one.
        is_universal = kind == "xpos" and kind in map(column_kind, header[:at] + header[at + 1 :])
        places["upos" if is_universal and header[at].lower().strip("_") == "pos" else kind] = at
    return [places.get(kind, -1) for kind in ("upos", "xpos", "feats")]
