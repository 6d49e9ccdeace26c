"""All that the lemmatizer draws on: the corpus, the dictionary, and an analyser's table."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

import numpy as np

from lemmata.lemmas.advice import Advice
from lemmata.lemmas.cache import MAX_WORD_CHARS, FormCache
from lemmata.lemmas.casing import Casing
from lemmata.lemmas.corpus import CorpusWords
from lemmata.lemmas.dictionary import Dictionary, Reading
from lemmata.lemmas.endings import EditGuesser
from lemmata.lemmas.labels import LabelModel, Meaning
from lemmata.runtime.softmax import softmax

# Log-probabilities, chosen on dev sets.
_MIN_RIGHT = -3.0  # of a reading's lemma; a less likely reading is ignored
MIN_CATEGORY = -3.0  # of a category that a reading may have
_MIN_HYPHEN_EDITS = 10
_MAX_PREFIX, _MIN_PREFIXED = 7, 4  # letters
_N_CACHED = 1 << 13


class Sources:
    """Holds a model's tables, and answers what the steps of the lemmatizer ask of them."""

    def __init__(
        self,
        corpus: CorpusWords,
        dictionary: Dictionary,
        labels: LabelModel,
        advice: Advice | None = None,
    ) -> None:
        self.corpus, self.dictionary, self.labels, self.advice = corpus, dictionary, labels, advice
        self.casing = Casing(corpus)
        self.label_share = lru_cache(_N_CACHED)(self._share_of_label)
        # How many of a category's lemmas are a prefix before another of them.
        self.n_prefixed = lru_cache(_N_CACHED)(self._count_prefixed)
        self._sorted_lemmas = cache(lambda category: sorted(corpus.lemma_counts(category)))
        # The dictionary's readings of a form in lower case, each with what its label means.
        self.readings = FormCache(self._readings, _N_CACHED)

    @cached_property
    def edits(self) -> EditGuesser:
        """The corpus's edits."""
        return EditGuesser(self.corpus)

    @cached_property
    def hyphen_endings(self) -> frozenset[str]:
        """The endings that may follow a hyphen. Empty unless the corpus has such (`EU-ban`)."""
        endings = [edit.old_suffix for edit in self.edits.n_rows if edit and not edit.new_suffix]
        hyphenated = [ending[1:] for ending in endings if ending.startswith("-")]
        return frozenset(endings + hyphenated if len(hyphenated) >= _MIN_HYPHEN_EDITS else ())

    def is_word(self, form: str) -> bool:
        """Tell whether the corpus or the dictionary has a form, whatever its capitals."""
        lower, seen = form.lower(), self.corpus.first_rows
        return (
            form in seen or lower in seen or form.capitalize() in seen or bool(self.readings[lower])
        )

    def has_spelling(self, form: str) -> bool:
        """Tell whether the corpus or the dictionary has a form with just these capitals."""
        if not 0 < len(form) <= MAX_WORD_CHARS:
            return False
        if form in self.corpus.first_rows:
            return True
        return form in [reading.spelling for reading, _ in self.readings[form.lower()]]

    def categories(self, form: str) -> set[str]:
        """Return the categories that the corpus or the dictionary has for a form."""
        found = {self.corpus.categories[tag_id] for _, tag_id, _ in self.corpus.rows(form)}
        for _, meaning in self.readings[form.lower()]:
            found.update(name for name, p in meaning.categories.items() if p > MIN_CATEGORY)
        return found

    def weighted_readings(self, form: str) -> list[tuple[Reading, Meaning, float]]:
        """Return a form's readings, each with a share that grows with its lemma's frequency."""
        found = self.readings[form.lower()] if self.dictionary.has_words else []
        if len(found) < 2:
            return [(*found[0], 1.0)] if found else []
        frequency = self.dictionary.log_frequency
        shares = softmax(
            [0.5 * math.log(self.label_share(r.label)) + 0.5 * frequency(r.lemma) for r, _ in found]
        )
        return [(*pair, share) for pair, share in zip(found, shares, strict=True)]

    def n_forms(self, lemma: str, category: str) -> int:
        """Return how many rows the corpus has for a lemma in a category, whatever its capitals."""
        counts = self.corpus.lemma_counts(category)
        return counts.get(lemma) or counts.get(lemma.capitalize()) or counts.get(lemma.lower(), 0)

    def _count_prefixed(self, prefix: str, category: str) -> int:
        if len(prefix) > _MAX_PREFIX:
            return 0
        lemmas, ordered = self.corpus.lemma_counts(category), self._sorted_lemmas(category)
        first, after = (bisect_left(ordered, prefix + end) for end in ("", "\U0010ffff"))
        rests = (lemma[len(prefix) :] for lemma in ordered[first:after])
        return sum(len(rest) >= _MIN_PREFIXED and rest in lemmas for rest in rests)

    def is_listed(self, lemma: str, category: str) -> bool:
        """Tell whether the dictionary has a lemma in a category, whatever its capitals."""
        lower = lemma.lower()
        return any(
            reading.lemma.lower() == lower and meaning.categories[category] > MIN_CATEGORY
            for reading, meaning in self.readings[lower]
        )

    def _readings(self, lower: str) -> Sequence[tuple[Reading, Meaning]]:
        if not (found := self.dictionary.readings(lower)):
            return ()
        labels = self.labels
        return [(r, labels.meaning(r.label)) for r in found if labels.right(r.label) > _MIN_RIGHT]

    def _share_of_label(self, label: str) -> float:
        """Return the share of a lemma's occurrences that a form with this label has."""
        if (right := self.labels.right(label)) <= _MIN_RIGHT:
            return 0.0
        shares = self.labels.shares(label)
        # A form has the share of every tag that it suits, as `edlen` has that of twenty.
        suited = float(shares @ self._tag_shares) / shares.item(shares.argmax())
        return math.exp(right) * (min(suited, 1.0) + 1e-3)

    @cached_property
    def _tag_shares(self) -> np.ndarray:
        """The share of each tag within its category."""
        counts = self.corpus.tag_counts()
        for tag_ids in map(list, self.corpus.tags_of.values()):
            counts[tag_ids] /= counts[tag_ids].sum() or 1
        return counts.astype(np.float32)
