"""The analyses that a form may have, for every engine. Each is grounded and has a seen tag."""

import math
import re
from collections import defaultdict
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from lemmata.document import Analysis
from lemmata.lexicon.dictionary import Dictionary, shape
from lemmata.lexicon.edits import Edit, learn_edit

# Chosen on NerKor's dev set.
_CLOSED_COUNT = 10  # a form seen this often has shown all of its analyses
_GUESS_COUNT = 0.3  # the guesses for a rarer one weigh as much as so many occurrences
_BACK_OFF = 10  # an ending that n rows share leaves 10 / (n + 10) of its weight to shorter ones
_RULES_PER_ENDING = 24
_KNOWN_LEMMA_ODDS = 5.0
_KNOWN_UPOS_ODDS = 4.0  # on top of that, if the lemma is known with this UPOS
_RECASED_WEIGHT = 0.5
_MAX_GUESSES = 30
_MIN_SHARE = 1e-4
_MIN_RESEMBLANCE = 0.6

_MAX_WORD_CHARS = 64
_ADDRESS = re.compile(r"://|^www\.|^mailto:|\w@\w", re.IGNORECASE)


class Candidates(NamedTuple):
    log_priors: dict[Analysis, float]  # never empty; likeliest first
    n_seen: int  # occurrences of the form in the training corpus


class CandidateGenerator:
    def __init__(self, dictionary: Dictionary) -> None:
        self.dictionary = dictionary
        self.candidates = lru_cache(maxsize=1 << 14)(self._generate)

    def is_grounded(self, form: str, lemma: str) -> bool:
        """Whether a lemma that an engine thought of itself may be given to `form`."""
        if lemma == form:
            return True
        if not lemma or self._is_opaque(form):
            return False
        edit = learn_edit(form, lemma)
        if edit and self._is_trusted(edit, lemma):
            return True
        return (
            lemma in self.dictionary.known_lemmas
            and SequenceMatcher(None, form.lower(), lemma.lower()).ratio() >= _MIN_RESEMBLANCE
        )

    def _generate(self, form: str) -> Candidates:
        attested = self.dictionary.lookup(form)
        count = sum(attested.values())
        weights: defaultdict[Analysis, float] = defaultdict(float, attested)
        if count < _CLOSED_COUNT:
            for analysis, share in self._guess_any_case(form).items():
                weights[analysis] += _GUESS_COUNT * share
        total = sum(weights.values())
        ranked = sorted(weights, key=weights.__getitem__, reverse=True)
        log_priors = {
            analysis: math.log(weights[analysis] / total)
            for analysis in ranked[: _MAX_GUESSES + len(attested)]
            if analysis in attested or weights[analysis] >= _MIN_SHARE * weights[ranked[0]]
        }
        return Candidates(log_priors, count)

    def _guess_any_case(self, form: str) -> dict[Analysis, float]:
        """A capital may be the sentence's or a headline's, and not the word's own."""
        if self._is_opaque(form):
            return self._tags_by_shape(form)
        guesses = defaultdict(float, self._guess(form))
        recased = [form.lower(), form.capitalize()] if shape(form) in "CU" else []
        for other in dict.fromkeys(recased):
            if other != form:
                found = self.candidates(other)
                weight = _RECASED_WEIGHT * (1 + min(found.n_seen, _CLOSED_COUNT))
                for analysis, log_prior in found.log_priors.items():
                    guesses[analysis] += weight * math.exp(log_prior)
        return _normalized(guesses) or self._tags_by_shape(form)

    def _guess(self, form: str) -> dict[Analysis, float]:
        """Tries the rules of the words that end alike. Longer endings count for more."""
        guesses: defaultdict[Analysis, float] = defaultdict(float)
        lemmas: dict[Edit | None, str | None] = {None: None}
        unspent = 1.0
        # Each set of rows once, longest ending first; words with no ending in common do not count.
        endings = [rows for length, rows in self.dictionary.neighbourhoods(form) if length]
        for rows in dict.fromkeys(reversed(endings)):
            weight = unspent / (len(rows) + _BACK_OFF)
            for (edit, tag), n_rows in self.dictionary.rules(rows)[:_RULES_PER_ENDING]:
                if edit and edit not in lemmas:
                    made = edit.apply(form)
                    lemmas[edit] = made if made and self._is_trusted(edit, made) else None
                if lemma := lemmas[edit]:
                    guesses[Analysis(lemma, tag)] += weight * n_rows
            unspent = weight * _BACK_OFF
            if unspent < _MIN_SHARE:
                break
        for analysis in guesses:
            if analysis.lemma in self.dictionary.known_lemmas:
                same_upos = (analysis.lemma, analysis.tag.upos) in self.dictionary.lemmas_with_upos
                guesses[analysis] *= _KNOWN_LEMMA_ODDS * (_KNOWN_UPOS_ODDS if same_upos else 1)
        return _normalized(guesses)

    def _tags_by_shape(self, form: str) -> dict[Analysis, float]:
        """The form as its own lemma, with the tags of the uninflected words of its shape."""
        endings = [rows for length, rows in self.dictionary.neighbourhoods(form) if length == 0]
        rules = self.dictionary.rules(endings[0])[: 2 * _RULES_PER_ENDING] if endings else []
        counts = {tag: n_rows for (edit, tag), n_rows in rules if edit == Edit()}
        counts = counts or dict.fromkeys(self.dictionary.tags[:_MAX_GUESSES], 1)
        return _normalized({Analysis(form, tag): n_rows for tag, n_rows in counts.items()})

    def _is_opaque(self, form: str) -> bool:
        """Addresses, bare numbers, signs, foreign scripts and blobs have no ending to take off."""
        return (
            len(form) > _MAX_WORD_CHARS
            or bool(_ADDRESS.search(form))
            or self.dictionary.alphabet.isdisjoint(form.lower())
        )

    def _is_trusted(self, edit: Edit, lemma: str) -> bool:
        """An edit seen once is often a typing error, so it may only lead to a known lemma."""
        n_rows = self.dictionary.edit_counts.get(edit, 0)
        return n_rows > 1 or (n_rows == 1 and lemma in self.dictionary.known_lemmas)


def _normalized(weights: dict[Analysis, float]) -> dict[Analysis, float]:
    total = sum(weights.values())
    return {analysis: weight / total for analysis, weight in weights.items()}
