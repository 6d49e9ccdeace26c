"""A user's table of form, lemma and optional tags."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Self

from lemmata.document import ABSENT, Tag
from lemmata.errors import InputError
from lemmata.formats.cells import DELIMITERS, column_order, split_cells
from lemmata.formats.files import line_error, read_lines
from lemmata.formats.normalization import normalize
from lemmata.formats.tags import brackets, split_brackets

_SAMPLED_ROWS = 100


class Entry(NamedTuple):
    lemma: str
    tags: str  # as written
    parts: frozenset[str]  # what a tag must have: `NOUN`, `/N`, `Case=Acc`

    def matches(self, tag: Tag) -> bool:
        return self.parts <= tag_parts(tag)


@lru_cache(maxsize=16384)
def tag_parts(tag: Tag) -> frozenset[str]:
    inside_brackets = (bracket[1:-1] for bracket in brackets(tag))
    return frozenset([tag.upos, *tag.xpos.split("|"), *tag.feats.split("|"), *inside_brackets])


def _parse_parts(tags: str) -> frozenset[str]:
    """`NOUN Case=Acc|Number=Sing`, `[/N][Acc]`, or a mix."""
    parts: list[str] = []
    for chunk in tags.split():
        parts += [bracket[1:-1] for bracket in split_brackets(chunk)] or chunk.split("|")
    return frozenset(parts) - {ABSENT}


def _is_entry(cells: Sequence[str]) -> bool:
    return len(cells) in (2, 3) and bool(cells[0] and cells[1])


def _delimiter(lines: list[str]) -> str:
    """The one that makes entries of most lines, and leaves the fewest others in their words."""

    def merit(delimiter: str) -> tuple[int, int]:
        rows = [cells for line in lines if len(cells := split_cells(line, delimiter)) > 1]
        return len(rows), -sum(
            word.count(d) for row in rows for word in row[:2] for d in DELIMITERS
        )

    return "\t" if any("\t" in line.strip() for line in lines) else max(DELIMITERS, key=merit)


def _rows(path: Path, encoding: str) -> Iterator[Sequence[str]]:
    lines = (
        (number, line)
        for number, line in read_lines(path, encoding=encoding, option="--table-encoding")
        if line.strip() and not line.startswith(("# ", "sep="))  # the last is Excel's own
    )
    sample = list(islice(lines, _SAMPLED_ROWS))
    delimiter = _delimiter([line for _, line in sample])
    order, width = [0, 1, 2], 3
    for number, line in chain(sample, lines):
        if not (cells := split_cells(line, delimiter)):
            continue
        if header := column_order(cells):
            order, width = header, max(len(cells), 3)
            continue
        cells += [""] * (width - len(cells))
        if not _is_entry(row := [*(cells[at] for at in order), *cells[width:]]):
            expected = "expected form, lemma and optional tags, with tabs, commas or semicolons"
            raise line_error(path, number, expected)
        yield row


class Table:
    def __init__(self, rows: Iterable[Sequence[str]], name: str) -> None:
        self.name = name
        self.by_form: dict[str, list[Entry]] = {}
        parsed: dict[str, tuple[str, frozenset[str]]] = {}
        for form, lemma, *rest in rows:
            if (tags := "".join(rest)) not in parsed:
                parsed[tags] = tags, _parse_parts(normalize(tags))
            entry = Entry(normalize(lemma), *parsed[tags])
            self.by_form.setdefault(normalize(form), []).append(entry)
        for entries in self.by_form.values():
            entries.sort(key=lambda entry: -len(entry.parts))
        self._mixed_case = {  # IPHONE finds iPhone
            form.upper(): entries
            for form, entries in self.by_form.items()
            if form[1:] != form[1:].lower()
        }

    @classmethod
    def read(cls, path: Path, encoding: str = "utf-8") -> Self:
        return cls(_rows(path, encoding), str(path))

    @classmethod
    def of_entries(cls, entries: Iterable[Sequence[str]]) -> Self:
        rows = list(entries)
        for index, row in enumerate(rows):
            is_row = isinstance(row, list | tuple) and all(isinstance(cell, str) for cell in row)
            if not (is_row and _is_entry(row)):
                raise InputError(f"lexicon[{index}] must be (form, lemma) or (form, lemma, tags)")
        return cls(rows, "lexicon")

    def entries(self, form: str) -> list[Entry]:
        """Those of the exact spelling, else of one with fewer capitals; most specific first."""
        for spelling in (form, form[0] + form[1:].lower(), form.lower()):
            if found := self.by_form.get(spelling):
                return found
        return self._mixed_case.get(form, [])
