"""What the pipeline asks of an engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from lemmata.errors import InputError
from lemmata.lexicon.choosing import Choice

MAX_BEAM = 100


class Engine(Protocol):
    def analyze(self, sentences: Sequence[Sequence[str]], ranked: bool = False) -> list[Choice]:
        """A choice for each word, in order. The forms are normalized, and none is empty.

        Unless `ranked`, a ranking may stop after its best analysis.
        """


@dataclass(frozen=True)
class Search:
    free: bool = False  # decode without candidates, as in Ugray's paper
    beam: int | None = None  # None: the engine's own default

    def __post_init__(self) -> None:
        if self.beam is not None and not 1 <= self.beam <= MAX_BEAM:
            raise InputError(f"beam must be from 1 to {MAX_BEAM}, not {self.beam}")

    def refuse_free(self) -> None:
        if self.free:
            raise InputError("free decoding needs the seq2seq engine")
