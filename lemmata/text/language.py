"""The rules of one language. A model folder holds its own; training starts from `languages/`."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Self

import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    model_validator,
)

from lemmata.errors import InputError

RULES_FILE = "text/rules.json"


def spelling(token: str) -> str:
    """Return a token as the rules list it: in lower case, with plain apostrophes and hyphens."""
    return plain_marks(token.lower())


def plain_marks(token: str) -> str:
    """Return a token with the ASCII apostrophe and hyphen in place of their look-alikes."""
    if not token.isascii():
        token = token.replace("’", "'").replace("´", "'").replace("‑", "-").replace("‐", "-")
    return token.replace("`", "'")


def _listed(words: object) -> object:
    return spelling(words).split() if isinstance(words, str) else words


def _checked_pattern(pattern: str) -> str:
    try:
        if regex.compile(pattern).fullmatch(""):
            raise ValueError(f"'{pattern}' matches the empty string")
    except regex.error as error:
        raise ValueError(f"'{pattern}' is no regular expression: {error}") from None
    return pattern


# Words are written as one string with spaces between them, or as a list.
_Word = Annotated[str, AfterValidator(spelling)]
WordSet = Annotated[
    frozenset[_Word], BeforeValidator(_listed), PlainSerializer(lambda s: " ".join(sorted(s)))
]
Words = Annotated[tuple[_Word, ...], BeforeValidator(_listed), Field(min_length=2)]
TagParts = Annotated[tuple[str, ...], BeforeValidator(lambda s: s.split() if type(s) is str else s)]
Pattern = Annotated[str, AfterValidator(_checked_pattern)]


class Split(BaseModel):
    """A rule that rewrites a token as its words, of which the first may be split again."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    pattern: Pattern  # matches the whole token
    words: str  # with spaces between them, and `\1` for the pattern's first group
    ask_dictionary: bool = False  # the token must be no word, and the first of its words one

    @model_validator(mode="after")
    def _check_words(self) -> Self:
        n_groups = regex.compile(self.pattern).groups
        if not self.words.strip() or re.search(rf"\\(?![0-{min(n_groups, 9)}](?!\d))", self.words):
            raise ValueError(f"words must be text and groups of the pattern, not '{self.words}'")
        return self


class Rules(BaseModel):
    """What the segmenter knows of a language. docs/text.md explains the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    names: WordSet = frozenset()  # what the language is called, besides its shortest code

    tokens: tuple[Pattern, ...] = ()  # whole tokens, which nothing learnt changes
    word_joiners: tuple[Pattern, ...] = ()  # continue a word, and letters may follow
    word_endings: tuple[Pattern, ...] = ()  # end a word
    particles: tuple[Pattern, ...] = ()  # are cut off a word
    domains: WordSet = frozenset()  # end an address or a file's name, even if they are words
    fixed_marks: WordSet = frozenset()  # at these, the corpus does not overrule the patterns

    abbreviations: WordSet = frozenset()  # keep their period
    final_abbreviations: WordSet = frozenset()  # and often end a sentence too, as `etc.` does
    titles: WordSet = frozenset()  # or never do, since a name follows
    number_abbreviations: WordSet = frozenset()  # are ordinary words, unless a number follows
    abbreviation_patterns: tuple[Pattern, ...] = ()  # hold for strings that are no words
    dropped_endings: WordSet = frozenset()  # make a word of an abbreviation: techn. + isch
    abbreviation_period: bool = True  # an unlisted abbreviation keeps its period too
    initials: WordSet = frozenset()  # of more than one letter
    final_letters: WordSet = frozenset()  # the pairs of letters that whole words end in

    ordinal_period: bool = False
    before_ordinal: WordSet = frozenset()
    after_ordinal: WordSet = frozenset()

    conjunctions: WordSet = frozenset()  # follow a hyphen that stands for a part left out
    hyphenated_compounds: bool = False  # two words keep their hyphen at a line's end

    openers: WordSet = frozenset()  # have a capital only at the start of a sentence
    weak_marks: str = ""  # end a sentence only where the corpus shows it
    colon_ends: bool = False  # an opener after a weak mark starts a sentence
    capitalised_asides: bool = False  # a narrator's aside may begin with a name

    contractions: dict[_Word, Words] = {}
    # Contractions that may also be one word, each with parts of the tag that it then has.
    ambiguous: dict[_Word, TagParts] = {}
    splits: tuple[Split, ...] = ()

    def extended(self, additions: Mapping[str, Any]) -> "Rules":
        """Return these rules with more entries in their lists and tables, and other switches."""
        added = Rules.model_validate(additions)
        changes = {}
        for name in added.model_fields_set:
            old, new = getattr(self, name), getattr(added, name)
            if isinstance(new, frozenset | dict):
                new = old | new
            changes[name] = new + old if isinstance(new, tuple) else new
        return self.model_copy(update=changes)

    def to_bytes(self) -> bytes:
        """Return the content of `RULES_FILE`."""
        return self.model_dump_json(exclude_defaults=True).encode()


@cache
def _built_in() -> dict[str, dict[str, Any]]:
    return {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8"))
        for file in files("lemmata.text").joinpath("languages").iterdir()
    }


def language_code(name: str) -> str:
    """Return `de` for `deu` or `German`. Other codes, such as `pt-BR`, stay as they are."""
    primary = re.split("[-_]", name)[0]
    for code, table in _built_in().items():
        if primary.lower() in table.get("names", "").split():
            return code + name.removeprefix(primary)
    if not re.fullmatch("[A-Za-z]{2,3}", primary):
        raise InputError(f"language must be an ISO 639 code such as de, fr or grc, not '{name}'")
    return name


def load_language(code: str) -> Rules:
    """Return the built-in rules of a language. `pt-BR` and `pt_bosque` get those of `pt`."""
    own = _built_in().get(re.split("[-_]", code)[0].lower(), {})
    return Rules.model_validate(_built_in()["shared"]).extended(own)
