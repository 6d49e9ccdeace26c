"""Forms with their vectors, worked out once and kept while they are in use."""

from typing import Any

import numpy as np

from lemmata.crf import features
from lemmata.crf.chain import FORBIDDEN
from lemmata.crf.features import Tables
from lemmata.crf.lemmas import Bias, Lemmatizer, WordType
from lemmata.lexicon.candidates import MAX_WORD_CHARS, CandidateGenerator
from lemmata.runtime.runner import Runner

_MAX_CACHED = 36_000  # about a kilobyte each


class TypeCache:
    """Two generations. Neither is ever emptied in place, so threads may share it."""

    def __init__(
        self,
        runner: Runner,
        tables: Tables,
        lemmatizer: Lemmatizer,
        generator: CandidateGenerator,
        by_rules: bool,
    ) -> None:
        self._runner, self._tables = runner, tables
        self._lemmatizer, self._generator = lemmatizer, generator
        self._by_rules = by_rules
        self._tag_ids = {tag: number for number, tag in enumerate(generator.dictionary.tags)}
        self._recent: dict[str, WordType] = {}
        self._older: dict[str, WordType] = {}

    def types(self, forms: list[str]) -> list[WordType]:
        """`forms` are all different."""
        if len(self._recent) > _MAX_CACHED // 2:
            self._recent, self._older = {}, self._recent
        recent, older = self._recent, self._older
        types: dict[str, Any] = {form: recent.get(form) or older.get(form) for form in forms}
        new = [form for form, word in types.items() if word is None]
        for start in range(0, len(new), 2 * self._runner.batch_size):
            batch = new[start : start + 2 * self._runner.batch_size]
            ids = self._tables.describe(batch)
            (vectors,) = self._runner.fetch("embed", ids)
            steps = np.rint(vectors * 127).astype(np.int8)
            entries = ids[:, [features.ENTRY, features.HEAD_ENTRY, features.HEAD_LENGTH]].tolist()
            for form, vector, listed in zip(batch, map(bytes, steps), entries, strict=True):
                types[form] = word = self._lemmatizer.word_type(form, vector, *listed)
                word.bias = self._bias(form, bool(word.attested))
        recent.update(types)
        for form in new:
            if len(form) > MAX_WORD_CHARS:
                recent.pop(form, None)
        return list(types.values())

    def _bias(self, form: str, known: bool) -> Bias | None:
        """What rules and an analyser's table say of the form's tags."""
        generator = self._generator
        if self._by_rules or generator.is_settled(form):
            allowed = (self._tag_ids[tag] for _, tag in generator.candidates(form).log_priors)
            return Bias(dict.fromkeys(allowed, 0.0), FORBIDDEN)
        if generator.advice and not known and (favoured := generator.advice.tag_odds(form)):
            return Bias({self._tag_ids[tag]: odds for tag, odds in favoured.items()}, 0.0)
        return None
