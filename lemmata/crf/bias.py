"""What is known of a form's tags whatever its context, as scores to add to the network's."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from lemmata.crf.chain import FORBIDDEN, Floats, Ints
from lemmata.crf.labels import Labels
from lemmata.lemmas.advice import TAG_ODDS
from lemmata.lemmas.cache import FormCache
from lemmata.lemmas.casing import NAME
from lemmata.lemmas.lemmatizer import Lemmatizer

TINY = 1e-30
_N_CACHED = 1 << 13
_UNLISTED = 0.02  # the share of a category that the dictionary does not have for a form
_LONE_ORDER = 0.002  # what is left of an imperative's share, for a word that stands alone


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

    def apply(self, shares: Floats, tags: Ints) -> None:
        """Weigh the probabilities of `tags`, which are in ascending order, in place."""
        if len(tags) == 1:
            return
        places = tags.searchsorted(self.tags)
        places = places[tags.take(places, mode="clip") == self.tags]
        named = (shares[places] + TINY) * math.exp(self.odds)
        shares *= math.exp(self.others)
        shares[places] = named
        shares /= shares.sum() or 1


class FormBiases:
    """Works out a form's scores: from the dictionary, an analyser's table and the restriction."""

    def __init__(self, lemmatizer: Lemmatizer, labels: Labels, by_rules: bool) -> None:
        self._priors, self._sources = lemmatizer.priors, lemmatizer.sources
        self._by_rules = by_rules
        self._categories = labels.category.values
        self._is_order = np.array(["Mood=Imp" in tag.feats for tag in labels.tags])
        self._sizes = np.bincount(self._categories)
        self._names = list(lemmatizer.corpus.tags_of)  # in the order of the categories' numbers
        self._label_shares = lru_cache(_N_CACHED)(self._shares_of_label)
        self._odds = lru_cache(_N_CACHED)(self._odds_of_labels)
        # The log-odds of a form's categories, from all that is known of it without a sentence. The
        # key is the form, and whether it stands all alone.
        self.alone = FormCache(self._odds_alone, _N_CACHED)

    def of_categories(self, form: str) -> Floats | None:
        """Return the dictionary's log-odds for the categories of a form that the corpus lacks."""
        if not (readings := self._sources.weighted_readings(form)):
            return None
        weights = tuple([(reading.label, round(weight, 1)) for reading, _, weight in readings])
        return self._odds(weights, form.islower())

    def _odds_of_labels(self, weights: tuple[tuple[str, float], ...], is_lower: bool) -> Floats:
        shares: Any = sum(weight * self._label_shares(label) for label, weight in weights)
        if NAME in self._names and not is_lower:  # any word may be a name too
            shares[self._names.index(NAME)] = shares.max()
        odds: Floats = np.log(shares + _UNLISTED)
        return odds

    def _shares_of_label(self, label: str) -> Any:
        categories = self._sources.labels.meaning(label).categories
        return np.exp([categories[name] for name in self._names])

    def _odds_alone(self, key: tuple[str, bool]) -> Floats:
        form, is_lone = key
        by_tag = self._priors.of[form, True].shares
        tags, shares = list(by_tag), np.fromiter(by_tag.values(), float)
        if is_lone and self._is_order[tags].any():  # `Tank` in a search box is no order to refuel
            shares[self._is_order[tags]] *= _LONE_ORDER
            shares /= shares.sum()
        odds: Floats = np.log(
            np.bincount(self._categories[tags], shares, len(self._sizes)) + _UNLISTED
        )
        return odds

    def of_tags(self, form: str) -> Bias | None:
        """Return the scores of single tags, which few forms have."""
        if self._by_rules or (not form.isalnum() and self._priors.fixed_tags(form)):
            return self._bias(list(self._priors.of[form, False].shares), 0.0, FORBIDDEN)
        advice = self._sources.advice
        favoured = advice.tags(form) if advice else None
        return self._bias(favoured, math.log(TAG_ODDS), 0.0) if favoured else None

    def _bias(self, tag_ids: Sequence[int], odds: float, others: float) -> Bias:
        tags = np.array(tag_ids)
        by_category = np.full(len(self._sizes), others, dtype=np.float32)
        by_category[self._categories[tags]] = odds
        return Bias(tags, odds, others, by_category)
