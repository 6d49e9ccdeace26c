"""What the corpus's words that end alike say of a new form: its edit, and its tag.

Both are TnT's suffix model (Brants 2000): longer endings count for more, and back off to shorter.
"""

from bisect import bisect_left
from collections import Counter
from functools import cache, lru_cache, partial

import numpy as np

from lemmata.lemmas.corpus import CorpusWords
from lemmata.lemmas.edits import Edit

# An ending that n rows share leaves k / (n + k) of its weight to shorter ones. Chosen on dev sets.
_EDIT_BACK_OFF, _TAG_BACK_OFF = 3, 10
_RULES_PER_ENDING = 16
_NEGLIGIBLE = 1e-3
# Most edits give non-words, so a tag is likelier by these factors if its edit gives a lemma that...
_SAME_CATEGORY_ODDS = 60.0  # is known in that category (for each of its forms),
_KNOWN_ODDS = 2.0  # or is known at all.
_MIN_TAG_ROWS = 5  # a rarer tag takes the edits of its whole category
_UNINFLECTED_SHARE = 0.95
_N_CACHED = 1 << 13

TagShares = dict[int, float]


class EditGuesser:
    """Gives the edits that a form may take with a tag."""

    def __init__(self, corpus: CorpusWords) -> None:
        self._corpus = corpus
        self._caseless = [edit and edit.caseless() for edit in corpus.edits]
        self.n_rows: Counter[Edit | None] = Counter()  # of each caseless edit
        for edit, caseless in zip(corpus.edits, self._caseless, strict=True):
            self.n_rows[caseless] += corpus.edit_counts.get(edit, 0)
        self._keeps_form = np.array([edit == Edit() for edit in self._caseless])
        self._rows = cache(corpus.edits_of)
        self.is_uninflected = cache(self._keeps_forms)  # whether a tag's forms are their lemmas
        self._commonest = lru_cache(_N_CACHED)(self._commonest_edits)

    def _keeps_forms(self, tag_id: int) -> bool:
        edits = self._rows((tag_id,))[1]
        n_kept = int(self._keeps_form[np.asarray(edits)].sum())
        return n_kept >= _UNINFLECTED_SHARE * (len(edits) + 1)

    def edits(self, endings: list[range], tag_id: int) -> dict[Edit, float]:
        """Return the probabilities of edits for a form with these `neighbourhoods` and this tag."""
        tag_ids: tuple[int, ...] = (tag_id,)
        if len(self._rows(tag_ids)[0]) < _MIN_TAG_ROWS:
            tag_ids = self._corpus.tags_of[self._corpus.categories[tag_id]]
        rows, _ = self._rows(tag_ids)
        parts = [(bisect_left(rows, r.start), bisect_left(rows, r.stop)) for r in reversed(endings)]
        shares: dict[Edit, float] = {}
        unspent = 1.0
        for first, after in dict.fromkeys([*parts, (0, len(rows))]):
            if after > first:
                weight = unspent / (after - first + _EDIT_BACK_OFF)
                for edit, n_rows in self._commonest(tag_ids, first, after):
                    shares[edit] = shares.get(edit, 0.0) + weight * n_rows
                if (unspent := weight * _EDIT_BACK_OFF) < _NEGLIGIBLE:
                    break
        return shares

    def _commonest_edits(
        self, tag_ids: tuple[int, ...], first: int, after: int
    ) -> list[tuple[Edit, int]]:
        commonest = Counter(self._rows(tag_ids)[1][first:after]).most_common(_RULES_PER_ENDING)
        return [(edit, n) for number, n in commonest if (edit := self._caseless[number])]


class TagGuesser:
    """Gives the tags that a form may have, whatever its context."""

    def __init__(self, corpus: CorpusWords) -> None:
        self._corpus = corpus
        self._rules = lru_cache(_N_CACHED)(
            partial(corpus.commonest_rules, n_rules=_RULES_PER_ENDING)
        )

    def by_ending(self, form: str) -> TagShares:
        """Return nothing if no word of the form's shape ends in the same character."""
        corpus = self._corpus
        by_edit: dict[int, dict[int, float]] = {}  # edit -> tag -> weight
        unspent = 1.0
        for rows in dict.fromkeys(reversed(corpus.neighbourhoods(form)[1:])):
            weight = unspent / (len(rows) + _TAG_BACK_OFF)
            for edit_id, tag_id, n_rows in self._rules(rows):
                tags = by_edit.setdefault(edit_id, {})
                tags[tag_id] = tags.get(tag_id, 0.0) + weight * n_rows
            if (unspent := weight * _TAG_BACK_OFF) < _NEGLIGIBLE:
                break
        guesses: TagShares = {}
        for edit_id, tags in by_edit.items():
            if (edit := corpus.edits[edit_id]) and (lemma := edit.apply(form)):
                is_known = lemma in corpus.known_lemmas
                # An edit that was seen once is often a typing error.
                for tag_id, weight in (
                    tags.items() if is_known or corpus.edit_counts[edit] > 1 else ()
                ):
                    if is_known:
                        n_forms = corpus.lemma_counts(corpus.categories[tag_id]).get(lemma, 0)
                        weight *= _SAME_CATEGORY_ODDS * n_forms or _KNOWN_ODDS
                    guesses[tag_id] = guesses.get(tag_id, 0.0) + weight
        return normalized(guesses)

    def by_shape(self, form: str) -> TagShares:
        """Return the tags of the uninflected words of the form's shape."""
        corpus = self._corpus
        endings = corpus.neighbourhoods(form)
        rules = self._rules(endings[0]) if endings else ()
        counts = {tag: float(n) for edit, tag, n in rules if corpus.edits[edit] == Edit()}
        return normalized(counts or dict.fromkeys(range(len(corpus.tags))[:_RULES_PER_ENDING], 1.0))


def normalized(weights: TagShares) -> TagShares:
    """Return the weights as shares of their sum."""
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}
