"""From a corpus to the lemmatizer's files."""

from lemmata.formats.training_data import TrainingData
from lemmata.lemmas.dictionary import DICTIONARY_FILE, Dictionary


def lemmatizer_files(data: TrainingData) -> dict[str, bytes]:
    """Learn the lemmatizer, and return its files."""
    # Gold words only: a teacher's label can never displace a gold one, nor make a word known.
    return {DICTIONARY_FILE: Dictionary.learn(data.gold.counts, data.gold.tags()).to_bytes()}
