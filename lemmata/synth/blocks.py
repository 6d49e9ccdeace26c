"""Reads raw files as `analyze` does, in blocks of sentences that depend on nothing but the text."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lemmata.errors import InputError
from lemmata.formats.documents import DocumentReader, input_files, text_of
from lemmata.pipeline.segmenting import segment_document
from lemmata.runtime.windows import batches
from lemmata.text.segmenter import Segment, Segmenter


class RawFile(NamedTuple):
    """What a job records of one input file."""

    path: Path
    characters: int
    sha256: str  # of its text, however that is compressed
    encoding: str


def survey(paths: Sequence[Path], out: Path, reader: DocumentReader) -> list[RawFile]:
    """Read every input once, so that a bad one stops the job before it begins."""
    surveyed = []
    for path in input_files(paths, out):
        if not path.is_file():
            raise InputError(f"{path} is not a file; synth reads each of its inputs twice")
        digest, characters = hashlib.sha256(), 0
        for number, document in enumerate(reader.files([path])):
            digest.update(b"\0" if number else b"")
            for text in map(text_of, document.pieces):
                digest.update(text.encode())
                characters += len(text)
        surveyed.append(RawFile(path, characters, digest.hexdigest(), reader.encoding))
    return surveyed


def blocks(
    files: Sequence[Path], reader: DocumentReader, size: int, segmenter: Segmenter
) -> Iterator[list[Segment]]:
    """Yield the files' sentences in lists of about `size` characters."""
    return batches(_sentences(files, reader, segmenter), lambda found: len(found.text) + 1, size)


def _sentences(
    files: Sequence[Path], reader: DocumentReader, segmenter: Segmenter
) -> Iterator[Segment]:
    for document in reader.files(files):
        for segment, original, *_ in segment_document(document, segmenter):
            if original:  # its text as it was written, with its contractions, is the raw text
                yield from segmenter.sentences(original.text(), whole=True)
            elif segment.forms:
                yield segment
