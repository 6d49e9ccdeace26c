"""An analyser's table at run time, which adds and favours analyses of rare forms."""

import logging
from collections import Counter

from lemmata.formats.table import Entry, Table, tag_parts
from lemmata.lemmas.corpus import CorpusWords
from lemmata.lemmas.endings import TagShares, normalized

# Chosen on NerKor's dev set, with a table from hunspell-hu.
TAG_ODDS = 1000.0  # for a tag that an entry asks for
_ADDED_SHARE = 0.01  # of the tags of an entry that no guess agrees with, before those odds
_ADDED_TAGS = 4
_CLOSED_COUNT = 6  # a form that the corpus has this often needs no advice
_N_EXAMPLES = 3

logger = logging.getLogger(__name__)


class Advice:
    """Entries that match no tag of the model are reported, and change nothing."""

    def __init__(self, table: Table, corpus: CorpusWords) -> None:
        self._table, self._corpus = table, corpus
        entries = [(form, entry) for form, listed in table.by_form.items() for entry in listed]
        parts = list(map(tag_parts, corpus.tags))
        self._tag_ids = {  # commonest first
            wanted: [tag_id for tag_id, has in enumerate(parts) if wanted <= has]
            for wanted in {entry.parts for _, entry in entries}
        }
        _report(
            table.name, len(entries), [(f, e) for f, e in entries if not self._tag_ids[e.parts]]
        )

    def lemmas(self, form: str, tag_id: int) -> list[str]:
        """Return the lemmas that the table has for a form with this tag."""
        tag = self._corpus.tags[tag_id]
        return [entry.lemma for entry in self._entries(form) if entry.matches(tag)]

    def tags(self, form: str) -> list[int]:
        """Return the tags that the table favours for a form."""
        entries = (entry for entry in self._entries(form) if entry.parts)
        return list(dict.fromkeys(tag for entry in entries for tag in self._tag_ids[entry.parts]))

    def favoured(self, form: str, guesses: TagShares) -> TagShares:
        """Return the guessed tags of a form, with those of the table added and favoured."""
        weights = dict(guesses)
        for entry in self._entries(form):
            if guesses.keys().isdisjoint(tag_ids := self._tag_ids[entry.parts]):
                weights |= {
                    n: _ADDED_SHARE / at**2 for at, n in enumerate(tag_ids[:_ADDED_TAGS], 1)
                }
        for tag_id in weights.keys() & self.tags(form):
            weights[tag_id] *= TAG_ODDS
        return normalized(weights)

    def _entries(self, form: str) -> list[Entry]:
        entries = self._table.entries(form)
        is_rare = entries and sum(row[2] for row in self._corpus.rows(form)) < _CLOSED_COUNT
        return entries if is_rare else []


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
