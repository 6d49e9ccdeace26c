"""Plain data: what a corpus says of a word, and what an analyzer returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

ABSENT = "_"


class Tag(NamedTuple):
    """The three CoNLL-U columns, with `ABSENT` for one that the corpus leaves empty."""

    upos: str
    xpos: str
    feats: str


class Analysis(NamedTuple):
    lemma: str
    tag: Tag


class Choice(NamedTuple):
    """An engine's analyses of one word, best first, each with its probability."""

    ranking: Sequence[tuple[Analysis, float]]
    known: bool


@dataclass(slots=True)
class Alternative:
    lemma: str
    tags: list[str]
    upos: str | None
    xpos: str | None
    feats: dict[str, str]
    probability: float

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}


@dataclass(slots=True)
class Word:
    form: str
    lemma: str
    tags: list[str]
    upos: str | None
    xpos: str | None
    feats: dict[str, str]
    start: int
    end: int
    confidence: float
    known: bool
    alternatives: list[Alternative] | None = None  # only when asked for

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {  # spelled out, which is three times as fast as a loop
            "form": self.form,
            "lemma": self.lemma,
            "tags": self.tags,
            "upos": self.upos,
            "xpos": self.xpos,
            "feats": self.feats,
            "start": self.start,
            "end": self.end,
            "confidence": self.confidence,
            "known": self.known,
        }
        if self.alternatives is not None:
            fields["alternatives"] = [alternative.to_dict() for alternative in self.alternatives]
        return fields


@dataclass(slots=True)
class Sentence:
    text: str
    start: int
    end: int
    words: list[Word]

    def to_dict(self) -> dict[str, Any]:
        words = [word.to_dict() for word in self.words]
        return {"text": self.text, "start": self.start, "end": self.end, "words": words}


@dataclass(slots=True)
class Document:
    model: str
    engine: str
    sentences: list[Sentence]

    @property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.words]

    def to_dict(self) -> dict[str, Any]:
        """The JSON that `POST /analyze` answers with."""
        sentences = [sentence.to_dict() for sentence in self.sentences]
        return {"model": self.model, "engine": self.engine, "sentences": sentences}
