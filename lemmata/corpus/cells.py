"""The cells of a line, as a spreadsheet saves them."""

import csv

DELIMITERS = "\t;,"


def split_cells(line: str, delimiter: str = "\t") -> list[str]:
    """Without the empty ones at the end."""
    if delimiter == "\t":
        cells = list(map(_unquoted, line.split("\t")))
    else:
        cells = _parsed(line.strip(), delimiter)
    while cells and not cells[-1]:
        cells.pop()
    return cells


def column_order(cells: list[str]) -> list[int] | None:
    """If the cells are a header, where form, lemma and tags are."""
    names = [cell.lower() for cell in cells] + [""] * (3 - len(cells))
    if len(names) != 3 or not {"form", "lemma"} <= set(names):
        return None
    return sorted(range(3), key=lambda at: (names[at] != "form", names[at] != "lemma"))


def _unquoted(cell: str) -> str:
    """Between tabs, a lone quotation mark is a form like any other."""
    cell = cell.strip()
    return _parsed(cell, "\t")[0] if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def _parsed(line: str, delimiter: str) -> list[str]:
    try:
        rows = csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
        return [cell.strip() for cell in next(rows)]
    except csv.Error:  # one cell, which the caller refuses where it needs more
        return [line]
