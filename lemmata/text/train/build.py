"""From a corpus to the segmenter's files."""

from collections.abc import Mapping
from typing import Any

from lemmata.formats.training_data import TrainingData
from lemmata.text.language import language_code, load_language
from lemmata.text.train.contractions import contraction_files


def segmenter_files(
    data: TrainingData, language: str, rules: Mapping[str, Any]
) -> dict[str, bytes]:
    """Learn the segmenter, and return its files. `rules` is the recipe's table `text`."""
    return contraction_files(data.gold, load_language(language_code(language)))
