"""Reads the analyser's table that a crf or transformer model of format 1 holds, as a dictionary."""

import io
import json
from functools import lru_cache

import numpy as np

from lemmata.crf.features import ENTRY, Tables
from lemmata.crf.spelling import Spellings, find, plain
from lemmata.lemmas.dictionary import Dictionary, Reading
from lemmata.lemmas.edits import Edit


class HashedTable(Dictionary):
    """Looks a form up by its hash. The forms themselves were not kept, so no trie can be made."""

    def __init__(self, empty: Dictionary, stored: bytes) -> None:
        vars(self).update(vars(empty))
        self._tables = Tables.from_bytes(stored)
        with np.load(io.BytesIO(stored), allow_pickle=False) as archive:
            self._kinds = json.loads(archive["lists"].tobytes())[1]  # edits with their categories
        self.has_words = len(self._kinds) > 1
        self._by_form = lru_cache(1 << 13)(self._readings)

    def variants(self, form: str) -> tuple[Reading, ...]:
        """Return the readings of this spelling alone, in lower case."""
        return self._by_form(form.lower()) if self.has_words else ()

    def _readings(self, lower: str) -> tuple[Reading, ...]:
        [row] = find(self._tables.form_keys, Spellings([plain(lower)]).suffixes[:, -1])
        found = []
        for fields, categories in self._kinds[self._tables.forms[row, ENTRY]]:
            edit = Edit(*fields)
            if lemma := edit.new_suffix if lower == edit.old_suffix else edit.apply(lower):
                found.append(Reading(lower, lemma, " ".join(categories)))
        return tuple(found)
