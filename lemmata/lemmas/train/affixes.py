"""Reads a Hunspell dictionary: its `.aff` file of affix rules, and its `.dic` file of words.

hunspell(5) describes both. Rules for compounds and for suggestions are left out.
"""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lemmata.errors import InputError
from lemmata.formats.files import line_error
from lemmata.formats.normalization import normalize

_SPECIAL_FLAGS = {
    "NEEDAFFIX": "bound",
    "PSEUDOROOT": "bound",
    "ONLYROOT": "bound",
    "FORBIDDENWORD": "unused",
    "ONLYINCOMPOUND": "unused",
}
_WORD_LINE = re.compile(rb"((?:\\/|[^/\t])+?)(?:/(\S*))?(?:(?:\t| +(?=\w\w:))\s*(.*))?")
_CONDITION_PLACE = re.compile(r"\[(\^?)([^\]]*)\]|(.)")
_CODECS = {"microsoft-cp1251": "cp1251", "tis620-2533": "tis-620"}


class Affix(NamedTuple):
    """One rule: where `condition` holds, `strip` gives way to `add`."""

    strip: str
    add: str
    condition: tuple[str, ...]  # a regular expression for each letter
    flags: frozenset[str]  # of the affixes that may follow
    fields: str  # morphological ones, such as `is:ACC`


class Word(NamedTuple):
    """One line of the `.dic` file."""

    spelling: str
    flags: frozenset[str]
    fields: str


class Hunspell:
    """The rules are read at once, and the words by `words`.

    Both files are parsed as bytes, since a flag may be a byte that is no character in the
    encoding that the `.aff` file names.
    """

    def __init__(self, dic: Path) -> None:
        self.prefixes: defaultdict[str, list[Affix]] = defaultdict(list)
        self.suffixes: defaultdict[str, list[Affix]] = defaultdict(list)
        self.special: dict[str, set[str]] = {"bound": set(), "unused": set()}
        self._dic, aff = dic, dic.with_suffix(".aff")
        self._encoding, self._flag_type, self._ignored = "iso8859-1", b"", ""
        self._aliases: dict[bytes, list[bytes]] = {}  # AF has flags, and AM has fields
        n_expected: dict[tuple[bytes, bytes], int] = {}
        for number, line in _lines(aff):
            try:
                self._read_option(line.split(), n_expected)
            except (LookupError, ValueError) as error:
                raise line_error(
                    aff, number, f"not a line of a Hunspell .aff file ({error})"
                ) from None

    def words(self) -> Iterator[Word]:
        """Yield the words of the `.dic` file."""
        for number, line in _lines(self._dic):
            if number == 1 and line.split()[0].isdigit():  # how many follow
                continue
            try:
                if found := _WORD_LINE.fullmatch(line):
                    spelling = self._text(found[1].replace(b"\\/", b"/"))
                    fields = self._fields((found[3] or b"").split())
                    yield Word(spelling, self._aliased_flags(found[2] or b""), fields)
            except (LookupError, ValueError) as error:
                problem = f"not a line of a Hunspell .dic file ({error})"
                raise line_error(self._dic, number, problem) from None

    def _read_option(self, cells: list[bytes], n_expected: dict[tuple[bytes, bytes], int]) -> None:
        name, *values = cells
        if name == b"SET":
            encoding = values[0].decode().lower()
            self._encoding = codecs.lookup(_CODECS.get(encoding, encoding)).name
        elif name == b"FLAG":
            self._flag_type = values[0]
        elif name == b"IGNORE":
            self._ignored = self._text(values[0])
        elif name in (b"AF", b"AM"):  # the first of each has their number, and is alias 0
            self._aliases.setdefault(name, []).append(
                b" ".join(values[: 1 if name == b"AF" else None])
            )
        elif kind := _SPECIAL_FLAGS.get(name.decode("latin-1")):
            self.special[kind] |= self._flags(values[0])
        elif name in (b"PFX", b"SFX"):
            if not n_expected.get(key := (name, values[0])):
                n_expected[key] = int(values[2])
                return
            n_expected[key] -= 1
            flag, strip, added, condition, *fields = values + [b"."] * (len(values) == 3)
            add, _, flags = added.partition(b"/")
            places = tuple(map(_place, _CONDITION_PLACE.finditer(self._text(condition, raw=True))))
            letters = ("" if part == b"0" else self._text(part) for part in (strip, add))
            affix = Affix(
                next(letters),
                next(letters),
                places,
                self._aliased_flags(flags),
                self._fields(fields),
            )
            [own] = self._flags(flag) if self._flag_type else [flag[:1].decode("latin-1")]
            (self.prefixes if name == b"PFX" else self.suffixes)[own].append(affix)

    def _text(self, data: bytes, raw: bool = False) -> str:
        text = normalize(data.decode(self._encoding))
        return text if raw else text.translate(dict.fromkeys(map(ord, self._ignored)))

    def _flags(self, data: bytes) -> frozenset[str]:
        text = data.decode("utf-8" if self._flag_type == b"UTF-8" else "latin-1")
        if self._flag_type == b"long":
            return frozenset(text[at : at + 2] for at in range(0, len(text), 2))
        return frozenset(filter(None, text.split(",")) if self._flag_type == b"num" else text)

    def _aliased_flags(self, data: bytes) -> frozenset[str]:
        is_alias = b"AF" in self._aliases and data.isdigit()
        return self._flags(self._aliases[b"AF"][int(data)] if is_alias else data)

    def _fields(self, cells: list[bytes]) -> str:
        data = b" ".join(cells).partition(b"#")[0].strip()
        is_alias = b"AM" in self._aliases and data.isdigit()
        return self._text(self._aliases[b"AM"][int(data)] if is_alias else data, raw=True)


def _place(found: re.Match[str]) -> str:
    negated, letters, letter = found.groups()
    if letters:
        return f"[{negated}{re.escape(letters)}]"
    return re.escape(letter) if letter not in (".", None) else "."


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    for number, line in enumerate(data.splitlines(), 1):
        if line.strip() and not line.startswith((b"#", b"\t")):
            yield number, line.strip()
