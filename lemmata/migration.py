"""Opens a folder of format 1 as one of today's, in memory. The folder itself is not changed."""

from dataclasses import replace

from lemmata.crf.engine import TABLES_NAME
from lemmata.crf.migration import HashedTable
from lemmata.lemmas.corpus import CORPUS_FILE
from lemmata.lemmas.dictionary import DICTIONARY_FILE, Dictionary
from lemmata.lemmas.folding import Folding
from lemmata.lemmas.labels import LABELS_FILE, LabelModel
from lemmata.lemmas.lemmatizer import SETTINGS_FILE, LemmatizerSettings
from lemmata.lemmas.train.records import DictionaryWriter
from lemmata.model.folder import FORMAT, ModelFolder
from lemmata.text import migration as text

HASHED_TABLE_FILE = "lemmas/hashed_table.npz"  # in a model that was adapted from one of format 1


def migrated(folder: ModelFolder) -> tuple[ModelFolder, Dictionary | None]:
    """Return the folder with today's files, and its dictionary if that is in none of them.

    It gets the default weights of the ranker, and the built-in rules of its language.
    """
    fold = Folding({})
    if folder.card.format == FORMAT:
        if not folder.has(HASHED_TABLE_FILE):
            return folder, None
        empty = Dictionary(folder.map(DICTIONARY_FILE), fold)
        return folder, HashedTable(empty, folder.read(HASHED_TABLE_FILE))
    files = text.migrated_files(folder) | {
        CORPUS_FILE: folder.read("dictionary.json.xz"),
        DICTIONARY_FILE: DictionaryWriter(fold).to_bytes(),
        LABELS_FILE: LabelModel([], [], None).to_bytes(),
        SETTINGS_FILE: LemmatizerSettings().model_dump_json().encode(),
    }
    tables = [name for name in folder.card.files if name.endswith(f"/{TABLES_NAME}")]
    empty = Dictionary(files[DICTIONARY_FILE], fold)
    table = HashedTable(empty, folder.read(tables[0])) if tables else None
    return replace(folder, migrated_files=files), table
