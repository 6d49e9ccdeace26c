"""A recipe: everything but the data that decides what a model becomes."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lemmata.corpus.files import read_lines
from lemmata.crf.settings import PRESETS as CRF_PRESETS
from lemmata.crf.settings import CrfSettings
from lemmata.errors import InputError, describe_invalid
from lemmata.hybrid import HybridSettings
from lemmata.nmt.settings import PRESETS, Seq2SeqSettings
from lemmata.transformer.settings import HEAD, TransformerSettings


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    engine: Literal["hybrid", "crf", "seq2seq", "hmm", "transformer"] = "hybrid"
    language: str = Field(pattern=r"^\S+$")
    preset: str
    seed: int = Field(1, ge=0, lt=2**31)
    licence: str | None = None
    credits: list[str] = []
    synthetic_weight: float = Field(1.0, gt=0, le=1000)
    synthetic_weights: dict[Literal["crf", "seq2seq"], Annotated[float, Field(ge=0, le=1000)]] = {}
    seq2seq: Seq2SeqSettings
    crf: CrfSettings
    hybrid: HybridSettings = HybridSettings()
    transformer: TransformerSettings = TransformerSettings()

    @property
    def engines(self) -> list[str]:
        """Those that the model will hold, best first."""
        return ["hybrid", "crf", "seq2seq"] if self.engine == "hybrid" else [self.engine]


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
    crf = HEAD if fields.get("engine") == "transformer" else CRF_PRESETS[fields["preset"]]
    for table, preset in {"seq2seq": PRESETS[fields["preset"]], "crf": crf}.items():
        if isinstance(changes := fields.get(table, {}), dict):
            fields[table] = preset.model_dump() | changes
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{path or 'recipe'}: {describe_invalid(error)}") from None
