"""The vectors and biases of forms, worked out once and kept while the forms are much used."""

import threading
from itertools import filterfalse
from typing import Self

import numpy as np

from lemmata.crf.bias import Bias, FormBiases
from lemmata.crf.chain import Floats, Ints
from lemmata.crf.features import Tables
from lemmata.lemmas.cache import MAX_WORD_CHARS
from lemmata.lemmas.corpus import CorpusWords
from lemmata.lemmas.variants import Variants
from lemmata.runtime.runner import Runner

_CAPACITY = 20_000  # forms, of about 400 bytes each
_STEP = 1 / 127  # between the values that a vector may have


class FormTable:
    """Holds a row for each form, in arrays, which cost a word no Python and the collector no time.

    A row never changes once `rows` names it, so threads may read without a lock.
    """

    def __init__(self, capacity: int, width: int, n_categories: int) -> None:
        self.n_rows = 0
        self.rows: dict[str, int] = {}
        self.quantized = np.zeros((capacity, width), dtype=np.int8)
        self.category_odds = np.zeros((capacity, n_categories), dtype=np.float32)
        self.is_known = np.zeros(capacity, dtype=bool)
        self.is_biased = np.zeros(capacity, dtype=bool)  # which `biases` has, for speed
        self.uses = np.zeros(capacity, dtype=np.float32)  # batches, the recent ones above all
        self.biases: dict[int, Bias] = {}

    def vectors(self, rows: Ints) -> Floats:
        """Return the vectors of rows."""
        vectors: Floats = self.quantized.take(rows, axis=0) * np.float32(_STEP)
        return vectors

    def most_used(self, n_kept: int, capacity: int) -> Self:
        """Return a copy of the most used rows. Of those that are used alike, the later are kept."""
        forms, rows = list(self.rows), np.fromiter(self.rows.values(), np.int64)
        chosen = self.uses[rows].argsort(kind="stable")[::-1][:n_kept]
        rows = rows[chosen]
        kept = type(self)(capacity, self.quantized.shape[1], self.category_odds.shape[1])
        kept.n_rows = len(rows)
        kept.rows = {forms[at]: row for row, at in enumerate(chosen.tolist())}
        for column in ("quantized", "category_odds", "is_known", "is_biased", "uses"):
            getattr(kept, column)[: len(rows)] = getattr(self, column)[rows]
        kept.uses *= 0.75
        kept.biases = {
            row: self.biases[rows.item(row)] for row in np.flatnonzero(kept.is_biased).tolist()
        }
        return kept


class FormVectors:
    """Fills a `FormTable` as forms are met, and replaces it when it is full."""

    def __init__(
        self, runner: Runner, tables: Tables, corpus: CorpusWords, biases: FormBiases, width: int
    ) -> None:
        self._runner, self._tables, self._corpus, self._biases = runner, tables, corpus, biases
        self._table = FormTable(0, width, len(corpus.tags_of))
        self._adding = threading.Lock()

    def look_up(self, forms: list[str]) -> tuple[FormTable, Ints]:
        """Return a table, and each form's row in it."""
        with self._adding:
            table = self._table
            new = list(dict.fromkeys(filterfalse(table.rows.__contains__, forms)))
            if table.n_rows + len(new) > len(table.uses):
                room = max(_CAPACITY, _CAPACITY // 2 + len(set(forms)))
                self._table = table = table.most_used(_CAPACITY // 2, room)
                new = list(dict.fromkeys(filterfalse(table.rows.__contains__, forms)))
            new.sort(key=len)  # since each part is padded to its longest form
            size = 2 * self._runner.batch_size
            for start in range(0, len(new), size):
                self._add(table, new[start : start + size])
            rows = np.fromiter(map(table.rows.__getitem__, forms), np.int64, len(forms))
            table.uses[rows] += 1
            for form in new:
                if len(form) > MAX_WORD_CHARS:
                    del table.rows[form]
        return table, rows

    def _add(self, table: FormTable, forms: list[str]) -> None:
        first, after = table.n_rows, table.n_rows + len(forms)
        table.quantized[first:after] = np.rint(self._embedded(forms) / _STEP)
        for row, form in enumerate(forms, first):
            if str(form) in self._corpus.first_rows:  # `Variants` go by their likeliest
                table.is_known[row] = True
            elif (odds := self._biases.of_categories(form)) is not None:
                table.category_odds[row] = odds
            if bias := self._biases.of_tags(form):
                table.biases[row], table.is_biased[row] = bias, True
        table.rows.update(zip(forms, range(first, after), strict=True))
        table.n_rows = after

    def _embedded(self, forms: list[str]) -> Floats:
        """A form with several spellings gets the mean of their vectors, and context decides."""
        mixed = [(at, form.shares) for at, form in enumerate(forms) if isinstance(form, Variants)]
        spellings = [spelling for _, shares in mixed for spelling, _ in shares]
        (vectors,) = self._runner.fetch("embed", self._tables.describe([*forms, *spellings]))
        others = iter(vectors[len(forms) :])
        for at, shares in mixed:
            vectors[at] = sum(share * next(others) for _, share in shares)
        return vectors[: len(forms)]
