"""The bodies of requests and of answers other than `Document`."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_ALTERNATIVES = 20


class AnalyzeRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", strict=True, json_schema_extra={"examples": [{"text": "Hangot hallott."}]}
    )

    text: str | None = Field(None, description="Raw text. Give this or `tokens`.")
    tokens: (
        Annotated[
            list[Annotated[list[Annotated[str, Field(min_length=1)]], Field(fail_fast=True)]],
            Field(fail_fast=True),
        ]
        | None
    ) = Field(None, description="Sentences, each a list of words.")
    layout: Literal["text", "lines"] = Field(
        "text", alias="from", description="With `lines`, each line of `text` is one sentence."
    )
    model: str | None = Field(None, description="A loaded model; by default the first.")
    engine: str | None = Field(None, description="By default the best that the model holds.")
    alternatives: int = Field(0, ge=0, le=MAX_ALTERNATIVES, description="Analyses to list a word.")

    @model_validator(mode="after")
    def _check_one_input(self) -> Self:
        if (self.text is None) == (self.tokens is None):
            raise ValueError("give exactly one of the fields 'text' and 'tokens'")
        return self


class Problem(BaseModel):
    loc: list[str | int]
    msg: str


class Refusal(BaseModel):
    detail: list[Problem]


class Health(BaseModel):
    status: str
    models: list[str]
