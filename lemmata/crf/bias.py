"""What is known of a form's tags whatever its context, as scores to add to the network's."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lemmata.crf.chain import FORBIDDEN, Floats, Ints
from lemmata.crf.labels import Labels
from lemmata.lemmas.advice import TAG_ODDS
from lemmata.lemmas.casing import NAME
from lemmata.lemmas.lemmatizer import Lemmatizer
from lemmata.lemmas.priors import QUOTES

_UNLISTED = 0.02  # the share of a category that the dictionary does not have for a form


class Bias(NamedTuple):
    """Scores for single tags."""

    tags: Ints
    odds: float  # of those tags
    others: float
    by_category: Floats  # the most that any of a category's tags gets

    def dense(self, n_tags: int) -> Floats:
        """Return the score of every tag."""
        added = np.full(n_tags, self.others, dtype=np.float32)
        added[self.tags] = self.odds
        return added


class FormBiases:
    """Works out a form's scores: from the dictionary, an analyser's table and the restriction."""

    def __init__(self, lemmatizer: Lemmatizer, labels: Labels, by_rules: bool) -> None:
        self._priors, self._sources, self._by_rules = (
            lemmatizer.priors,
            lemmatizer.sources,
            by_rules,
        )
        self._categories = labels.category.values
        self._sizes = np.bincount(self._categories)
        self._names = list(lemmatizer.corpus.tags_of)  # in the order of the categories' numbers

    def of_categories(self, form: str) -> list[float] | None:
        """Return the dictionary's log-odds for the categories of a form that the corpus lacks."""
        if not (readings := self._sources.weighted_readings(form)):
            return None
        shares = [
            sum([weight * math.exp(meaning.categories[name]) for _, meaning, weight in readings])
            for name in self._names
        ]
        if NAME in self._names and not form.islower():  # any word may be a name too
            shares[self._names.index(NAME)] = max(shares)
        return [math.log(share + _UNLISTED) for share in shares]

    def of_tags(self, form: str) -> Bias | None:
        """Return the scores of single tags, which few forms have."""
        if self._by_rules or (form in QUOTES and self._priors.quote_tag is not None):
            return self._bias(list(self._priors.of[form, False].shares), 0.0, FORBIDDEN)
        advice = self._sources.advice
        favoured = advice.tags(form) if advice else None
        return self._bias(favoured, math.log(TAG_ODDS), 0.0) if favoured else None

    def _bias(self, tag_ids: Sequence[int], odds: float, others: float) -> Bias:
        tags = np.array(tag_ids)
        by_category = np.full(len(self._sizes), others, dtype=np.float32)
        by_category[self._categories[tags]] = odds
        return Bias(tags, odds, others, by_category)
