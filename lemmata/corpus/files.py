"""Opens text files, plain or compressed, and names the file and line of what is wrong in them."""

import gzip
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from lemmata.errors import InputError

STDIN = Path("-")
_OPENERS: dict[str, Callable[..., IO[str] | Any]] = {".gz": gzip.open, ".xz": lzma.open}
# Undecodable bytes arrive as surrogates. NULs are the mark of UTF-16 and of binary files.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def line_error(path: Path, number: int, problem: str) -> InputError:
    return InputError(f"{'standard input' if path == STDIN else path}, line {number}: {problem}")


def format_suffix(path: Path) -> str:
    """`.conllu` for both `a.conllu` and `a.conllu.xz`."""
    plain = path.with_suffix("") if path.suffix.lower() in _OPENERS else path
    return plain.suffix.lower()


def files_under(path: Path) -> list[Path]:
    """A file itself, or all but the hidden files of a folder, in a fixed order."""
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.rglob("*")
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )


def read_lines(path: Path, max_chars: int = -1) -> Iterator[tuple[int, str]]:
    """Numbered lines with their own line ends; one longer than `max_chars` comes in parts."""
    opener = _OPENERS.get(path.suffix.lower(), open)
    source = sys.stdin.fileno() if path == STDIN else path
    number = 1
    try:
        with opener(
            source, "rt", encoding="utf-8-sig", errors="surrogateescape", newline=""
        ) as file:
            while line := file.readline(max_chars):
                if _NOT_TEXT.search(line):
                    raise line_error(path, number, "not UTF-8 text; save the file as UTF-8")
                yield number, line
                number += line.endswith(("\n", "\r"))
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}") from error
