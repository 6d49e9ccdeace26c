"""Logistic regression that confirms or overrules what a rule proposes."""

import lzma
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import NamedTuple, Self

from pydantic import TypeAdapter

WEIGHTS_FILE = "text/weights.json.xz"
PRIOR = 2.0  # the log-odds that a rule is right, before any feature counts

_STORED = TypeAdapter(dict[str, dict[str, float]])


class Classifier:
    """Decides yes or no at places in a text. Without weights, it follows the rules."""

    def __init__(self, weights: Mapping[str, float] | None = None) -> None:
        self.weights = dict(weights or {})

    def knows(self, feature: str) -> bool:
        """Tell whether training gave this feature a weight."""
        return feature in self.weights

    def decide(self, offset: int, proposal: bool, features: Sequence[str]) -> bool:
        """Decide at `offset` in the text. The first feature names the kind of place."""
        evidence = sum(map(self.weights.get, features, repeat(0.0)))
        return evidence + (PRIOR if proposal else -PRIOR) > 0


class Classifiers(NamedTuple):
    """The segmenter's three learnt decisions."""

    junctions: Classifier = Classifier()  # whether a token ends beside a mark
    periods: Classifier = Classifier()  # whether the period after a word is a token of its own
    sentences: Classifier = Classifier()  # whether a sentence begins after a mark

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read the content of `WEIGHTS_FILE`."""
        stored = _STORED.validate_json(lzma.decompress(data))
        return cls(*(Classifier(stored.get(name)) for name in cls._fields))

    def to_bytes(self) -> bytes:
        """Return the content of `WEIGHTS_FILE`."""
        weights = {name: classifier.weights for name, classifier in self._asdict().items()}
        return lzma.compress(_STORED.dump_json(weights), preset=2)


def shape(form: str) -> str:
    """Return the class of a form: a, Aa, A or AA by its case, 9 for a number, or else its mark."""
    first = form[:1]
    if first.isupper():
        return "A" if len(form) == 1 else "AA" if form.isupper() else "Aa"
    return "a" if first.isalpha() else "9" if first.isdigit() else first
