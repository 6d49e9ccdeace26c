"""Opens a folder of an older format as one of today's, in memory. The folder is not changed."""

from dataclasses import replace

from lemmata.model.folder import ModelFolder
from lemmata.text import migration as text


def migrated(folder: ModelFolder) -> ModelFolder:
    """Return the folder with the files that today's format has, made from those that it holds."""
    return replace(folder, migrated_files=text.migrated_files(folder))
