"""Cuts raw files into blocks of whole sentences. The cuts depend on nothing but the text."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lemmata.errors import InputError
from lemmata.formats.files import files_under, read_lines
from lemmata.text.segmenter import Segment, Segmenter

_PART_CHARS = 1 << 14


class RawFile(NamedTuple):
    path: Path
    characters: int
    sha256: str  # of its text, however that is compressed
    encoding: str


def survey(paths: Sequence[Path], out: Path, encoding: str) -> list[RawFile]:
    """Reads every input once, so that a bad one stops the job before it begins."""
    surveyed = []
    for path in (file for given in paths for file in files_under(given)):
        if path.resolve().is_relative_to(out.resolve()):
            continue
        if not path.is_file():
            raise InputError(f"{path} is not a file; synth reads each of its inputs twice")
        digest, characters = hashlib.sha256(), 0
        for _, part in read_lines(path, _PART_CHARS, encoding):
            digest.update(part.encode())
            characters += len(part)
        surveyed.append(RawFile(path, characters, digest.hexdigest(), encoding))
    if not surveyed:
        raise InputError(f"no input files in {', '.join(map(str, paths))} that lie outside {out}")
    return surveyed


def blocks(
    files: Sequence[RawFile], layout: str, size: int, segmenter: Segmenter
) -> Iterator[list[str]]:
    """Blocks of about `size` characters; each is a list of texts that share no sentence."""
    block: list[str] = []
    filled = 0
    for file in files:
        for text in _texts(file, layout, min(size, _PART_CHARS), segmenter):
            block.append(text)
            filled += len(text)
            if filled >= size:
                yield block
                block, filled = [], 0
    if block:
        yield block


def _texts(file: RawFile, layout: str, size: int, segmenter: Segmenter) -> Iterator[str]:
    held: list[str] = []
    filled = 0
    for _, part in read_lines(file.path, size, file.encoding):
        held.append(part)
        filled += len(part)
        at_break = part.endswith(("\n", "\r")) and (layout != "text" or _ends_paragraph(held))
        if at_break and filled >= size:
            yield "".join(held)
            held, filled = [], 0
        elif filled >= max(8 * size, _PART_CHARS):
            text = "".join(held)
            cut = _last_sentence_start(text, segmenter)
            yield text[:cut]
            held, filled = [text[cut:]], len(text) - cut
    if filled:
        yield "".join(held)


def _ends_paragraph(held: list[str]) -> bool:
    return len(held) > 1 and held[-2].endswith(("\n", "\r")) and not held[-1].strip()


def _last_sentence_start(text: str, segmenter: Segmenter) -> int:
    """For text with no break in sight. Where it has no sentence end either, a space will do."""
    tail = len(text) - _PART_CHARS // 4
    segments = segmenter.sentences(text[tail:], tail)
    if len(segments) > 2:
        return segments[-2].start
    return text.rfind(" ", tail) + 1 or len(text)


def sentences_of(text: str, layout: str, segmenter: Segmenter) -> Iterator[Segment]:
    if layout == "text":
        yield from segmenter.sentences(text)
    else:
        for line in io.StringIO(text, newline=""):
            yield from segmenter.sentences(line, whole=layout == "lines")
