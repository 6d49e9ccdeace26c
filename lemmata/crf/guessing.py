"""Lemmas for a form that the dictionary lacks: by the lexicon's edits and the network's."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from lemmata.crf.chain import Floats, Ints
from lemmata.crf.features import Tables
from lemmata.crf.rules import Casing, recased
from lemmata.formats.tags import category
from lemmata.lemmas.candidates import CandidateGenerator
from lemmata.lemmas.edits import Edit
from lemmata.runtime.runner import Runner

# Chosen on the dev sets of NerKor, Bosque and GSD. Each is a factor on an edit's probability.
_LISTED_LEMMA_ODDS = 8.0  # for a lemma that the lexicon has; the guesser has odds for the corpus's
_ENTRY_WEIGHT = 30.0  # added for the lexicon's own lemma of the form,
_HEAD_WEIGHTS = (0.5,) * 6 + (1, 2, 4, 8, 8)  # and for that of its head, by the head's length
_OTHER_CATEGORY = 0.002  # a factor on those two
_ANALOGY_WEIGHT = 1.0
_COUNTED_WEIGHT = 0.5  # of the guesser's shares
_MIN_ANALOGY, _MAX_ANALOGY = 3, 8  # characters of an ending
_ACRONYM_LOG_ODDS = 2.3  # training shouts names more often than people do
_STUMP_ODDS = 0.001  # for one letter that is left of a word
_MIN_EDIT_PROBABILITY = 0.002
_MIN_CASING_PROBABILITY = 0.02

Weights = dict[str, float]  # of lemmas


class LemmaGuesser:
    def __init__(self, runner: Runner, tables: Tables, generator: CandidateGenerator) -> None:
        self._runner = runner
        self._edits, self._entries, self._listed = tables.edits, tables.entries, tables.lemmas
        self._guesser, self._advice = generator.guesser, generator.advice
        self._tags = generator.dictionary.tags
        self._known = generator.dictionary.known_lemmas
        self._categories = list(map(category, self._tags))
        self._by_ending: dict[tuple[str, str], dict[str, None]] = {}
        for edit, categories in dict.fromkeys(chain.from_iterable(tables.entries)):
            if not (edit.old_prefix or edit.new_prefix or edit.old_infix or edit.new_infix):
                for name in categories:
                    self._by_ending.setdefault((edit.old_suffix, name), {})[edit.new_suffix] = None

    def guess(
        self, forms: Sequence[str], tag_ids: Ints, entries: Ints, vectors: Floats
    ) -> Iterator[Weights]:
        """`entries` has each form's columns ENTRY, HEAD_ENTRY and HEAD_LENGTH."""
        edits, casings = self._runner.fetch("rules", vectors, tag_ids)
        places = np.flatnonzero(edits >= math.log(_MIN_EDIT_PROBABILITY))
        likely: list[list[tuple[Edit, float]]] = [[] for _ in forms]
        n_edits = edits.shape[1]
        for place, log in zip(places.tolist(), edits.take(places).tolist(), strict=True):
            likely[place // n_edits].append((self._edits[place % n_edits], math.exp(log)))
        columns = (tag_ids.tolist(), entries.tolist(), likely, casings.tolist())
        for form, tag_id, (entry, head, length), its, shares in zip(forms, *columns, strict=True):
            lower = form.lower()
            weight = _ENTRY_WEIGHT if entry else _HEAD_WEIGHTS[length]
            lowered = self._by_entry(lower, tag_id, entry or head, weight)
            if sum(lowered.values()) // _ENTRY_WEIGHT != 1:  # else the lexicon has the one answer
                self._add_by_edits(lowered, lower, tag_id, its)
            weights = self._cased(lowered, form, tag_id, shares) or {form: 1.0}
            if self._advice:
                weights = self._advice.steer_lemmas(form, self._tags[tag_id], weights)
            yield weights

    def _by_entry(self, lower: str, tag_id: int, entry: int, weight: float) -> Weights:
        lowered: Weights = {}
        for edit, categories in self._entries[entry]:
            if lemma := edit.new_suffix if lower == edit.old_suffix else edit.apply(lower):
                fits = not categories or self._categories[tag_id] in categories
                lowered[lemma] = lowered.get(lemma, 0.0) + weight * (1 if fits else _OTHER_CATEGORY)
        return lowered

    def _add_by_edits(
        self, lowered: Weights, lower: str, tag_id: int, edits: list[tuple[Edit, float]]
    ) -> None:
        any_known = any(map(self._is_known, lowered))
        for edit, probability in edits:
            if lemma := edit.apply(lower):
                is_listed = lemma in self._listed
                any_known = any_known or is_listed or lemma in self._known
                odds = _LISTED_LEMMA_ODDS if is_listed else 1.0
                lowered[lemma] = lowered.get(lemma, 0.0) + probability * odds
        if not any_known:  # the network is weak on rare edits
            for lemma, share in self._guesser.by_tag(lower, tag_id).items():
                lowered[lemma] = lowered.get(lemma, 0.0) + _COUNTED_WEIGHT * share
            if self._by_ending:
                lowered |= self._by_analogy(lower, self._categories[tag_id])

    def _cased(self, lowered: Weights, form: str, tag_id: int, casings: list[float]) -> Weights:
        weights: Weights = {}
        upos = self._tags[tag_id].upos
        if upos == "PROPN" and form.isupper():
            casings[Casing.CAPITAL] -= _ACRONYM_LOG_ODDS
        for casing, log_share in enumerate(casings):
            if (share := math.exp(log_share)) >= _MIN_CASING_PROBABILITY:
                for lemma, weight in lowered.items():
                    if len(lemma) == 1 and len(form) > 2 and form[:3].isalpha():
                        weight *= _STUMP_ODDS
                    lemma = recased(lemma, form, casing)
                    weights[lemma] = weights.get(lemma, 0.0) + share * weight
        if len(weights) > 1:
            for lemma in weights:
                weights[lemma] *= self._guesser.lemma_odds(lemma, upos)
        return weights

    def _is_known(self, lemma: str) -> bool:
        return lemma in self._known or lemma in self._listed

    def _by_analogy(self, lower: str, its_category: str) -> Weights:
        """Known lemmas that the lexicon's changes of ending lead to: `protejam`, `proteger`."""
        lemmas = (
            lower[:-length] + ending
            for length in range(_MIN_ANALOGY, min(len(lower) - _MIN_ANALOGY, _MAX_ANALOGY) + 1)
            for ending in self._by_ending.get((lower[-length:], its_category), ())
        )
        return dict.fromkeys(filter(self._is_known, lemmas), _ANALOGY_WEIGHT)
