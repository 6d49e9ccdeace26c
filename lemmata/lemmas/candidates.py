"""The analyses that a form may have, for every engine. Each is grounded and has a seen tag."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from lemmata.document import ABSENT, Analysis
from lemmata.lemmas.advice import Advice
from lemmata.lemmas.dictionary import Dictionary, shape
from lemmata.lemmas.edits import learn_edit
from lemmata.lemmas.guesser import Guesser, Shares, normalized

# Chosen on NerKor's and Bosque's dev sets.
_CLOSED_COUNT = 6  # a form seen this often has shown all of its analyses
_GUESS_COUNT = 0.5  # the guesses for a rarer one weigh as much as so many occurrences
# What the same word with fewer capitals weighs against the form's own guesses, if its capitals...
_FORCED_CAPITAL_WEIGHT = 0.5  # may be the sentence's or a headline's,
_OWN_CAPITAL_WEIGHT = 0.003  # or not.
_RECASED_SEEN = 4.0  # each time that it was seen adds so many times as much
_MAX_CANDIDATES = 20
_MIN_SHARE = 1e-4
_MIN_SEEN_SHARE = 5e-3  # rarer analyses of a seen form are mostly slips of annotation
_MIN_RESEMBLANCE = 0.6

MAX_WORD_CHARS = 64  # a longer token is no word, and is kept out of caches
_ADDRESS = re.compile(r"://|^www\.|^mailto:|\w@\w", re.IGNORECASE)
QUOTES = ('"', "``", "''", *"„“”«»‚‘’‹›'‟‛⹂")
_OPENS_SENTENCE = re.compile(r"[:.!?…\"'„“«»‘‚(–—-]+|``")


class Candidates(NamedTuple):
    log_priors: dict[Analysis, float]  # never empty; likeliest first
    n_seen: int  # occurrences of the form in the training corpus


def initial_capitals(forms: Sequence[str]) -> list[bool]:
    """Which words have a capital in a place where any word would have one."""
    return [
        form[0].isupper() and (at == 0 or _OPENS_SENTENCE.fullmatch(forms[at - 1]) is not None)
        for at, form in enumerate(forms)
    ]


def with_fewer_capitals(form: str) -> Sequence[str]:
    if form.islower():
        return ()
    return [other for other in dict.fromkeys((form.lower(), form.capitalize())) if other != form]


class CandidateGenerator:
    def __init__(
        self, dictionary: Dictionary, advice: Advice | None = None, n_cached: int = 1 << 15
    ) -> None:
        self.n_cached = n_cached  # forms, here and in what is built on this
        self.dictionary = dictionary
        self.advice = advice
        self.guesser = Guesser(dictionary, n_cached // 2)
        self._has_lowering = any(edit and edit.lower for edit in dictionary.edits)
        # Whichever quotation marks the corpus has, all of them are punctuation.
        marks = (a.tag for form in (*QUOTES, "(", ",", ".") for a in dictionary.lookup(form))
        self._quote_tag = next((tag for tag in marks if tag.upos in ("PUNCT", ABSENT)), None)
        self._cached = lru_cache(maxsize=n_cached)(self._generate)

    def candidates(self, form: str, initial: bool = False) -> Candidates:
        """`initial` is what `initial_capitals` says of the word."""
        generate = self._cached if len(form) <= MAX_WORD_CHARS else self._generate
        return generate(form, initial)

    def usual_case(self, forms: Sequence[str]) -> Sequence[str]:
        """A sentence in ALL CAPS as the corpus would have written it; any other as it is."""
        if not "".join(forms).isupper():
            return forms
        first, *rest = (
            max(
                (form.lower(), form.capitalize(), form),
                key=lambda spelling: sum(self.dictionary.lookup(spelling).values()),
            )
            for form in forms
        )
        return [first[0].upper() + first[1:], *rest]

    def is_grounded(self, form: str, lemma: str) -> bool:
        """Whether a lemma that an engine thought of itself may be given to `form`."""
        if lemma == form:
            return True
        if not lemma or self.is_opaque(form):
            return False
        edit = learn_edit(form, lemma)
        if edit and self.guesser.trusts(edit, lemma):
            return True
        return (
            lemma in self.dictionary.known_lemmas
            and SequenceMatcher(None, form.lower(), lemma.lower()).ratio() >= _MIN_RESEMBLANCE
        )

    def is_settled(self, form: str) -> bool:
        """Whether no engine may look beyond the form's candidates."""
        return form in QUOTES and self._quote_tag is not None

    def _generate(self, form: str, initial: bool) -> Candidates:
        attested = self.dictionary.lookup(form)
        n_seen = sum(attested.values())
        if form in QUOTES:
            marks = (a for a in attested if a.tag.upos in ("PUNCT", ABSENT))
            if analysis := next(marks, self._quote_tag and Analysis(form, self._quote_tag)):
                return Candidates({analysis: 0.0}, n_seen)
        weights: defaultdict[Analysis, float] = defaultdict(float, attested)
        if n_seen < _CLOSED_COUNT:
            guesses = self._guess(form, initial)
            if self.advice:
                guesses = self.advice.steer(form, guesses)
            for analysis, share in guesses.items():
                weights[analysis] += _GUESS_COUNT * share
        total = sum(weights.values())
        ranked = sorted(weights, key=weights.__getitem__, reverse=True)[:_MAX_CANDIDATES]
        least = weights[ranked[0]] * (_MIN_SEEN_SHARE if n_seen else _MIN_SHARE)
        log_priors = {a: math.log(weights[a] / total) for a in ranked if weights[a] >= least}
        return Candidates(log_priors, n_seen)

    def _guess(self, form: str, initial: bool) -> Shares:
        if self.is_opaque(form):
            return self.guesser.by_shape(form)
        guesses = self.guesser.by_ending(form)
        its_shape = shape(form)
        if its_shape in "CU":
            forced = initial or its_shape == "U"
            for other in with_fewer_capitals(form):
                if shape(other) != "U":
                    found = self.candidates(other)
                    weight = _FORCED_CAPITAL_WEIGHT if forced else _OWN_CAPITAL_WEIGHT
                    weight *= 1 + _RECASED_SEEN * min(found.n_seen, _CLOSED_COUNT)
                    for (lemma, tag), log_prior in found.log_priors.items():
                        analysis = Analysis(lemma if self._has_lowering else form, tag)
                        guesses[analysis] = guesses.get(analysis, 0) + weight * math.exp(log_prior)
        return normalized(guesses) or self.guesser.by_shape(form)

    def is_opaque(self, form: str) -> bool:
        """Addresses, bare numbers, signs, foreign scripts and blobs have no ending to take off."""
        if len(form) > MAX_WORD_CHARS or (not form.isalpha() and _ADDRESS.search(form)):
            return True
        is_ordinal = form[0].isdigit() and form[-1] == "."
        return not is_ordinal and self.dictionary.alphabet.isdisjoint(form.lower())
