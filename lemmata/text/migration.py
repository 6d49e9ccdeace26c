"""The segmenter's part of the migration from format 1."""

from lemmata.model.folder import ModelFolder
from lemmata.text.classifier import WEIGHTS_FILE, Classifiers
from lemmata.text.contractions import CONTRACTIONS_FILE
from lemmata.text.language import RULES_FILE, load_language

_OLD_CONTRACTIONS_FILE = "contractions/habits.json"


def migrated_files(folder: ModelFolder) -> dict[str, bytes]:
    """Return the segmenter's files that a folder of format 1 lacks.

    It gets the built-in rules of its language, and no weights that would overrule them.
    """
    if folder.has(RULES_FILE):
        return {}
    files = {
        RULES_FILE: load_language(folder.card.language).to_bytes(),
        WEIGHTS_FILE: Classifiers().to_bytes(),
    }
    if folder.has(_OLD_CONTRACTIONS_FILE):
        files[CONTRACTIONS_FILE] = folder.read(_OLD_CONTRACTIONS_FILE)
    return files
