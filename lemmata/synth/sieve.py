"""Lets each sentence through once, and evaluation sentences never."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from lemmata.errors import InputError
from lemmata.formats.files import files_under, format_suffix, read_lines
from lemmata.formats.normalization import normalize
from lemmata.formats.reader import CORPUS_SUFFIXES, read_corpus
from lemmata.text.segmenter import Segmenter

_NOT_LETTERS = regex.compile(r"[^\p{L}\p{N}]+")


class Keys(NamedTuple):
    exact: bytes  # the same for sentences that differ only in spacing
    loose: bytes  # ...or in case and punctuation, which corpora rewrite


def keys(text: str) -> Keys:
    text = normalize(text)
    spellings = ("".join(text.split()), _NOT_LETTERS.sub("", text).casefold())
    return Keys(*(hashlib.blake2b(s.encode(), digest_size=16).digest() for s in spellings))


def excluded_keys(paths: Sequence[Path], segmenter: Segmenter, encoding: str) -> frozenset[bytes]:
    """Of each sentence as it is given, and of the sentences that our chunker makes of it."""
    return frozenset(
        keys(text).loose
        for path in paths
        for given in _texts(path, encoding)
        for text in (given, *(segment.text for segment in segmenter.sentences(given)))
    )


def _texts(path: Path, encoding: str) -> Iterator[str]:
    for file in files_under(path):
        try:
            yield from (sentence.text() for sentence in read_corpus([file], encoding))
        except InputError:
            if format_suffix(file) in CORPUS_SUFFIXES:
                raise
        # Under another name it may be either, and leaving out too much does no harm.
        if format_suffix(file) not in CORPUS_SUFFIXES:
            paragraph: list[str] = []
            for _, line in (*read_lines(file, encoding=encoding), (0, "")):
                if line.strip():
                    paragraph.append(line)
                elif paragraph:
                    # Each line may be a sentence, or the lines may be one wrapped text.
                    yield from (*paragraph, "".join(paragraph))
                    paragraph = []


class Sieve:
    def __init__(self, excluded: frozenset[bytes]) -> None:
        self.counts: Counter[str] = Counter(found=0, excluded=0, duplicates=0)
        self._excluded = excluded
        # An unnamed database lives in a temporary file, so memory stays flat.
        self._seen = sqlite3.connect("", isolation_level=None)
        self._seen.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -32768;"
            "CREATE TABLE seen (key BLOB PRIMARY KEY) WITHOUT ROWID; BEGIN;"
        )

    def admits(self, sentence: Keys) -> bool:
        self.counts["found"] += 1
        if sentence.loose in self._excluded:
            self.counts["excluded"] += 1
            return False
        try:
            added = self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", [sentence.exact])
        except sqlite3.OperationalError as error:
            raise OSError(f"cannot write to the temporary folder: {error}") from error
        self.counts["duplicates"] += not added.rowcount
        return bool(added.rowcount)

    @property
    def n_admitted(self) -> int:
        return self.counts["found"] - self.counts["excluded"] - self.counts["duplicates"]

    def close(self) -> None:
        self._seen.close()
