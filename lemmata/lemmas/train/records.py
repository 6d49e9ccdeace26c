"""Writes the records of a `Dictionary`."""

from collections.abc import Collection, Mapping
from os.path import commonprefix

import marisa_trie

from lemmata.lemmas.dictionary import ENDING, FREQUENCY, INFIX, PARADIGM, PREFIX, SPELLING, STEM
from lemmata.lemmas.folding import Folding


class DictionaryWriter:
    """Collects morphs. A group is a number for affixes that join the same stems."""

    def __init__(self, fold: Folding) -> None:
        self.fold = fold
        self._keys: set[str] = set()
        self._paradigms: dict[tuple[str, frozenset[int]], int] = {}

    def add_prefix(self, spelling: str, group: int, label: str, replaced: str) -> None:
        """Add a prefix, which takes the place of the letters `replaced` at a stem's start."""
        self._add(PREFIX, spelling, group, label, replaced)

    def add_stem(self, spelling: str, lemma: str, label: str, groups: Collection[int]) -> None:
        """Add a stem that takes the affixes of `groups`."""
        self._add(STEM, spelling, self._paradigm(label, groups), *_change(spelling, lemma))

    def add_infix(
        self, spelling: str, whole: str, group: int, label: str, groups: Collection[int]
    ) -> None:
        """Add a suffix that the endings of `groups` follow. `whole` is how it ends a lemma."""
        self._add(
            INFIX, spelling, group, label, self._paradigm("", groups), *_change(spelling, whole)
        )

    def add_ending(self, spelling: str, group: int, label: str) -> None:
        """Add an ending, which may be empty."""
        self._add(ENDING, spelling, group, label)

    def add_spelling(self, form: str) -> None:
        """Add a form of the corpus, so that it is found without its accents."""
        self._add(SPELLING, form)

    def add_frequencies(self, counts: Mapping[str, int]) -> None:
        """Add how often raw text has each lemma, in lower case."""
        self._keys.update(
            f"{FREQUENCY}{lemma}\t{n.bit_length()}" for lemma, n in counts.items() if n
        )

    def to_bytes(self) -> bytes:
        """Return the dictionary's file."""
        data: bytes = marisa_trie.Trie(sorted(self._keys)).tobytes()
        return data

    def _add(self, kind: str, spelling: str, *fields: object) -> None:
        key = self.fold(spelling)
        n_same = len(commonprefix([spelling[::-1], key[::-1]]))
        head = spelling[: len(spelling) - n_same]
        if kind != SPELLING:
            self._keys.add(kind + key)
        self._keys.add("\t".join([kind + key, head, *map(str, fields)]))

    def _paradigm(self, label: str, groups: Collection[int]) -> int:
        paradigm = label, frozenset(groups)
        if paradigm not in self._paradigms:
            number = self._paradigms[paradigm] = len(self._paradigms)
            self._keys.add(f"{PARADIGM}{number}\t{label}\t{' '.join(map(str, sorted(groups)))}")
        return self._paradigms[paradigm]


def _change(spelling: str, lemma: str) -> tuple[int | str, str]:
    """Return how many letters to cut off `spelling`, and which to add, to get `lemma`."""
    shared = len(commonprefix([spelling, lemma]))
    return len(spelling) - shared or "", lemma[shared:]
