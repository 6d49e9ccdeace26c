"""What rules and an analyser's table say of a form's tags, whatever its context."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lemmata.crf.chain import FORBIDDEN, Floats, Ints
from lemmata.crf.labels import Labels
from lemmata.document import Tag
from lemmata.lemmas.candidates import CandidateGenerator


class Bias(NamedTuple):
    """It is added to the scores."""

    tags: Ints
    odds: Floats  # of those tags
    others: float
    by_category: Floats  # the most that any of a category's tags gets

    def dense(self, n_tags: int) -> Floats:
        added = np.full(n_tags, self.others, dtype=np.float32)
        added[self.tags] = self.odds
        return added


class Biaser:
    def __init__(self, generator: CandidateGenerator, labels: Labels, by_rules: bool) -> None:
        self._generator, self._by_rules = generator, by_rules
        self._categories = labels.category.values
        self._sizes = np.bincount(self._categories)
        self._tag_ids = {tag: number for number, tag in enumerate(labels.tags)}

    def bias(self, form: str) -> Bias | None:
        generator = self._generator
        if self._by_rules or generator.is_settled(form):
            allowed = (tag for _, tag in generator.candidates(form).log_priors)
            return self._of(dict.fromkeys(allowed, 0.0), FORBIDDEN)
        if generator.advice and not generator.dictionary.rows(form):
            favoured = generator.advice.tag_odds(form)
            return self._of(favoured, 0.0) if favoured else None
        return None

    def _of(self, by_tag: Mapping[Tag, float], others: float) -> Bias:
        tags = np.array([self._tag_ids[tag] for tag in by_tag])
        odds = np.array(list(by_tag.values()), dtype=np.float32)
        n_named = np.bincount(self._categories[tags], minlength=len(self._sizes))
        by_category = np.where(n_named < self._sizes, others, -np.inf).astype(np.float32)
        np.maximum.at(by_category, self._categories[tags], odds)
        return Bias(tags, odds, others, by_category)
