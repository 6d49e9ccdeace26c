"""A form's lemmas, given its tag: from the dictionary, or else by the network's edit rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np

from lemmata.corpus.tags import category
from lemmata.crf.chain import Floats
from lemmata.crf.features import Tables
from lemmata.crf.rules import recased
from lemmata.document import Analysis
from lemmata.lexicon.candidates import CandidateGenerator
from lemmata.runtime.runner import Runner

# Chosen on the dev sets of NerKor, Bosque and GSD. Each is a factor on an edit's probability.
_KNOWN_POWER = 0.7  # of the guesser's odds for a lemma that the corpus has
_LISTED_LEMMA_ODDS = 8.0  # for one that the lexicon has
_ENTRY_WEIGHT = 30.0  # added for the lexicon's own lemma of the form,
_HEAD_WEIGHT = 0.5  # and for that of the word that the form ends in
_OTHER_CATEGORY = 0.002  # a factor on those two
_MIN_EDIT_PROBABILITY = 0.001
_MIN_SHARE = 0.005
_SECOND = itemgetter(1)

Lemmas = tuple[tuple[Analysis, float], ...]  # of one tag, likeliest first


@dataclass(slots=True)
class WordType:
    """All that is worked out once for a form."""

    form: str
    vector: bytes  # int8
    entry: int
    head_entry: int
    attested: dict[Analysis, int]
    bias: Floats | None = None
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
        self._listed = frozenset(tables.lemmas.split("\n"))

    def fill(self, wanted: Sequence[tuple[WordType, int]]) -> None:
        """Gives each word its `lemmas` for the tag beside it."""
        unseen = []
        for word, tag_id in wanted:
            if weights := self._attested(word, tag_id):
                word.lemmas[tag_id] = self._ranked(word.form, tag_id, weights)
            else:
                unseen.append((word, tag_id))
        for start in range(0, len(unseen), self._runner.batch_size):
            batch = unseen[start : start + self._runner.batch_size]
            words, tag_ids = zip(*batch, strict=True)
            edits, casings = self._runner.fetch("rules", vectors_of(words), np.array(tag_ids))
            rows, edit_ids = np.nonzero(edits >= math.log(_MIN_EDIT_PROBABILITY))
            likely: list[list[tuple[int, float]]] = [[] for _ in batch]
            shares = np.exp(edits[rows, edit_ids]).tolist()
            for row, edit_id, share in zip(rows.tolist(), edit_ids.tolist(), shares, strict=True):
                likely[row].append((edit_id, share))
            for (word, tag_id), its, casing in zip(
                batch, likely, np.exp(casings).tolist(), strict=True
            ):
                weights = self._guessed(word, tag_id, its, casing)
                word.lemmas[tag_id] = self._ranked(word.form, tag_id, weights)

    def _attested(self, word: WordType, tag_id: int) -> dict[str, float]:
        """The form's own with this tag or else this category; then those of other capitals."""
        if found := self._closest(word.attested, tag_id):
            return found
        form = word.form
        if self._generator.is_opaque(form):
            return {form: 1.0}
        for other in dict.fromkeys([form.lower(), form.capitalize()]) if not form.islower() else ():
            if other != form and (
                found := self._closest(self._generator.dictionary.lookup(other), tag_id)
            ):
                return found
        return {}

    def _closest(self, attested: dict[Analysis, int], tag_id: int) -> dict[str, float]:
        if not attested:
            return {}
        wanted = self._tags[tag_id]
        weights: dict[str, float] = {}
        for (lemma, tag), count in attested.items():
            if tag is wanted:
                weights[lemma] = weights.get(lemma, 0.0) + count
            elif category(tag) == self._categories[tag_id]:
                weights[lemma] = weights.get(lemma, 0.0) + 0.1 * math.sqrt(count)
        return weights

    def _guessed(
        self, word: WordType, tag_id: int, edits: list[tuple[int, float]], casings: list[float]
    ) -> dict[str, float]:
        form, lower = word.form, word.form.lower()
        lowered: dict[str, float] = {}
        for edit_id, probability in edits:
            if lemma := self._tables.edits[edit_id].apply(lower):
                odds = _LISTED_LEMMA_ODDS if lemma in self._listed else 1.0
                lowered[lemma] = lowered.get(lemma, 0.0) + probability * odds
        kind, weight = (
            (word.entry, _ENTRY_WEIGHT) if word.entry else (word.head_entry, _HEAD_WEIGHT)
        )
        for edit, categories in self._tables.entries[kind]:
            if lemma := edit.new_suffix if lower == edit.old_suffix else edit.apply(lower):
                fits = not categories or self._categories[tag_id] in categories
                lowered[lemma] = lowered.get(lemma, 0.0) + weight * (1 if fits else _OTHER_CATEGORY)

        weights: dict[str, float] = {}
        upos = self._tags[tag_id].upos
        for casing, share in enumerate(casings):
            if share >= _MIN_SHARE:
                for lemma, weight in lowered.items():
                    lemma = recased(lemma, form, casing)
                    weights[lemma] = weights.get(lemma, 0.0) + share * weight
        if len(weights) > 1:
            for lemma in weights:
                weights[lemma] *= self._generator.lemma_odds(lemma, upos) ** _KNOWN_POWER
        return weights or {form: 1.0}

    def _ranked(self, form: str, tag_id: int, weights: dict[str, float]) -> Lemmas:
        tag = self._tags[tag_id]
        shares = {Analysis(lemma, tag): weight for lemma, weight in weights.items()}
        shares = self._generator.advised_lemmas(form, tag, shares)
        if len(shares) == 1:
            return ((*shares, 1.0),)  # type: ignore[return-value]
        total = sum(shares.values())
        best, *others = sorted(
            ((a, w / total) for a, w in shares.items()), key=_SECOND, reverse=True
        )
        return (best, *(other for other in others if other[1] >= _MIN_SHARE))
