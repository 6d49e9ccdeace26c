"""Spellings that differ only in case, accents or ligatures, brought to one key."""

import unicodedata
from collections.abc import Mapping

_ACCENTS = range(0x300, 0x370)  # of Latin, Greek and Cyrillic; other scripts' marks are letters
_MAX_CHARACTERS = 20_000


class Folding(dict[int, str]):
    """Writes a form as it is typed on a keyboard without accents: in lower case, `á` as `a`.

    `plain_letters` has the letters that a language writes otherwise, such as `ä` as `ae`. Folding
    goes letter by letter, so the key of a word is that of its stem and that of its ending.
    """

    def __init__(self, plain_letters: Mapping[str, str]) -> None:
        super().__init__()
        self.plain_letters = dict(plain_letters)

    def __call__(self, form: str) -> str:
        return form.lower() if form.isascii() else form.translate(self)

    def __missing__(self, code: int) -> str:
        letter = chr(code).lower()
        if (folded := self.plain_letters.get(letter)) is None:
            is_ligature = 0xFB00 <= code <= 0xFB06
            parts = unicodedata.normalize("NFKD" if is_ligature else "NFD", letter)
            folded = "".join(part for part in parts if ord(part) not in _ACCENTS)
            folded = folded.replace("ς", "σ").replace("ı", "i").encode(errors="replace").decode()
            folded = "?" if folded < " " and folded else folded  # controls delimit records
        if len(self) < _MAX_CHARACTERS:
            self[code] = folded
        return folded
