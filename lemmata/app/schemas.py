"""The bodies of requests and of answers other than `Document`."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from lemmata.document import Document
from lemmata.formats.normalization import normalize

MAX_ALTERNATIVES = 20
MAX_LEXICON_ENTRIES = 10_000
_MAX_ENTRY_CHARS = 200
_MAX_ENTRIES_PER_FORM = 100

_Text = Annotated[str, Field(min_length=1, max_length=_MAX_ENTRY_CHARS, pattern=r"^[^\t\r\n]+$")]


class LexiconEntry(BaseModel):
    """A lemma that a form gets, whatever the model says."""

    model_config = ConfigDict(extra="forbid", strict=True)

    form: _Text
    lemma: _Text
    tags: str = Field(
        "",
        max_length=_MAX_ENTRY_CHARS,
        description="The lemma holds only for tags with these parts.",
    )


class Options(BaseModel):
    """The options of a request, which may stand in a JSON body or in the query."""

    model: str | None = Field(None, description="A loaded model; by default the first.")
    engine: str | None = Field(None, description="By default the best that the model holds.")
    alternatives: int = Field(0, ge=0, le=MAX_ALTERNATIVES, description="Analyses to list a word.")
    layout: Literal["text", "lines", "conllu"] = Field(
        "text",
        alias="from",
        description="With `lines`, each line is one sentence; with `conllu`, the text is a corpus.",
    )
    to: Literal["json", "conllu"] | None = Field(None, description="By default as `Accept` says.")


class _Request(Options):
    model_config = ConfigDict(extra="forbid", strict=True)

    lexicon: list[LexiconEntry] = Field(
        [], max_length=MAX_LEXICON_ENTRIES, fail_fast=True, description="Lemmas that always win."
    )

    @model_validator(mode="after")
    def _check_lexicon(self) -> Self:
        """Limit the entries for one form, since each word is compared with all of its form's."""
        forms = Counter(normalize(entry.form) for entry in self.lexicon)
        if max(forms.values(), default=0) > _MAX_ENTRIES_PER_FORM:
            raise ValueError(
                f"'lexicon' has more than {_MAX_ENTRIES_PER_FORM} entries for one form"
            )
        return self


class AnalyzeRequest(_Request):
    """One document to analyze, as raw text or as tokens."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"text": "Hangot hallott."},
                {"tokens": [["Hangot", "hallott", "."]], "alternatives": 3},
                {"text": "Drónokat látott.", "lexicon": [{"form": "drónokat", "lemma": "drón"}]},
            ]
        }
    )

    text: str | None = Field(None, description="Raw text. Give this or `tokens`.")
    tokens: (
        Annotated[
            list[Annotated[list[Annotated[str, Field(min_length=1)]], Field(fail_fast=True)]],
            Field(fail_fast=True),
        ]
        | None
    ) = Field(None, description="Sentences, each a list of words.")

    @model_validator(mode="after")
    def _check_one_input(self) -> Self:
        if (self.text is None) == (self.tokens is None):
            raise ValueError("give exactly one of the fields 'text' and 'tokens'")
        return self


class BatchRequest(_Request):
    """Many texts to analyze with the same options."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": ["Esik.", "Süt a nap."]}]})

    texts: list[str] = Field(fail_fast=True, description="Each gives a document, in this order.")


class BatchAnswer(BaseModel):
    """The documents of a batch, in the order of its texts."""

    documents: list[Document]


class Problem(BaseModel):
    """One fault of a request: `loc` is the path to the field, and `msg` says what is wrong."""

    loc: list[str | int]
    msg: str


class Refusal(BaseModel):
    """The body of an error answer."""

    detail: list[Problem]


class Health(BaseModel):
    """Whether the server is ready, and which models it offers."""

    status: Literal["ok", "loading"]
    models: list[str]


class ModelInfo(BaseModel):
    """A model that the server offers."""

    name: str
    language: str
    engines: list[str] = Field(description="The default first.")
    licence: str | None
    credits: list[str]


class Models(BaseModel):
    """All the models that the server offers."""

    models: list[ModelInfo] = Field(description="The default first.")
