"""The settings that decide a synthetic corpus's bytes."""

from dataclasses import dataclass

from lemmata.errors import InputError
from lemmata.formats.pieces import Layout

LAYOUTS = ("text", "paragraphs", "lines")


@dataclass(frozen=True)
class SynthSettings:
    """How the input is divided, and which sentences are kept."""

    layout: Layout = "text"
    min_confidence: float = 0.0
    shard_chars: int = 250_000

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"--min-confidence must be from 0 to 1, not {self.min_confidence}")
        if self.shard_chars < 1:
            raise InputError(f"--shard-chars must be at least 1, not {self.shard_chars}")
