"""The segmenter's part of the migration from format 1."""

from lemmata.model.folder import ModelFolder


def migrated_files(folder: ModelFolder) -> dict[str, bytes]:
    """Return the segmenter's files that a folder of format 1 lacks."""
    return {}
