"""A user's table of form, lemma and optional tags."""

import csv
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lemmata.corpus.files import line_error, read_lines
from lemmata.corpus.gold import normalize
from lemmata.corpus.tags import brackets, split_brackets
from lemmata.document import ABSENT, Tag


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


@lru_cache(maxsize=16384)
def _parse_parts(tags: str) -> frozenset[str]:
    """`NOUN Case=Acc|Number=Sing`, `[/N][Acc]`, or a mix."""
    parts: list[str] = []
    for chunk in tags.split():
        parts += [bracket[1:-1] for bracket in split_brackets(chunk)] or chunk.split("|")
    return frozenset(parts) - {ABSENT}


def _rows(path: Path) -> Iterator[list[str]]:
    order = [0, 1, 2]
    for number, line in read_lines(path):
        fields = [_unquoted(field.strip()) for field in normalize(line).rstrip().split("\t")]
        if not any(fields) or line.startswith("# "):
            continue
        fields += [""] * (3 - len(fields))
        names = [field.lower() for field in fields]
        is_header = len(names) == 3 and {"form", "lemma"} <= set(names)
        if is_header:  # it may put the columns in any order
            order = sorted(range(3), key=lambda at: (names[at] != "form", names[at] != "lemma"))
        elif len(fields) > 3 or not (fields[order[0]] and fields[order[1]]):
            raise line_error(path, number, "expected form, lemma and optional tags, with tabs")
        else:
            yield [fields[at] for at in order]


def _unquoted(field: str) -> str:
    """Spreadsheets quote fields. A lone quotation mark is a form like any other."""
    return (
        next(csv.reader([field]))[0] if len(field) > 2 and field[0] == field[-1] == '"' else field
    )


class Table:
    def __init__(self, path: Path) -> None:
        self.by_form: dict[str, list[Entry]] = {}
        for form, lemma, tags in _rows(path):
            entry = Entry(lemma, sys.intern(tags), _parse_parts(tags))
            self.by_form.setdefault(form, []).append(entry)
        for entries in self.by_form.values():
            entries.sort(key=lambda entry: -len(entry.parts))
        self._mixed_case = {  # IPHONE finds iPhone
            form.upper(): entries
            for form, entries in self.by_form.items()
            if form[1:] != form[1:].lower()
        }

    def entries(self, form: str) -> list[Entry]:
        """Those of the exact spelling, else of one with fewer capitals; most specific first."""
        for spelling in (form, form[0] + form[1:].lower(), form.lower()):
            if found := self.by_form.get(spelling):
                return found
        return self._mixed_case.get(form, [])
