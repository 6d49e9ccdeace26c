"""Lemmas and morphological tags: `lemmata.load("hu").analyze(text)`."""

from lemmata.analyzer import Analyzer
from lemmata.auto import AutoAnalyzer
from lemmata.document import Alternative, Document, Sentence, Word
from lemmata.errors import InputError, LemmataError, ModelError, SetupError
from lemmata.loading import load

__all__ = [
    "Alternative",
    "Analyzer",
    "AutoAnalyzer",
    "Document",
    "InputError",
    "LemmataError",
    "ModelError",
    "Sentence",
    "SetupError",
    "Word",
    "load",
]
__version__ = "0.4.0"
