"""A user's table of form, lemma and optional tags."""

import re
import sys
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


class Table:
    def __init__(self, path: Path) -> None:
        self.by_form: dict[str, list[Entry]] = {}
        for number, line in read_lines(path):
            fields = [field.strip() for field in normalize(line).rstrip().split("\t")]
            is_header = not self.by_form and re.match(r"form\tlemma\b", line, re.IGNORECASE)
            if not any(fields) or line.startswith("# ") or is_header:
                continue
            if not (2 <= len(fields) <= 3 and all(fields[:2])):
                raise line_error(path, number, "expected form, lemma and optional tags, with tabs")
            tags = sys.intern("".join(fields[2:]))
            entry = Entry(fields[1], tags, _parse_parts(tags))
            self.by_form.setdefault(fields[0], []).append(entry)
        for entries in self.by_form.values():
            entries.sort(key=lambda entry: -len(entry.parts))

    def entries(self, form: str) -> list[Entry]:
        """Those of the exact spelling, else of one with fewer capitals; most specific first."""
        for spelling in (form, form[0] + form[1:].lower(), form.lower()):
            if found := self.by_form.get(spelling):
                return found
        return []
