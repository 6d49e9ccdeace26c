"""The crf's part of the migration from format 1: its analyser's table, and its last graph."""

import io
import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from lemmata.crf.features import ENTRY, Tables
from lemmata.crf.labels import Labels
from lemmata.crf.settings import CrfSettings
from lemmata.crf.spelling import Spellings, find, plain
from lemmata.lemmas.dictionary import Dictionary, Reading
from lemmata.lemmas.edits import Edit
from lemmata.runtime.runner import Runner, Tensor


class HashedTable(Dictionary):
    """Reads an analyser's table by the forms' hashes. The forms themselves were not kept."""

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


class WholeTagRunner:
    """Stands for a runner whose `restrict` takes each state's category and scores every tag."""

    def __init__(self, runner: Runner, labels: Labels, settings: CrfSettings) -> None:
        self._runner, self._is_restricted = runner, settings.restriction != "none"
        self._permitted = labels.whole_tag.permitted

    def __getattr__(self, name: str) -> Any:
        return getattr(self._runner, name)

    def fetch(self, part: str, *inputs: Tensor) -> Sequence[Tensor]:
        """Run a part as `CrfNetwork` defines it."""
        if part != "restrict":
            return self._runner.fetch(part, *inputs)
        states, sizes = inputs
        if not self._is_restricted:  # a category after the last forbids nothing
            (shares,) = self._runner.fetch(part, states, np.full(len(states), len(self._permitted)))
            return [shares.ravel()]
        categories = np.arange(len(sizes)).repeat(sizes)
        (shares,) = self._runner.fetch(part, states, categories)
        return [shares[self._permitted[categories]]]
