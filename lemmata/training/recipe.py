"""A recipe: everything but the data that decides what a model becomes."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lemmata.corpus.files import read_lines
from lemmata.errors import InputError, describe_invalid
from lemmata.nmt.settings import PRESETS, Seq2SeqSettings


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    engine: Literal["seq2seq", "hmm"] = "seq2seq"
    language: str = Field(pattern=r"^\S+$")
    preset: str
    seed: int = Field(1, ge=0, lt=2**31)
    licence: str | None = None
    credits: list[str] = []
    synthetic_weight: float = Field(1.0, gt=0, le=1000)
    seq2seq: Seq2SeqSettings


def read_recipe(path: Path | None, options: dict[str, Any], defaults: dict[str, Any]) -> Recipe:
    """Given `options` win over the file, and the file over `defaults` and the preset."""
    try:
        written = tomllib.loads("".join(line for _, line in read_lines(path))) if path else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    fields = (
        defaults | written | {key: value for key, value in options.items() if value is not None}
    )
    if "language" not in fields:
        raise InputError("give --language, or a recipe that sets it")
    if str(fields["preset"]) not in PRESETS:
        raise InputError(f"preset must be one of {', '.join(PRESETS)}, not '{fields['preset']}'")
    if isinstance(changes := fields.get("seq2seq", {}), dict):
        fields["seq2seq"] = PRESETS[fields["preset"]].model_dump() | changes
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{path or 'recipe'}: {describe_invalid(error)}") from None
