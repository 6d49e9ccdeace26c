"""The model folder: `model.json`, and the files whose checksums it lists."""

import hashlib
import mmap
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError, model_validator

from lemmata.errors import ModelError, describe_invalid
from lemmata.workspace import write_atomically

FORMAT = 2
_OLDEST_FORMAT = 1
CARD_NAME = "model.json"
BUNDLED = Path(__file__).parent.parent / "models"

_InnerPath = Annotated[str, Field(pattern=r"^(\w+/)*\w[\w.]*$")]
_Settings = TypeVar("_Settings", bound=BaseModel)


class _Versioned(BaseModel):
    format: int = FORMAT


class Card(_Versioned):
    """What `model.json` holds."""

    language: str
    engines: list[str] = Field(min_length=1)  # best first
    licence: str | None
    credits: list[str]
    settings: dict[str, Any] = {}  # for each network, as much of the recipe as running it takes
    recipe: dict[str, Any]  # for the record; nothing is loaded from it
    training_words: int
    tuning: dict[str, Any] = {}  # for each engine, what was chosen on the dev set
    scores: dict[str, Any] = {}
    files: dict[_InnerPath, str] = {}  # path in the folder -> SHA-256

    @model_validator(mode="after")
    def _migrate(self) -> Self:
        """Format 1 had the networks' settings only in the recipe."""
        if self.format == 1:
            self.settings = {name: x for name, x in self.recipe.items() if isinstance(x, dict)}
        return self


@dataclass(frozen=True)
class ModelFolder:
    """A model on disk, with its card."""

    path: Path
    card: Card
    migrated_files: Mapping[str, bytes] = field(default_factory=dict)  # stand in for those on disk

    @classmethod
    def open(cls, model: str | os.PathLike[str]) -> "ModelFolder":
        """Open a bundled model by its name, or else a folder by its path."""
        path = BUNDLED / model if model in bundled_names() else Path(model)
        if not (path / CARD_NAME).is_file():
            raise ModelError(
                f"no model '{model}': give a bundled one ({', '.join(bundled_names())}) "
                f"or a folder that holds {CARD_NAME}"
            )
        try:
            data = (path / CARD_NAME).read_bytes()
            if (
                not _OLDEST_FORMAT
                <= (found := _Versioned.model_validate_json(data).format)
                <= FORMAT
            ):
                raise ModelError(
                    f"{path} has model format {found} and this Lemmata reads {FORMAT}: upgrade it"
                )
            return cls(path.absolute(), Card.model_validate_json(data))
        except ValidationError as error:
            raise ModelError(f"{path / CARD_NAME} is damaged: {describe_invalid(error)}") from None
        except OSError as error:
            raise ModelError(f"cannot read {path / CARD_NAME}: {error.strerror}") from None

    @property
    def name(self) -> str:
        """The folder's own name, which is the model's."""
        return Path(os.path.normpath(self.path)).name

    def settings(self, engine: str, kind: type[_Settings]) -> _Settings:
        """Return the settings that an engine's network was built with."""
        return self._validated(f"settings.{engine}", self.card.settings.get(engine), kind)

    def tuning(self, engine: str, kind: type[_Settings]) -> _Settings:
        """Return what was chosen for an engine on the dev set, or else the defaults of `kind`."""
        return self._validated(f"tuning.{engine}", self.card.tuning.get(engine, {}), kind)

    def _validated(self, field: str, value: object, kind: type[_Settings]) -> _Settings:
        try:
            return kind.model_validate(value)
        except ValidationError as error:
            problem = f"{field}: {describe_invalid(error)}"
            raise ModelError(f"{self.path / CARD_NAME} is damaged: {problem}") from None

    def has(self, name: str) -> bool:
        """Tell whether the model has this file."""
        return name in self.migrated_files or name in self.card.files

    def read(self, name: str) -> bytes:
        """Return a file's bytes, once their checksum is checked."""
        return bytes(self.map(name))

    def map(self, name: str) -> memoryview:
        """Return a checked file as it lies in the system's cache, which processes share."""
        if name in self.migrated_files:
            return memoryview(self.migrated_files[name])
        path = self.path / name
        try:
            if path.exists() and not path.is_file():  # a device or a pipe may never end
                raise ModelError(f"{path} is damaged: it is not a regular file")
            with path.open("rb") as file:
                # Windows would not let a mapped file's folder be renamed, as training does.
                can_map = os.name == "posix" and path.stat().st_size
                data = (
                    mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if can_map else file.read()
                )
        except OSError as error:
            raise ModelError(f"cannot read {path}: {error.strerror}") from None
        if hashlib.sha256(data).hexdigest() != self.card.files.get(name):
            raise ModelError(f"{path} is damaged: its checksum is not the one in {CARD_NAME}")
        return memoryview(data)


def bundled_names() -> list[str]:
    """Return the bundled models' names: Hungarian first, since it is the default."""
    names = (card.parent.name for card in BUNDLED.glob(f"*/{CARD_NAME}"))
    return sorted(names, key=lambda name: (name != "hu", name))


def write_files(path: Path, files: Mapping[str, bytes]) -> None:
    """Write files under `path`, each whole or not at all."""
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path / name, data)


def write_card(path: Path, card: Card) -> None:
    """Write `model.json`."""
    write_files(path, {CARD_NAME: f"{card.model_dump_json(indent=1)}\n".encode()})


def write_folder(path: Path, card: Card, files: Mapping[str, bytes]) -> Card:
    """Write a model's files and its card. Return the card with the files' checksums."""
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    card = card.model_copy(update={"files": checksums})
    write_files(path, files)
    write_card(path, card)
    return card
