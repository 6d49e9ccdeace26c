"""Analyses for a form from the training words that end alike: TnT's suffix model, over rules."""

from collections import Counter
from functools import cache, lru_cache

from lemmata.document import Analysis
from lemmata.lemmas.dictionary import Dictionary
from lemmata.lemmas.edits import Edit

# Chosen on NerKor's and Bosque's dev sets.
_BACK_OFF = 10  # an ending that n rows share leaves 10 / (n + 10) of its weight to shorter ones
_RULES_PER_ENDING = 16
_LETTER_ODDS = 10.0  # for each character that an edit needs the form to end in
_EDITS_PER_ENDING, _MAX_ENDING = 6, 12
_FEW_EDITS, _MIN_STEM, _MAX_UNSEEN_ENDING, _UNSEEN_ENDING_SHARE = 12, 3, 8, 0.05
_NEGLIGIBLE = 1e-3
_MIN_SHARE = 1e-4
# Most edits give non-words, so a lemma is likelier by these factors if it...
_SAME_UPOS_ODDS = 60.0  # is known with the same UPOS (for each of its forms),
_KNOWN_ODDS = 2.0  # or is known at all.

Shares = dict[Analysis, float]


def normalized(weights: Shares) -> Shares:
    total = sum(weights.values())
    return {analysis: weight / total for analysis, weight in weights.items()}


class Guesser:
    def __init__(self, dictionary: Dictionary, n_cached: int) -> None:
        self._dictionary = dictionary
        self._rules = lru_cache(maxsize=n_cached)(self._commonest_rules)
        self._tag_edits = cache(self._edits_by_ending)

    def by_ending(self, form: str) -> Shares:
        """Empty if no word of the form's shape ends in the same character."""
        by_edit: dict[int, dict[int, float]] = {}  # edit -> tag -> weight
        unspent = 1.0
        endings = self._dictionary.neighbourhoods(form)[1:]
        for rows in dict.fromkeys(reversed(endings)):  # each set of rows once, longest ending first
            weight = unspent / (len(rows) + _BACK_OFF)
            for edit_id, tag_id, n_rows in self._rules(rows):
                tags = by_edit.setdefault(edit_id, {})
                tags[tag_id] = tags.get(tag_id, 0.0) + weight * n_rows
            unspent = weight * _BACK_OFF
            if unspent < _NEGLIGIBLE:
                break

        guesses: dict[tuple[str, int], float] = {}
        all_tags = self._dictionary.tags
        for edit_id, tags in by_edit.items():
            edit = self._dictionary.edits[edit_id]
            if edit and (lemma := edit.apply(form)) and self.trusts(edit, lemma):
                odds: dict[str, float] = {}
                for tag_id, weight in tags.items():
                    if (upos := all_tags[tag_id].upos) not in odds:
                        odds[upos] = self.lemma_odds(lemma, upos)
                    guesses[lemma, tag_id] = guesses.get((lemma, tag_id), 0.0) + weight * odds[upos]
        total = sum(guesses.values())
        return {
            Analysis(lemma, all_tags[tag_id]): weight / total
            for (lemma, tag_id), weight in guesses.items()
            if weight >= _MIN_SHARE * total
        }

    def by_tag(self, lower: str, tag_id: int) -> dict[str, float]:
        """The shares of lemmas in lower case, from the edits of one tag that fit the form."""
        by_ending = self._tag_edits(tag_id)
        weights: dict[str, float] = {}
        for cut in range(max(1, len(lower) - _MAX_ENDING), len(lower) + 1):
            for edit, weight in by_ending.get(lower[cut:], ()):
                if (lemma := edit.apply(lower)) and self.trusts(edit, lemma):
                    weights[lemma] = weights.get(lemma, 0.0) + weight
        total = sum(weights.values())
        shares = {lemma.lower(): weight / total for lemma, weight in weights.items()}
        if "" not in by_ending and sum(map(len, by_ending.values())) < _FEW_EDITS:
            # A rare inflection has not shown all its endings, but it does leave a known stem.
            known = self._dictionary.lemma_frequencies[self._dictionary.tags[tag_id].upos]
            cuts = range(len(lower) - 1, max(_MIN_STEM, len(lower) - _MAX_UNSEEN_ENDING) - 1, -1)
            if stem := next((lower[:cut] for cut in cuts if lower[:cut] in known), None):
                shares.setdefault(stem, _UNSEEN_ENDING_SHARE)
        return shares

    def _edits_by_ending(self, tag_id: int) -> dict[str, list[tuple[Edit, float]]]:
        by_ending: dict[str, list[tuple[Edit, float]]] = {}
        for edit, n_rows in Counter(self._dictionary.edits_of(tag_id)).most_common():
            if len(its := by_ending.setdefault(edit.old_suffix, [])) < _EDITS_PER_ENDING:
                its.append((edit, n_rows * _LETTER_ODDS ** len(edit.old_suffix[:_MAX_ENDING])))
        return by_ending

    def by_shape(self, form: str) -> Shares:
        """The form as its own lemma, with the tags of the uninflected words of its shape."""
        edits, tags = self._dictionary.edits, self._dictionary.tags
        endings = self._dictionary.neighbourhoods(form)
        rules = self._rules(endings[0]) if endings else ()
        counts = {tags[tag]: n_rows for edit, tag, n_rows in rules if edits[edit] == Edit()}
        counts = counts or dict.fromkeys(tags[:_RULES_PER_ENDING], 1)
        return normalized({Analysis(form, tag): n_rows for tag, n_rows in counts.items()})

    def trusts(self, edit: Edit, lemma: str) -> bool:
        """An edit seen once is often a typing error, so it may only lead to a known lemma."""
        n_rows = self._dictionary.edit_counts.get(edit, 0)
        return n_rows > 1 or (n_rows == 1 and lemma in self._dictionary.known_lemmas)

    def _commonest_rules(self, rows: range) -> tuple[tuple[int, int, int], ...]:
        commonest = self._dictionary.count_rules(rows).most_common(_RULES_PER_ENDING)
        return tuple((edit_id, tag_id, n_rows) for (edit_id, tag_id), n_rows in commonest)

    def lemma_odds(self, lemma: str, upos: str) -> float:
        frequencies = self._dictionary.lemma_frequencies[upos]
        if lemma in frequencies:
            return _SAME_UPOS_ODDS * frequencies[lemma]
        return _KNOWN_ODDS if lemma in self._dictionary.known_lemmas else 1.0
