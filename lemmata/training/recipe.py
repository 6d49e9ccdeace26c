"""A recipe: everything but the data that decides what a model becomes."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lemmata.engines import DEFAULT_ENGINE, ENGINES, PRESETS
from lemmata.errors import InputError, describe_invalid, has_extra
from lemmata.formats.files import read_lines
from lemmata.model.folder import ModelFolder

if TYPE_CHECKING:
    _EngineName = str
    _PartName = str
else:
    _EngineName = Literal[tuple(ENGINES)]
    _PartName = Literal[tuple(part for spec in ENGINES.values() for part in spec.parts)]
_Letter = Annotated[str, Field(min_length=1, max_length=1)]
_Model = TypeVar("_Model", bound=BaseModel)
# What only a new model's training reads, beside the fields that a network is run with.
_FIXED = ("language", "preset", "plain_letters", "text")
_FIXED_IN_TABLES = (
    "max_words", "bpe_pieces", "synthetic_epochs", "encoder", "max_layers", "head_epochs",
)  # fmt: skip


class Recipe(BaseModel):
    """Holds the fields of a recipe's file, which docs/training.md explains."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    engine: _EngineName = DEFAULT_ENGINE
    language: str = Field(pattern=r"^\S+$")
    preset: str
    seed: int = Field(1, ge=0, lt=2**31)
    licence: str | None = None
    credits: list[str] = []
    synthetic_weight: float = Field(1.0, gt=0, le=1000)
    synthetic_weights: dict[_PartName, Annotated[float, Field(ge=0, le=1000)]] = {}
    plain_letters: dict[_Letter, str] = {}  # how letters are typed without their accents
    text: dict[str, Any] = {}  # additions to the segmenter's rules
    settings: dict[str, Any]  # the engines' tables, by their names

    @property
    def engines(self) -> list[str]:
        """Return the engines that the model will hold, the whole before its parts."""
        return [self.engine, *ENGINES[self.engine].parts]


def default_engine() -> str:
    """Return the default engine, or the first of its parts if only that can be trained here."""
    parts = ENGINES[DEFAULT_ENGINE].parts
    usable = [part for part in parts if not (extra := ENGINES[part].extra) or has_extra(extra)]
    return usable[0] if 0 < len(usable) < len(parts) else DEFAULT_ENGINE


def read_recipe(
    path: Path | None,
    options: dict[str, Any],
    defaults: dict[str, Any],
    tables: Mapping[str, Mapping[str, Any]] = {},
) -> Recipe:
    """Read a recipe. Given `options` win over the file, and that over `defaults` and the preset.

    `tables` change the preset's before the file does.
    """
    try:
        written = tomllib.loads("".join(line for _, line in read_lines(path))) if path else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    fields = (
        defaults | written | {key: value for key, value in options.items() if value is not None}
    )
    if fields.get("language") is None:
        raise InputError("give --language, or a recipe that sets it")
    if fields["preset"] not in PRESETS:
        raise InputError(f"preset must be one of {', '.join(PRESETS)}, not '{fields['preset']}'")

    def validated(kind: type[_Model], value: object, table: str = "") -> _Model:
        try:
            return kind.model_validate(value)
        except ValidationError as error:
            raise InputError(f"{path or 'recipe'}: {describe_invalid(error, table)}") from None

    # Two engines may read one table. The chosen engine's presets come first, and so they hold.
    specs = sorted(ENGINES, key=lambda name: name != fields.get("engine"))
    settings: dict[str, BaseModel] = {}
    for table, presets in (item for name in specs for item in ENGINES[name].presets.items()):
        if table not in settings:
            preset, changes = presets[fields["preset"]], fields.pop(table, {})
            usual = {**preset.model_dump(), **tables.get(table, {})}
            changed = usual | changes if isinstance(changes, dict) else changes
            settings[table] = validated(type(preset), changed, table)
    return validated(Recipe, fields | {"settings": settings})


def adapting_recipe(path: Path | None, options: dict[str, Any], folder: ModelFolder) -> Recipe:
    """Read a recipe for a model that exists, and refuse what it cannot change in that model."""
    card = folder.card
    own = [name for name in card.engines if name in ENGINES]
    if not own:
        raise InputError(f"model '{folder.name}' has no engine that this Lemmata runs")
    whole = max(own, key=lambda name: len(ENGINES[name].parts))
    defaults = {"preset": "small", "engine": whole, "language": card.language}
    fixed, tables = {}, {}
    for spec in map(ENGINES.__getitem__, own):
        for table, presets in spec.presets.items():
            names = getattr(presets["small"], "TO_RUN", ())
            stored = card.settings.get(table, {})
            fixed[table] = {name: stored[name] for name in names if name in stored}
            tables[table] = {**spec.adapting.get(table, {}), **fixed[table]}
    recipe = read_recipe(path, options, defaults | {"licence": card.licence}, tables)
    if recipe.engine not in own:
        raise InputError(
            f"model '{folder.name}' has no engine '{recipe.engine}' (it has: {', '.join(own)})"
        )
    usual = read_recipe(None, {"engine": recipe.engine}, defaults, tables)
    changed = [name for name in _FIXED if getattr(recipe, name) != getattr(usual, name)]
    changed += [
        f"{table}.{name}"
        for table in fixed
        for name, value in recipe.settings[table]
        if name != "bfloat16"
        and name in (*fixed[table], *_FIXED_IN_TABLES)
        and value != getattr(usual.settings[table], name)
    ]
    if changed:
        raise InputError(
            f"--start-from keeps the model's {', '.join(changed)}: "
            "leave that out, or train a new model"
        )
    return recipe
