"""What the tokenizer and the chunker know of one language; the data is in `languages/`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Language:
    """The defaults serve any language without a file. `hu.toml` explains the fields."""

    abbreviations: frozenset[str] = frozenset()
    final_abbreviations: frozenset[str] = frozenset()
    initials: frozenset[str] = frozenset()
    openers: frozenset[str] = frozenset()
    ordinal_period: bool = False
    before_ordinal: frozenset[str] = frozenset()
    after_ordinal: frozenset[str] = frozenset()
    word_joiners: tuple[str, ...] = ()
    particles: tuple[str, ...] = ()


@cache
def load_language(code: str) -> Language:
    """`hu-HU` and `hu_szeged` are `hu`."""
    name = code.lower().replace("_", "-").partition("-")[0] + ".toml"
    for file in files("lemmata.text").joinpath("languages").iterdir():
        if file.name == name:
            data = tomllib.loads(file.read_text("utf-8"))
            lists = {k: frozenset(v.split()) for k, v in data.items() if isinstance(v, str)}
            patterns = {k: tuple(v) for k, v in data.items() if isinstance(v, list)}
            return Language(**{**data, **lists, **patterns})
    return Language()
