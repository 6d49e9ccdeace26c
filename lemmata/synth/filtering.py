"""Lets each sentence through once, and evaluation sentences never."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import regex

from lemmata.errors import InputError
from lemmata.formats.documents import DocumentReader
from lemmata.formats.files import files_under, format_suffix, read_lines
from lemmata.formats.normalization import normalize
from lemmata.formats.reader import CORPUS_SUFFIXES, read_file
from lemmata.pipeline.segmenting import segment_document
from lemmata.text.segmenter import Segmenter

_NOT_LETTERS = regex.compile(r"[^\p{L}\p{N}]+")


class Keys(NamedTuple):
    """The hashes by which a sentence is recognised."""

    exact: bytes  # the same for sentences that differ only in spacing
    loose: bytes  # ...or in case and punctuation, which corpora rewrite


def keys(text: str) -> Keys:
    """Return the keys of a sentence's text."""
    text = normalize(text)
    spellings = ("".join(text.split()), _NOT_LETTERS.sub("", text).casefold())
    return Keys(*(hashlib.blake2b(s.encode(), digest_size=16).digest() for s in spellings))


def excluded_keys(
    paths: Sequence[Path], segmenter: Segmenter, reader: DocumentReader
) -> frozenset[bytes]:
    """Return the keys of each sentence as it is given, and of those that the segmenter finds."""
    return frozenset(
        keys(text).loose
        for path in paths
        for file in files_under(path)
        for given in _texts(file, segmenter, reader)
        for text in (given, *(segment.text for segment in segmenter.sentences(given)))
    )


def _texts(path: Path, segmenter: Segmenter, reader: DocumentReader) -> Iterator[str]:
    """Yield a file's sentences by each way to read it, since leaving out too much does no harm."""
    lines = list(read_lines(path, encoding=reader.encoding))  # once only: it may be a pipe
    errors = []
    try:
        yield from (sentence.text() for sentence in read_file(path, lines))
    except InputError as error:
        errors.append(error)
    try:
        for document in replace(reader, layout="text").lines(path, iter(lines)):
            for segment, original, *_ in segment_document(document, segmenter):
                yield original.text() if original else segment.text
    except InputError as error:
        if errors:
            raise (errors[0] if format_suffix(path) in CORPUS_SUFFIXES else error) from None
    if format_suffix(path) not in CORPUS_SUFFIXES:
        yield from (line for _, line in lines)


class SentenceFilter:
    """Drops duplicates and excluded sentences, and counts them."""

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
        """Tell whether a sentence is new and not excluded, and remember it."""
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
        """Count the sentences that were let through."""
        return self.counts["found"] - self.counts["excluded"] - self.counts["duplicates"]

    def close(self) -> None:
        """Delete the temporary file."""
        self._seen.close()
