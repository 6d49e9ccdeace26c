"""What the front end knows of one language. The data is in `languages/`."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

from lemmata.errors import InputError

# Both are written as one string with spaces between the words.
WordSet = Annotated[frozenset[str], BeforeValidator(str.split)]
Words = Annotated[tuple[str, ...], BeforeValidator(str.split)]


class Clitics(BaseModel):
    """Pronouns that hyphens join to a verb, or put inside it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    pronouns: WordSet
    fused: dict[str, Words]  # two pronouns written as one
    shortened: dict[str, str]  # a pronoun that has lost a letter to the next
    endings: WordSet  # of the verb, which follow the pronouns in mesoclisis
    stem_ends: dict[str, str]  # how the stem's last letter is written with its ending back on


class Language(BaseModel):
    """The defaults serve any language without a file. Word lists are in lower case."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    names: WordSet = frozenset()  # what the language is called, besides its shortest code

    abbreviations: WordSet = frozenset()  # keep their period
    final_abbreviations: WordSet = frozenset()  # and often end a sentence too, as `etc.` does
    number_abbreviations: WordSet = frozenset()  # are ordinary words, unless a number follows
    initials: WordSet = frozenset()  # of more than one letter
    openers: WordSet = frozenset()  # have a capital only at the start of a sentence
    headlines_run_on: bool = False  # an opener starts a sentence even with no mark before it
    labelled: WordSet = frozenset()  # ...unless it is a letter after one of these: `vitamina A`
    colon_ends: bool = False  # so does an opener after a colon or semicolon
    capitalised_asides: bool = False  # `– Vens? – João sorriu.` is one sentence, not two

    ordinal_period: bool = False
    before_ordinal: WordSet = frozenset()
    after_ordinal: WordSet = frozenset()

    # Regular expressions.
    tokens: tuple[str, ...] = ()  # whole tokens, tried before the shared rules
    word_joiners: tuple[str, ...] = ()  # continue a word, and letters may follow
    word_endings: tuple[str, ...] = ()  # end a word
    particles: tuple[str, ...] = ()  # are cut off a word

    contractions: dict[str, Words] = {}
    # Contractions that may also be one word, each with parts of the tag that it then has.
    ambiguous: dict[str, WordSet] = {}
    clitics: Clitics | None = None


@cache
def _built_in() -> dict[str, Language]:
    return {
        file.name.removesuffix(".toml"): Language.model_validate(
            tomllib.loads(file.read_text("utf-8"))
        )
        for file in files("lemmata.text").joinpath("languages").iterdir()
    }


def language_code(name: str) -> str:
    """Return `de` for `deu` or `German`. Other codes, such as `pt-BR`, stay as they are."""
    primary = re.split("[-_]", name)[0]
    for code, language in _built_in().items():
        if primary.lower() in language.names:
            return code + name.removeprefix(primary)
    if not re.fullmatch("[A-Za-z]{2,3}", primary):
        raise InputError(f"language must be an ISO 639 code such as de, fr or grc, not '{name}'")
    return name


def load_language(code: str) -> Language:
    """Return the built-in rules of a language. `pt-BR` and `pt_bosque` get those of `pt`."""
    primary = re.split("[-_]", code)[0].lower()
    known = (rules for name, rules in _built_in().items() if primary in {name, *rules.names})
    return next(known, Language())
