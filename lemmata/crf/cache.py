"""Forms with their vectors and lemmas, worked out once and kept while they are much used."""

import threading
from collections.abc import Sequence
from itertools import filterfalse
from typing import Self

import numpy as np

from lemmata.crf import features
from lemmata.crf.bias import Bias, Biaser
from lemmata.crf.chain import Floats, Ints
from lemmata.crf.features import Tables
from lemmata.crf.lemmas import Lemmas, Lemmatizer
from lemmata.lemmas.candidates import MAX_WORD_CHARS
from lemmata.runtime.runner import Runner

_CAPACITY = 20_000  # forms, of about half a kilobyte each
_HINTS = [features.STRENGTH, features.ENTRY, features.HEAD_ENTRY, features.HEAD_LENGTH]


class Types:
    """A row for each form, in arrays, which cost a word no Python and the collector no time.
    A row never changes once `rows` names it, so threads may read without a lock."""

    def __init__(self, capacity: int, width: int, n_tags: int) -> None:
        self.n_tags = n_tags
        self.n_rows = 0
        self.rows: dict[str, int] = {}
        self.steps = np.zeros((capacity, width), dtype=np.int8)  # of 1/127
        self.hints = np.zeros((capacity, len(_HINTS)), dtype=np.uint16)
        self.uses = np.zeros(capacity, dtype=np.float32)  # batches, the recent ones above all
        self.is_biased = np.zeros(capacity, dtype=bool)
        self.biases: dict[int, Bias] = {}
        self.lemmas: dict[int, Lemmas] = {}  # by row * n_tags + tag, as they are needed

    def vectors(self, rows: Ints) -> Floats:
        vectors: Floats = self.steps.take(rows, axis=0) * np.float32(1 / 127)
        return vectors

    def most_used(self, n_kept: int, capacity: int) -> Self:
        """A copy of some rows. Of those that are used alike, the later are kept."""
        forms, rows = list(self.rows), np.fromiter(self.rows.values(), np.int64)
        chosen = self.uses[rows].argsort(kind="stable")[::-1][:n_kept]
        rows, kept = rows[chosen], type(self)(capacity, self.steps.shape[1], self.n_tags)
        kept.n_rows = n = len(rows)
        kept.rows = {forms[at]: row for row, at in enumerate(chosen.tolist())}
        kept.steps[:n], kept.hints[:n] = self.steps[rows], self.hints[rows]
        kept.uses[:n], kept.is_biased[:n] = 0.75 * self.uses[rows], self.is_biased[rows]
        moved = dict(zip(rows.tolist(), kept.rows.values(), strict=True))
        kept.biases = {moved[row]: bias for row, bias in self.biases.items() if row in moved}
        kept.lemmas = {
            moved[row] * self.n_tags + reading % self.n_tags: lemmas
            for reading, lemmas in self.lemmas.copy().items()  # another thread may add to it
            if (row := reading // self.n_tags) in moved
        }
        return kept


class TypeCache:
    def __init__(
        self, runner: Runner, tables: Tables, lemmatizer: Lemmatizer, biaser: Biaser, empty: Types
    ) -> None:
        self._runner, self._tables = runner, tables
        self._lemmatizer, self._biaser = lemmatizer, biaser
        self._types = empty
        self._adding = threading.Lock()

    def look_up(self, forms: list[str]) -> tuple[Types, Ints]:
        """Each form's row, and the table that it is a row of."""
        with self._adding:
            types = self._types
            new = list(dict.fromkeys(filterfalse(types.rows.__contains__, forms)))
            if types.n_rows + len(new) > len(types.steps):
                room = max(_CAPACITY, _CAPACITY // 2 + len(set(forms)))
                self._types = types = types.most_used(_CAPACITY // 2, room)
                new = list(dict.fromkeys(filterfalse(types.rows.__contains__, forms)))
            size = 2 * self._runner.batch_size
            for start in range(0, len(new), size):
                self._add(types, new[start : start + size])
            rows = np.fromiter(map(types.rows.__getitem__, forms), np.int64, len(forms))
            types.uses[rows] += 1
            for form in new:
                if len(form) > MAX_WORD_CHARS:
                    del types.rows[form]
        return types, rows

    def _add(self, types: Types, forms: list[str]) -> None:
        ids = self._tables.describe(forms)
        (vectors,) = self._runner.fetch("embed", ids)
        first, after = types.n_rows, types.n_rows + len(forms)
        types.steps[first:after] = np.rint(vectors * 127)
        types.hints[first:after] = ids[:, _HINTS]
        for row, bias in enumerate(map(self._biaser.bias, forms), first):
            if bias:
                types.biases[row], types.is_biased[row] = bias, True
        types.rows.update(zip(forms, range(first, after), strict=True))
        types.n_rows = after

    def lemmas(
        self, types: Types, forms: Sequence[str], rows: Ints, places: Ints, tags: Ints
    ) -> list[Lemmas]:
        """For the word at each of `places` in `forms` and `rows`, with the tag beside it."""
        readings = (rows[places] * types.n_tags + tags).tolist()
        known = types.lemmas
        passing: dict[int, Lemmas] = {}  # of forms too long to keep
        missing = {reading: at for at, reading in enumerate(readings) if reading not in known}
        if missing:
            first = np.fromiter(missing.values(), np.int64, len(missing))
            its_forms = list(map(forms.__getitem__, places[first].tolist()))
            its_rows = rows[places[first]]
            found = self._lemmatizer.lemmas(
                its_forms,
                tags[first],
                types.hints[its_rows],
                lambda at: types.vectors(its_rows[at]),
            )
            for reading, form, lemmas in zip(missing, its_forms, found, strict=True):
                (known if len(form) <= MAX_WORD_CHARS else passing)[reading] = lemmas
        return list(map((known | passing if passing else known).__getitem__, readings))
