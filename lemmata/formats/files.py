"""Opens text files, plain or compressed, and names the file and line of what is wrong in them."""

import codecs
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
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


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


def read_lines(
    path: Path, max_chars: int = -1, encoding: str = "utf-8", option: str = "--encoding"
) -> Iterator[tuple[int, str]]:
    """Numbered lines with their own line ends; one longer than `max_chars` comes in parts."""
    options = " or ".join(dict.fromkeys(["--encoding", option]))
    not_text = f"not {encoding.upper()} text; save it as UTF-8, or name its encoding with {options}"
    opener = _OPENERS.get(path.suffix.lower(), open)
    source = sys.stdin.fileno() if path == STDIN else path
    number = 1
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        with opener(source, "rt", encoding=codec, errors="surrogateescape", newline="") as file:
            while line := file.readline(max_chars):
                if _NOT_TEXT.search(line):
                    raise line_error(path, number, not_text)
                yield number, line
                number += line.endswith(("\n", "\r"))
    except UnicodeError:
        raise line_error(path, number, not_text) from None
    except LookupError:
        raise InputError(f"{options}: there is no text encoding '{encoding}'") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}") from error
