"""The bodies of requests and of answers other than `Document`."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, Literal, Self

from fastapi import HTTPException
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ValidationError,
    model_validator,
)
from pydantic_core import CoreSchema, InitErrorDetails, PydanticCustomError

from lemmata.document import Document
from lemmata.formats.normalization import normalize

MAX_PROBLEMS = 10  # that a refusal lists
MAX_ALTERNATIVES = 20
MAX_LEXICON_ENTRIES = 10_000
_MAX_ENTRY_CHARS = 200
_MAX_ENTRIES_PER_FORM = 100

_Text = Annotated[str, Field(min_length=1, max_length=_MAX_ENTRY_CHARS, pattern=r"^[^\t\r\n]+$")]


class _Closed(BaseModel):
    """A model that refuses unknown names, and says which ones it knows.

    `extra="forbid"` makes an error for each, which held the GIL for 0.3 s with a body of 2 MB.
    """

    model_config = ConfigDict(extra="allow")

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        described = handler(schema)
        handler.resolve_ref_schema(described)["additionalProperties"] = False
        return described

    @model_validator(mode="after")
    def _refuse_unknown_names(self) -> Self:
        if not self.model_extra:
            return self
        known = ", ".join(field.alias or name for name, field in type(self).model_fields.items())
        error = PydanticCustomError(
            "extra_forbidden", "unknown name: use {known}", {"known": known}
        )
        names = islice(self.model_extra, MAX_PROBLEMS)
        problems = [InitErrorDetails(type=error, loc=(name,), input=None) for name in names]
        raise ValidationError.from_exception_data(type(self).__name__, problems)


class LexiconEntry(_Closed):
    """A lemma that a form gets, whatever the model says."""

    model_config = ConfigDict(strict=True)

    form: _Text
    lemma: _Text
    tags: str = Field(
        "",
        max_length=_MAX_ENTRY_CHARS,
        description="The lemma holds only for tags with these parts.",
    )


class Options(_Closed):
    """The options of a request, which may stand in a JSON body or in the query."""

    model: str | None = Field(
        None, description="One of `/models`, or `auto`, the default: each text gets its language's."
    )
    engine: str | None = Field(None, description="By default the best that the model holds.")
    alternatives: int = Field(0, ge=0, le=MAX_ALTERNATIVES, description="Analyses to list a word.")
    layout: Literal["text", "lines", "tokens", "conllu", "xml", "vrt"] = Field(
        "text",
        alias="from",
        description="`lines`: a sentence a line; `tokens`: the same, with spaces between words; "
        "`conllu`: a corpus; `xml`: marked-up text; `vrt`: a token or a tag a line.",
    )
    to: Literal["json", "conllu", "jsonl", "csv", "vrt", "vertical", "terms"] | None = Field(
        None, description="By default JSON, or CoNLL-U if `Accept` asks for it."
    )
    parts: bool = Field(False, description="With `to=terms`, a compound's parts follow it.")


class _Request(Options):
    model_config = ConfigDict(strict=True)

    lexicon: list[LexiconEntry] = Field(
        [], max_length=MAX_LEXICON_ENTRIES, fail_fast=True, description="Lemmas that always win."
    )

    @property
    def output(self) -> str:
        """The answer's format."""
        return self.to or "json"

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
    ids: Annotated[list[str | int], Field(fail_fast=True)] | None = Field(
        None, description="A name for each text, which its document carries."
    )

    @model_validator(mode="after")
    def _check_ids(self) -> Self:
        if self.ids is not None and len(self.ids) != len(self.texts):
            raise ValueError(f"'ids' has {len(self.ids)} items and 'texts' has {len(self.texts)}")
        return self


AnyRequest = AnalyzeRequest | BatchRequest


@dataclass
class BatchDocument(Document):
    """A document of a batch, which has an `id` if the request had `ids`."""

    id: str | int | None = None


class BatchAnswer(BaseModel):
    """The documents of a batch, in the order of its texts."""

    documents: list[BatchDocument]


class Problem(BaseModel):
    """One fault of a request: `loc` is the path to the field, and `msg` says what is wrong."""

    loc: list[str | int]
    msg: str


class Refusal(BaseModel):
    """The body of an error answer."""

    detail: list[Problem]


def refusal(status: int, message: str, *place: str, **headers: str) -> HTTPException:
    """Return the exception that answers with a `Refusal`. `retry_after` stands for Retry-After."""
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return HTTPException(status, [{"loc": place, "msg": message}], named)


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
