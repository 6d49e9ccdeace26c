"""An analyser's table, which adds and favours candidates."""

import logging
import math
from collections import Counter

from lemmata.document import Analysis, Tag
from lemmata.formats.table import Entry, Table, tag_parts
from lemmata.lemmas.dictionary import Dictionary
from lemmata.lemmas.guesser import Shares, normalized

# Chosen on NerKor's dev set, with a table from hunspell-hu.
_LEMMA_ODDS = 25.0  # for a guess with an entry's lemma
_ENTRY_ODDS = 40.0  # on top of that, if it has the entry's tags too
_ADDED_SHARE = 0.01  # of an entry that no guess agrees with, before those odds
_ADDED_TAGS = 4
_N_EXAMPLES = 3

logger = logging.getLogger(__name__)


class Advice:
    """Entries that match no tag of the model are left out, and so change nothing."""

    def __init__(self, table: Table, dictionary: Dictionary) -> None:
        self._table = table
        entries = [(form, e) for form, listed in self._table.by_form.items() for e in listed]
        parts = [(tag, tag_parts(tag)) for tag in dictionary.tags]
        self._tags: dict[frozenset[str], list[Tag]] = {  # commonest first
            wanted: [tag for tag, has in parts if wanted <= has]
            for wanted in {entry.parts for _, entry in entries}
        }
        unmatched = [(form, entry) for form, entry in entries if not self._tags[entry.parts]]
        for form, entry in unmatched:
            self._table.by_form[form].remove(entry)
        _report(table.name, len(entries), unmatched)

    def steer(self, form: str, guesses: Shares) -> Shares:
        entries = self._table.entries(form)
        if not entries:
            return guesses
        weights = dict(guesses)
        for entry in entries:
            fitting = [(a, share) for a, share in guesses.items() if entry.matches(a.tag)]
            if not any(analysis.lemma == entry.lemma for analysis, _ in fitting):
                # The form's ending tells the tag better than the tags' frequencies do.
                added: Shares = {}
                for (_, tag), share in fitting:
                    analysis = Analysis(entry.lemma, tag)
                    added[analysis] = added.get(analysis, 0) + share
                tags = enumerate(self._tags[entry.parts][:_ADDED_TAGS], 1)
                added = added or {Analysis(entry.lemma, tag): rank**-2 for rank, tag in tags}
                for analysis, share in normalized(added).items():
                    weights[analysis] = weights.get(analysis, 0) + _ADDED_SHARE * share
        for analysis in weights:
            if listed := [entry for entry in entries if entry.lemma == analysis.lemma]:
                agrees = any(entry.matches(analysis.tag) for entry in listed)
                weights[analysis] *= _LEMMA_ODDS * (_ENTRY_ODDS if agrees else 1)
        return normalized(weights)

    def tag_odds(self, form: str) -> dict[Tag, float]:
        """For an engine that scores tags first, and `steer_lemmas` after."""
        tags = (tag for e in self._table.entries(form) if e.parts for tag in self._tags[e.parts])
        return dict.fromkeys(tags, math.log(_LEMMA_ODDS * _ENTRY_ODDS))

    def steer_lemmas(self, form: str, tag: Tag, guesses: dict[str, float]) -> dict[str, float]:
        weights, added = dict(guesses), _ADDED_SHARE * sum(guesses.values())
        for lemma in dict.fromkeys(e.lemma for e in self._table.entries(form) if e.matches(tag)):
            weights[lemma] = (weights.get(lemma, 0) + added) * _LEMMA_ODDS * _ENTRY_ODDS
        return weights


def _report(name: str, n_entries: int, unmatched: list[tuple[str, Entry]]) -> None:
    message = (
        f"{name}: {len(unmatched)} of {n_entries} entries "
        f"({len(unmatched) / max(1, n_entries):.1%}) match no tag of the model"
    )
    if not unmatched:
        logger.info("%s", message)
        return
    by_tags = {entry.tags: form for form, entry in reversed(unmatched)}
    commonest = Counter(entry.tags for _, entry in unmatched).most_common(_N_EXAMPLES)
    examples = "; ".join(f"{by_tags[tags]} {tags}" for tags, _ in commonest)
    logger.warning("%s and are ignored, such as: %s", message, examples)
