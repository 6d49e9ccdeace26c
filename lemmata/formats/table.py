"""A user's table of form, lemma and optional tags: a lexicon, or an analyser's output."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from sys import intern
from typing import NamedTuple, Self

from lemmata.document import ABSENT, Tag
from lemmata.errors import InputError
from lemmata.formats.cells import (
    DELIMITERS,
    MAX_TITLE_ROWS,
    Columns,
    column_kind,
    csv_rows,
    header_columns,
    split_cells,
)
from lemmata.formats.files import line_error, read_lines
from lemmata.formats.normalization import normalize, normalized_forms
from lemmata.formats.tags import brackets, category, split_brackets

_SAMPLED_ROWS = 100
_HEADERLESS = Columns(form=0, lemma=1, tags=[2], width=3)
_LEMMA_HEADINGS = frozenset(["lemma", "Lemma", "LEMMA"])
_N_EXAMPLES = 20

logger = logging.getLogger(__name__)


class Entry(NamedTuple):
    """What one row of a table says of its form."""

    lemma: str
    tags: str  # as written
    parts: frozenset[str]  # what a tag must have: `NOUN`, `/N`, `Case=Acc`

    def matches(self, tag: Tag) -> bool:
        """Tell whether the tag has all of this entry's parts."""
        return self.parts <= tag_parts(tag)


_Row = tuple[int, str, Entry]  # the line or index, the form, and the entry
# For a part in lower case: each of its spellings, with a bit for each tag that has that one.
_PartIndex = dict[str, dict[str, int]]


@lru_cache(maxsize=16384)
def tag_parts(tag: Tag) -> frozenset[str]:
    """Return the names by which an entry may ask for a tag: UPOS, XPOS, brackets and features."""
    inside_brackets = (bracket[1:-1] for bracket in brackets(tag))
    parts = tag.upos, *tag.xpos.split("|"), *tag.feats.split("|"), *inside_brackets
    return frozenset(map(intern, parts))


def read_entries(path: Path, encoding: str = "utf-8") -> Iterator[tuple[str, Entry]]:
    """Yield each row's normalized form and its entry, in the file's order, holding none of them."""
    return ((form, entry) for _, form, entry in _read_rows(path, encoding))


class Table:
    """The entries of a table, by their form."""

    def __init__(self, rows: Iterable[_Row], name: str, path: Path | None = None) -> None:
        self.name = name
        self._path = path
        self._rows = list(rows)
        self.by_form: dict[str, list[Entry]] = {}
        for _, form, entry in self._rows:
            self.by_form.setdefault(form, []).append(entry)
        for entries in self.by_form.values():
            entries.sort(key=lambda entry: -len(entry.parts))
        self._mixed_case = {  # IPHONE finds iPhone
            form.upper(): entries
            for form, entries in self.by_form.items()
            if form[1:] != form[1:].lower()
        }

    @classmethod
    def read(cls, path: Path, encoding: str = "utf-8") -> Self:
        """Read a whole file. docs/formats.md describes it."""
        return cls(_read_rows(path, encoding), str(path), path)

    @classmethod
    def of_entries(cls, entries: Iterable[Sequence[str]]) -> Self:
        """Make a lexicon of `(form, lemma)` and `(form, lemma, tags)` tuples."""
        rows = []
        for index, row in enumerate(entries):
            is_row = isinstance(row, list | tuple) and all(isinstance(cell, str) for cell in row)
            if not (is_row and len(row) in (2, 3) and row[0] and row[1]):
                raise InputError(f"lexicon[{index}] must be (form, lemma) or (form, lemma, tags)")
            entry = Entry(normalize(row[1]), *_parse_tags("".join(row[2:])))
            rows.append((index, normalize(row[0]), entry))
        return cls(rows, "lexicon")

    def entries(self, form: str) -> list[Entry]:
        """Return the entries of this spelling or one with fewer capitals, most specific first."""
        for spelling in (form, form[0] + form[1:].lower(), form.lower()):
            if found := self.by_form.get(spelling):
                return found
        if "I" in form or "İ" in form:  # whose small letters are `ı` and `i` in Turkish
            dotted = form.replace("İ", "i")
            for lower in (dotted.replace("I", "ı").lower(), dotted.lower()):
                if found := self.by_form.get(form[0] + lower[1:]) or self.by_form.get(lower):
                    return found
        return self._mixed_case.get(form, [])

    def resolved(self, tags: Sequence[Tag], *, strict: bool = True) -> Self:
        """Return this lexicon with its tags spelled as a model's are, so that `noun` is `NOUN`.

        An entry that can never apply is an InputError that names its row: no tag matches it, or an
        earlier one gives the same form and tags another lemma. Without `strict`, an entry that no
        tag matches is left out. To refuse only what fits none of several models, resolve once with
        all of their tags, and then for each model without `strict`.
        """
        index = _part_index(tuple(tags))
        spellings: dict[frozenset[str], list[frozenset[str]]] = {}
        earliest: dict[tuple[str, frozenset[str]], tuple[int, str]] = {}
        rows = []
        for number, form, entry in self._rows:
            if entry.parts not in spellings:
                spellings[entry.parts] = _spellings(entry.parts, index)
            if strict and not spellings[entry.parts]:
                known = ", ".join(islice(dict.fromkeys(map(category, tags)), _N_EXAMPLES))
                raise InputError(
                    f"{self._place(number)}: no tag of the model matches {entry.tags!r}; "
                    f"its categories include {known}"
                )
            for parts in spellings[entry.parts]:
                first, lemma = earliest.setdefault((form, parts), (number, entry.lemma))
                if lemma != entry.lemma:
                    raise InputError(
                        f"{self._place(number)}: {form!r} has another lemma in "
                        f"{self._place(first)}; keep one, or tell them apart by their tags"
                    )
                if first == number:
                    rows.append((number, form, entry._replace(parts=parts)))
        if strict and self._path and (spaced := [n for n, form, _ in rows if " " in form]):
            message = "%s: a form with a space applies only to given tokens (%d in all)"
            logger.warning(message, self._place(spaced[0]), len(set(spaced)))
        return type(self)(rows, self.name, self._path)

    def _place(self, number: int) -> str:
        return f"{self._path}, line {number}" if self._path else f"{self.name}[{number}]"


def _spellings(parts: frozenset[str], index: _PartIndex) -> list[frozenset[str]]:
    """Return `parts` if a tag has them, or else each way that a tag spells them in another case."""
    fitting = {frozenset[str](): -1}  # each spelling so far, with the tags that have it
    for part in sorted(parts):
        fitting = {
            so_far | {spelling}: tags & having
            for so_far, tags in fitting.items()
            for spelling, having in index.get(part.casefold(), {}).items()
            if tags & having
        }
    return [parts] if parts in fitting else list(fitting)


@lru_cache(maxsize=16)
def _part_index(tags: tuple[Tag, ...]) -> _PartIndex:
    index: _PartIndex = {}
    for at, tag in enumerate(tags):
        for part in sorted(tag_parts(tag)):
            spellings = index.setdefault(part.casefold(), {})
            spellings[part] = spellings.get(part, 0) | 1 << at
    return index


@lru_cache(maxsize=16384)
def _parse_tags(tags: str) -> tuple[str, frozenset[str]]:
    """Return a shared copy of `NOUN Case=Acc|Number=Sing` or `[/N][Acc]`, and its parts."""
    parts: list[str] = []
    for chunk in normalize(tags).split():
        parts += [bracket[1:-1] for bracket in split_brackets(chunk)] or chunk.split("|")
    return tags, frozenset(parts) - {ABSENT}


def _read_rows(path: Path, encoding: str) -> Iterator[_Row]:
    columns, rows = _columns_and_rows(path, encoding)
    for number, cells in rows:
        # Files that were joined have a header each.
        if not _LEMMA_HEADINGS.isdisjoint(cells) and (header := header_columns(cells)):
            columns = header
            continue
        form_at, lemma_at, tags_at, width = columns
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        form, lemma = normalized_forms((cells[form_at], cells[lemma_at]))
        if not (form and lemma) or any(cells[width:]):
            if not any(cells):
                continue
            expected = "expected form, lemma and optional tags, with tabs, commas or semicolons"
            raise line_error(path, number, f"{expected}; a title or other columns need a header")
        if not (form + lemma).isprintable() and any(c in form + lemma for c in "\t\r\n"):
            raise line_error(path, number, "a form or lemma holds a tab or a line break")
        if len(tags_at) == 1:
            tags = cells[tags_at[0]]
        else:
            tags = " ".join(cells[at] for at in tags_at if cells[at])
        yield number, form, Entry(lemma, *_parse_tags(tags))


def _columns_and_rows(path: Path, encoding: str) -> tuple[Columns, Iterator[tuple[int, list[str]]]]:
    """Find the delimiter and the header, and return the rows below any title and header."""
    lines = (
        (number, line)
        for number, line in read_lines(path, encoding=encoding, option="--table-encoding")
        if not (line.isspace() or line.startswith(("# ", "sep=")))  # the last is Excel's own
    )
    sample = list(islice(lines, _SAMPLED_ROWS))
    headers = (
        (columns, delimiter, at + 1)
        for at, (_, line) in enumerate(sample[: MAX_TITLE_ROWS + 1])
        for delimiter in DELIMITERS
        if (columns := header_columns(split_cells(line, delimiter)))
    )
    if header := next(headers, None):
        columns, delimiter, n_above = header
    else:
        columns, delimiter, n_above = _HEADERLESS, _delimiter([line for _, line in sample]), 0
        if sample and _is_partial_header(split_cells(sample[0][1], delimiter)):
            problem = "a header must name a `form` and a `lemma` column; add one, or mend this one"
            raise line_error(path, sample[0][0], problem)
    below = chain(sample[n_above:], lines)
    if delimiter == "\t":
        return columns, ((number, split_cells(line)) for number, line in below)
    rows = csv_rows(path, ((number, line.rstrip() + "\n") for number, line in below), delimiter)
    return columns, ((number, list(map(str.strip, cells))) for number, cells in rows)


def _is_partial_header(cells: Sequence[str]) -> bool:
    """Tell `lemma,inflection` and `form,tags` from entries such as `words,word`."""
    first, second, *_ = (cell.lower() for cell in [*cells, ""])
    are_alike = first[:2] == second[:2] or second in first
    return not are_alike and (column_kind(first) in ("form", "lemma") or second == "lemma")


def _delimiter(lines: list[str]) -> str:
    """Return the one that makes entries of most lines, and leaves the fewest others in words."""

    def merit(delimiter: str) -> tuple[int, int]:
        rows = [cells for line in lines if any((cells := split_cells(line, delimiter))[1:])]
        return len(rows), -sum(
            word.count(d) for row in rows for word in row[:2] for d in DELIMITERS
        )

    return "\t" if any("\t" in line.strip() for line in lines) else max(DELIMITERS, key=merit)
