"""Everything that a model learns from."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple

from lemmata.errors import InputError
from lemmata.formats.gold import GoldCorpus
from lemmata.formats.synthetic import SyntheticCorpus


class TrainingData(NamedTuple):
    """Holds the corpora that a model learns from and is tuned on, and the paths of its tables."""

    gold: GoldCorpus
    dev: GoldCorpus | None = None
    synthetic: SyntheticCorpus | None = None
    synthetic_weight: float = 1.0
    analyser: Path | None = None
    vectors: Path | None = None
    table_encoding: str = "utf-8"

    @property
    def has_hunspell(self) -> bool:
        """Whether `analyser` is a Hunspell dictionary, and not a table."""
        return self.analyser is not None and self.analyser.suffix.lower() == ".dic"

    def checksums(self) -> dict[str, Any]:
        """Return what a resumed run must find unchanged."""
        return {
            "training data": self.gold.checksum(),
            "synthetic data": self.synthetic and [self.synthetic.checksum(), self.synthetic_weight],
            "analyser": self.analyser and _checksum(self.analyser),
            "vectors": self.vectors and _checksum(self.vectors),
        }


def _checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
