"""The tags that a form may have, whatever its context. `hmm` and `seq2seq` choose among them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lemmata.document import ABSENT
from lemmata.lemmas.cache import FormCache
from lemmata.lemmas.casing import with_fewer_capitals
from lemmata.lemmas.corpus import CorpusWords, shape
from lemmata.lemmas.emoji import is_emoji
from lemmata.lemmas.endings import TagGuesser, TagShares, normalized
from lemmata.lemmas.labels import UNLISTED
from lemmata.lemmas.sources import Sources
from lemmata.lemmas.variants import Variants

QUOTES = ('"', "``", "''", *"„“”«»‚‘’‹›'‟‛⹂")

# Chosen on NerKor's and Bosque's dev sets.
_CLOSED_COUNT = 6  # a form seen this often has shown all of its tags
_GUESS_COUNT = 0.5  # the guesses for a rarer one weigh as much as so many occurrences
_LISTED_SHARE = 0.8  # of the guesses, for what the dictionary says
# What the same word with fewer capitals weighs against the form's own guesses, if its capitals...
_FORCED_CAPITAL_WEIGHT = 0.5  # may be the sentence's or a headline's,
_OWN_CAPITAL_WEIGHT = 0.003  # or not.
_RECASED_SEEN = 4.0  # each time that it was seen adds so many times as much
_MIN_EMOJI = 3  # different ones with a tag, for it to be the corpus's convention
_MAX_TAGS = 20
_MIN_SHARE = 1e-4
_MIN_SEEN_SHARE = 5e-3  # rarer tags of a seen form are mostly slips of annotation
_MISSED = 0.04  # of a form's tags are not among its priors, over one more than the form's count

_OPENS_SENTENCE = re.compile(r"[:.!?…\"'„“«»‘‚(–—-]+|``")


class Priors(NamedTuple):
    """The tags of one form."""

    shares: TagShares  # never empty; likeliest first
    n_seen: int  # occurrences of the form in the training corpus

    @property
    def coverage(self) -> float:
        """The probability that the right tag is among these."""
        return 1 - _MISSED / (1 + self.n_seen)


def initial_capitals(forms: Sequence[str]) -> list[bool]:
    """Tell which words have a capital in a place where any word would have one."""
    return [
        form[0].isupper() and (at == 0 or _OPENS_SENTENCE.fullmatch(forms[at - 1]) is not None)
        for at, form in enumerate(forms)
    ]


class TagPriors:
    """`priors.of[form, initial]` gives a form's tags; `initial_capitals` says what `initial` is."""

    def __init__(
        self, corpus: CorpusWords, sources: Sources | None = None, n_cached: int = 1 << 15
    ) -> None:
        self.corpus, self.n_cached = corpus, n_cached
        self.of = FormCache(self._priors, n_cached)
        self._sources = sources
        self._guesser = TagGuesser(corpus)
        marks = map(self._punctuation_tags, (*QUOTES, "(", ",", "."))
        self._quote_tags = next(filter(None, marks), [])

    def fixed_tags(self, form: str) -> list[int]:
        """Return the tags of a quotation mark or an emoji, which a corpus may never have seen."""
        if form in QUOTES:
            return self._punctuation_tags(form) or self._quote_tags
        if not is_emoji(form):
            return []
        usual, rows = self._emoji_tags[form.isascii()], self.corpus.rows(form)
        return usual if not rows or rows[0][1] in usual else []

    @cached_property
    def _emoji_tags(self) -> list[list[int]]:
        """The tag of new emoji, and of new emoticons: that of the corpus's own, or else SYM."""
        corpus = self.corpus
        signs = dict.fromkeys(map(corpus.forms.__getitem__, corpus.rows_of_shape(".")[::-1]))
        seen = list(filter(is_emoji, signs))
        found = []
        for is_emoticon in (False, True):
            alike = [form for form in seen if form.isascii() == is_emoticon] or seen
            counts = Counter(corpus.rows(form)[0][1] for form in alike)
            usual = [tag for tag, n in counts.most_common(1) if n >= _MIN_EMOJI]
            found.append(usual or list(corpus.tags_of.get("SYM", ()))[:1])
        return found

    @cached_property
    def _n_rows(self) -> list[float]:
        n_rows: list[float] = self.corpus.tag_counts(distinct=True).tolist()
        return n_rows

    def _punctuation_tags(self, form: str) -> list[int]:
        """Return a mark's two commonest, since one may open and the other close."""
        tags, seen = self.corpus.tags, dict.fromkeys(tag for _, tag, _ in self.corpus.rows(form))
        return [tag for tag in seen if tags[tag].upos in ("PUNCT", ABSENT)][:2]

    def _priors(self, key: tuple[str, bool]) -> Priors:
        form, initial = key
        weights: TagShares = {}
        rows = self.corpus.rows(str(form))  # `Variants` go by their likeliest
        n_seen = sum(count for _, _, count in rows)
        if isinstance(form, Variants):
            for spelling, share in form.shares:
                _add(weights, self.of[spelling, initial].shares, share)
        elif fixed := self.fixed_tags(form):
            weights = dict.fromkeys(fixed, 1.0)
        else:
            for _, tag_id, count in rows:
                weights[tag_id] = weights.get(tag_id, 0.0) + count
            if n_seen < _CLOSED_COUNT:
                guesses = self._guess(form, initial)
                if self._sources and self._sources.advice:
                    guesses = self._sources.advice.favoured(form, guesses)
                _add(weights, guesses, _GUESS_COUNT)
        total = sum(weights.values())
        ranked = sorted(weights, key=weights.__getitem__, reverse=True)[:_MAX_TAGS]
        least = weights[ranked[0]] * (_MIN_SEEN_SHARE if n_seen else _MIN_SHARE)
        return Priors(
            {tag: weights[tag] / total for tag in ranked if weights[tag] >= least}, n_seen
        )

    def _guess(self, form: str, initial: bool) -> TagShares:
        if self.corpus.is_opaque(form):
            return self._guesser.by_shape(form)
        guesses = self._guesser.by_ending(form)
        if listed := self._listed(form, guesses):
            guesses = {tag: (1 - _LISTED_SHARE) * share for tag, share in guesses.items()}
            _add(guesses, listed, _LISTED_SHARE)
        form_shape = shape(form)
        for other in with_fewer_capitals(form) if form_shape in "CU" else ():
            if shape(other) != "U":
                found = self.of[other, False]
                is_forced = initial or form_shape == "U"
                weight = _FORCED_CAPITAL_WEIGHT if is_forced else _OWN_CAPITAL_WEIGHT
                weight *= 1 + _RECASED_SEEN * min(found.n_seen, _CLOSED_COUNT)
                _add(guesses, found.shares, weight)
        return normalized(guesses) or self._guesser.by_shape(form)

    def _listed(self, form: str, by_ending: TagShares) -> TagShares:
        """Return the tags that the dictionary has for this very spelling, weighed by its ending.

        That it lacks a word says something too: a full one has nearly every verb, but few names.
        """
        if not self._sources:
            return {}
        readings, labels = self._sources.weighted_readings(form), self._sources.labels
        rows = [w * labels.shares(r.label) for r, _, w in readings if r.spelling == form]
        if not readings and UNLISTED in labels.parts:
            unlisted = labels.shares(UNLISTED)
            return normalized(
                {n: p * unlisted.item(n) / (self._n_rows[n] + 1) for n, p in by_ending.items()}
            )
        if not rows:
            return {}
        shares = sum(rows[1:], rows[0])
        likely = np.flatnonzero(shares > 0.003 * shares.max()).tolist()
        return normalized(
            {n: shares.item(n) * (by_ending.get(n, 0.0) + 1e-3) ** 0.5 for n in likely}
        )


def _add(weights: TagShares, shares: TagShares, factor: float) -> None:
    for tag_id, share in shares.items():
        weights[tag_id] = weights.get(tag_id, 0.0) + factor * share
