"""The cells of a line, as a spreadsheet saves them."""

import csv

DELIMITERS = "\t;,"
_TAG_NAMES = ("tag", "tags", "pos", "upos", "xpos")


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
    """If the cells are a header, where form, lemma and tags are. Other columns are ignored."""
    names = [cell.lower() for cell in cells] + [""] * (3 - len(cells))
    if not {"form", "lemma"} <= set(names):
        return None
    named = [at for at, name in enumerate(names) if name in _TAG_NAMES]
    others = [at for at, name in enumerate(names) if name not in ("form", "lemma")]
    tags = others if len(names) == 3 else named
    return [names.index("form"), names.index("lemma"), *tags] if len(tags) == 1 else None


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
