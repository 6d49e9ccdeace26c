"""A form's lemmas, given its tag: from the dictionary, or else by the network's edit rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from lemmata.corpus.tags import category
from lemmata.crf.chain import Floats
from lemmata.crf.features import Tables
from lemmata.crf.rules import Casing, recased
from lemmata.document import Analysis
from lemmata.lexicon.candidates import CandidateGenerator
from lemmata.lexicon.dictionary import Row
from lemmata.lexicon.edits import Edit
from lemmata.lexicon.wordlist import WordList
from lemmata.runtime.runner import Runner

# Chosen on the dev sets of NerKor, Bosque and GSD. Each is a factor on an edit's probability.
_LISTED_LEMMA_ODDS = 8.0  # for a lemma that the lexicon has; the guesser has odds for the corpus's
_ENTRY_WEIGHT = 30.0  # added for the lexicon's own lemma of the form,
_HEAD_WEIGHTS = (0.5,) * 6 + (1, 2, 4, 8, 8)  # and for that of its head, by the head's length
_OTHER_CATEGORY = 0.002  # a factor on those two
_OTHER_TAG = 0.1  # a factor on the counts of a form's lemmas under other tags
_ANALOGY_WEIGHT = 1.0
_COUNTED_WEIGHT = 0.5  # of the guesser's shares
_MIN_ANALOGY, _MAX_ANALOGY = 3, 8  # characters of an ending
_ACRONYM_LOG_ODDS = 2.3  # training shouts names more often than people do
_STUMP_ODDS = 0.001  # for one letter that is left of a word
_MIN_EDIT_PROBABILITY = 0.002
_MIN_CASING_PROBABILITY = 0.02
_MIN_SHARE = 0.005
_SECOND = itemgetter(1)

Lemmas = tuple[tuple[Analysis, float], ...]  # of one tag, likeliest first


class Bias(NamedTuple):
    """What is added to the scores of a form's tags."""

    by_tag: dict[int, float]
    others: float

    def dense(self, n_tags: int) -> Floats:
        added = np.full(n_tags, self.others, dtype=np.float32)
        added[list(self.by_tag)] = list(self.by_tag.values())
        return added


@dataclass(slots=True)
class WordType:
    """All that is worked out once for a form."""

    form: str
    vector: bytes  # int8
    entry: int  # the lexicon's, of the form or else of the word that it ends in
    entry_weight: float
    attested: Sequence[Row]
    recased: Sequence[Sequence[Row]]  # of its spellings with fewer capitals
    is_opaque: bool
    bias: Bias | None = None
    lemmas: dict[int, Lemmas] = field(default_factory=dict)  # by tag, as they are needed


def vectors_of(words: Sequence[WordType]) -> Floats:
    steps = np.frombuffer(b"".join([word.vector for word in words]), np.int8)
    return steps.reshape(len(words), -1) * np.float32(1 / 127)


class Lemmatizer:
    def __init__(self, runner: Runner, tables: Tables, generator: CandidateGenerator) -> None:
        self._runner = runner
        self._tables = tables
        self._generator = generator
        self._tags = generator.dictionary.tags
        self._categories = list(map(category, self._tags))
        self._listed = WordList(tables.lemmas)
        self._by_ending: dict[tuple[str, str], dict[str, None]] = {}
        for edit, categories in chain.from_iterable(tables.entries):
            if not (edit.old_prefix or edit.new_prefix or edit.old_infix or edit.new_infix):
                for name in categories:
                    self._by_ending.setdefault((edit.old_suffix, name), {})[edit.new_suffix] = None

    def word_type(self, form: str, vector: bytes, entry: int, head: int, length: int) -> WordType:
        """The last three are its columns ENTRY, HEAD_ENTRY and HEAD_LENGTH."""
        rows_of = self._generator.dictionary.rows
        others = () if form.islower() else dict.fromkeys((form.lower(), form.capitalize()))
        recased = tuple(rows for other in others if other != form and (rows := rows_of(other)))
        is_opaque = self._generator.is_opaque(form)
        weight = _ENTRY_WEIGHT if entry else _HEAD_WEIGHTS[length]
        return WordType(form, vector, entry or head, weight, rows_of(form), recased, is_opaque)

    def fill(self, wanted: Sequence[tuple[WordType, int]]) -> None:
        """Gives each word its `lemmas` for the tag beside it."""
        unseen = []
        for word, tag_id in wanted:
            if weights := self._attested(word, tag_id):
                word.lemmas[tag_id] = self._ranked(tag_id, weights)
            else:
                unseen.append((word, tag_id))
        for start in range(0, len(unseen), self._runner.batch_size):
            words, tag_ids = zip(*unseen[start : start + self._runner.batch_size], strict=True)
            edits, casings = self._runner.fetch("rules", vectors_of(words), np.array(tag_ids))
            places = np.flatnonzero(edits >= math.log(_MIN_EDIT_PROBABILITY))
            likely: list[list[tuple[Edit, float]]] = [[] for _ in words]
            for place, log in zip(places.tolist(), edits.ravel()[places].tolist(), strict=True):
                row, edit_id = divmod(place, edits.shape[1])
                likely[row].append((self._tables.edits[edit_id], math.exp(log)))
            for word, tag_id, its, shares in zip(
                words, tag_ids, likely, casings.tolist(), strict=True
            ):
                word.lemmas[tag_id] = self._ranked(tag_id, self._guessed(word, tag_id, its, shares))

    def _attested(self, word: WordType, tag_id: int) -> dict[str, float]:
        """The form's own with this tag or this category; then those of other capitals."""
        if word.attested and (found := self._closest(word.attested, tag_id)):
            return found
        if word.is_opaque:
            return {word.form: 1.0}
        for rows in word.recased:
            if found := self._closest(rows, tag_id):
                return found
        return {}

    def _closest(self, rows: Sequence[Row], tag_id: int) -> dict[str, float]:
        weights: dict[str, float] = {}
        for lemma, its_tag, count in rows:
            if its_tag == tag_id:
                weights[lemma] = weights.get(lemma, 0.0) + count
            elif self._categories[its_tag] == self._categories[tag_id]:
                weights[lemma] = weights.get(lemma, 0.0) + _OTHER_TAG * math.sqrt(count)
        return weights

    def _guessed(
        self, word: WordType, tag_id: int, edits: list[tuple[Edit, float]], casings: list[float]
    ) -> dict[str, float]:
        form, lower = word.form, word.form.lower()
        lowered: dict[str, float] = {}
        weight = word.entry_weight
        for edit, categories in self._tables.entries[word.entry]:
            if lemma := edit.new_suffix if lower == edit.old_suffix else edit.apply(lower):
                fits = not categories or self._categories[tag_id] in categories
                lowered[lemma] = lowered.get(lemma, 0.0) + weight * (1 if fits else _OTHER_CATEGORY)
        if sum(lowered.values()) // _ENTRY_WEIGHT != 1:  # else the lexicon has the one answer
            for edit, probability in edits:
                if lemma := edit.apply(lower):
                    odds = _LISTED_LEMMA_ODDS if lemma in self._listed else 1.0
                    lowered[lemma] = lowered.get(lemma, 0.0) + probability * odds
            if not any(map(self._is_known, lowered)):  # the network is weak on rare edits
                for lemma, share in self._generator.guesser.by_tag(lower, tag_id).items():
                    lowered[lemma] = lowered.get(lemma, 0.0) + _COUNTED_WEIGHT * share
                if self._by_ending:
                    lowered |= self._by_analogy(lower, self._categories[tag_id])

        weights: dict[str, float] = {}
        if form.isupper() and self._tags[tag_id].upos == "PROPN":
            casings[Casing.CAPITAL] -= _ACRONYM_LOG_ODDS
        for casing, log_share in enumerate(casings):
            if (share := math.exp(log_share)) >= _MIN_CASING_PROBABILITY:
                for lemma, weight in lowered.items():
                    if len(lemma) == 1 and lower[:3].isalpha() and len(lower) > 2:
                        weight *= _STUMP_ODDS
                    lemma = recased(lemma, form, casing)
                    weights[lemma] = weights.get(lemma, 0.0) + share * weight
        if len(weights) > 1:
            upos = self._tags[tag_id].upos
            for lemma in weights:
                weights[lemma] *= self._generator.guesser.lemma_odds(lemma, upos)
        weights, advice = weights or {form: 1.0}, self._generator.advice
        return advice.steer_lemmas(form, self._tags[tag_id], weights) if advice else weights

    def _is_known(self, lemma: str) -> bool:
        return lemma in self._generator.dictionary.known_lemmas or lemma in self._listed

    def _by_analogy(self, lower: str, its_category: str) -> dict[str, float]:
        """Known lemmas that the lexicon's changes of ending lead to: `protejam`, `proteger`."""
        lemmas = (
            lower[:-length] + ending
            for length in range(_MIN_ANALOGY, min(len(lower) - _MIN_ANALOGY, _MAX_ANALOGY) + 1)
            for ending in self._by_ending.get((lower[-length:], its_category), ())
        )
        return dict.fromkeys(filter(self._is_known, lemmas), _ANALOGY_WEIGHT)

    def _ranked(self, tag_id: int, weights: dict[str, float]) -> Lemmas:
        tag = self._tags[tag_id]
        if len(weights) == 1:
            [lemma] = weights
            return ((Analysis(lemma, tag), 1.0),)
        total = sum(weights.values())
        ranked = sorted(weights.items(), key=_SECOND, reverse=True)
        least = min(_MIN_SHARE * total, ranked[0][1])
        return tuple((Analysis(lemma, tag), w / total) for lemma, w in ranked if w >= least)
