"""The words that a language has: form -> lemmas, each with a label that says how it is inflected.

A word is an optional prefix, a stem, an optional infix and an ending. That holds a table of full
forms in a fraction of its size, and Hunspell's dictionaries, whose forms are too many to list. All
of it is one trie, which is used where it lies in memory, so it takes no time to load.
"""

from functools import cached_property, lru_cache
from sys import intern
from typing import NamedTuple

import marisa_trie

from lemmata.lemmas.cache import MAX_WORD_CHARS
from lemmata.lemmas.folding import Folding

DICTIONARY_FILE = "lemmas/dictionary.marisa"

# A record is a key of the trie: one of these, a folded string, and fields after tabs. The first two
# alone are a key too, so that the trie can list those that begin a word.
PREFIX = "p"  # spelling, the group that it is in, label, what it replaces of the stem
STEM = "s"  # spelling, paradigm, the lemma as letters to cut and to add
INFIX = "i"  # spelling, the group that it is in, label, paradigm, the lemma as for a stem
ENDING = "e"  # spelling, the group that it is in, label
PARADIGM = "g"  # its number; then its label, and the groups of affixes that it takes
SPELLING = "v"  # of a form with accents that only the corpus has
FREQUENCY = "f"  # a lemma in lower case; then log2 of its count in raw text, plus one

KEPT = "+"  # in a label, marks what is said of an affix that stays in the lemma
_DROPPED_PREFIX, _DROPPED_INFIX = "-prefix", "-infix"  # in a label, mark what the lemma loses
_N_CACHED = 1 << 13


_Endings = dict[str, list[tuple[str, str]]]  # by their group: spelling and label


class Reading(NamedTuple):
    """One way to understand a form."""

    spelling: str  # of the form, with the dictionary's capitals and accents
    lemma: str
    label: str  # parts in the source's own tag set, with spaces between them


_Morph = tuple[str, str, str, frozenset[str]]  # spelling, lemma, label, the groups that may join it
_Word = tuple[str, str, str, frozenset[str], frozenset[str]]  # likewise, with its stem's groups too


@lru_cache(_N_CACHED)
def kept(label: str) -> str:
    """Mark a label as that of an affix which stays in the lemma."""
    return " ".join(KEPT + part for part in label.split())


class Dictionary:
    """Looks forms up by their folded spelling, so one look-up finds all of their variants."""

    def __init__(self, data: bytes | memoryview, fold: Folding) -> None:
        self.fold = fold
        self._trie = marisa_trie.Trie().map(data)
        self._data = data  # the trie points into it
        self._has_prefixes, self.has_words = (
            any(self._trie.iterkeys(kind)) for kind in (PREFIX, STEM)
        )
        self._stems = lru_cache(_N_CACHED)(self._read_stems)
        self._endings = lru_cache(_N_CACHED)(self._read_endings)
        self._infixes = lru_cache(_N_CACHED)(self._read_infixes)
        self._prefixes = lru_cache(_N_CACHED)(self._read_prefixes)
        self._paradigm = lru_cache(_N_CACHED)(self._read_paradigm)
        self.log_frequency = lru_cache(_N_CACHED)(self._log_frequency)
        self._variants = lru_cache(_N_CACHED)(self._look_up)

    def variants(self, form: str) -> tuple[Reading, ...]:
        """Return the readings of every spelling that differs from `form` in case or accents."""
        is_word = self.has_words and len(form) <= MAX_WORD_CHARS
        return self._variants(self.fold(form)) if is_word else ()

    def readings(self, form: str) -> list[Reading]:
        """Return the readings of `form`, whatever its capitals."""
        lower = form.lower()
        found = self.variants(form)
        return [one for one in found if one.spelling.lower() == lower] if found else []

    def spellings(self, form: str) -> list[str]:
        """Return the corpus's spellings of a form with other accents, which `variants` lacks."""
        key = self.fold(form)
        return [self._spelled(head, key) for (head,) in self._records(SPELLING, key)]

    def _log_frequency(self, lemma: str) -> int:
        """Return 0 for a lemma that raw text lacked, 1 for once, and 1 more for each doubling."""
        found = self._records(FREQUENCY, lemma.lower()) if lemma.isprintable() else ()
        return int(found[0][0]) if found else 0

    def log_frequencies(self) -> dict[str, int]:
        """Return `log_frequency` for all the lemmas that raw text had."""
        records = "\t".join(["", *self._trie.keys(FREQUENCY)])
        fields = records.replace(f"\t{FREQUENCY}", "\t").split("\t")
        return dict(zip(fields[1::2], map(int, fields[2::2]), strict=True))

    @cached_property
    def _affix_keys(self) -> tuple[frozenset[str], ...]:
        """The folded endings and infixes. Most cuts of a form are ruled out by these alone."""
        return tuple(
            frozenset([key[1:] for key in self._trie.keys(kind) if "\t" not in key])
            for kind in (ENDING, INFIX)
        )

    def _look_up(self, key: str) -> tuple[Reading, ...]:
        ending_keys, infix_keys = self._affix_keys
        cuts = range(len(key) + 1) if infix_keys else ()
        lasts = [key[cut:] for cut in cuts if key[cut:] in ending_keys]
        plain = self._unprefixed(key, lasts)
        found = [word[:3] for word in plain]
        for prefix in self._trie.prefixes(PREFIX + key) if self._has_prefixes else ():
            for replaced, by_group in self._prefixes(prefix[1:]).items():
                cut, rest = len(replaced), self.fold(replaced) + key[len(prefix) - 1 :]
                # The commonest prefix only puts a small letter for a name's capital.
                for form, lemma, inner, *groups in (
                    plain if rest == key else self._unprefixed(rest, lasts)
                ):
                    for group, prefixes in by_group.items():
                        joins = group in groups[0] or group in groups[1]
                        for start, label in prefixes if joins else ():
                            is_new = not lemma.startswith(start) or rest.startswith(prefix[1:])
                            whole, spelling = start + lemma[cut:], start + form[cut:]
                            found += (
                                (spelling, lemma, f"{inner} {label} {_DROPPED_PREFIX}"),
                                (spelling, whole if is_new else lemma, f"{inner} {kept(label)}"),
                            )
        found.sort()  # since the order of sets differs from process to process
        return tuple(map(Reading._make, found))

    def _unprefixed(self, key: str, lasts: list[str]) -> list[_Word]:
        """Return the words without a prefix. `lasts` are the endings that may follow an infix."""
        ending_keys, infix_keys = self._affix_keys
        found = []
        for start in self._trie.prefixes(STEM + key):
            rest = key[len(start) - 1 :]
            if rest in ending_keys:
                endings = self._endings(rest)
                for stem, lemma, own, groups in self._stems(start):
                    for group in endings.keys() & groups:
                        for ending, label in endings[group]:
                            label = f"{own} {label}" if own else label
                            found.append((stem + ending, lemma, label, groups, groups))
            for last in lasts:
                middle = rest.removesuffix(last)
                if middle in infix_keys and rest.endswith(last):
                    found += self._infixed(start, middle, self._endings(last))
        return found

    def _infixed(self, start: str, middle: str, endings: _Endings) -> list[_Word]:
        """An infix may make a new word (`olvas-ás-t`) or inflect (`szép-ebb-ek`): give both."""
        infixes = self._infixes(middle)
        found: list[_Word] = []
        for stem, lemma, own, groups in self._stems(start):
            for first in infixes.keys() & groups:
                for infix, whole, inner, next_groups in infixes[first]:
                    for second in endings.keys() & next_groups:
                        for ending, label in endings[second]:
                            form = stem + infix + ending
                            inflected = f"{own} {inner} {label} {_DROPPED_INFIX}"
                            found += (
                                (form, lemma, inflected, groups, next_groups),
                                (form, stem + whole, f"{kept(inner)} {label}", groups, next_groups),
                            )
        return found

    def _records(self, kind: str, key: str) -> list[list[str]]:
        return [record.split("\t")[1:] for record in self._trie.keys(f"{kind}{key}\t")]

    def _spelled(self, head: str, key: str) -> str:
        """A record holds a spelling only up to the last letter in which it differs from the key."""
        return head + key[len(self.fold(head)) :] if head else key

    def _morph(self, key: str, head: str, paradigm: str, cut: str, add: str) -> _Morph:
        spelling = self._spelled(head, key)
        label, groups = self._paradigm(paradigm)
        return spelling, (spelling[: -int(cut)] if cut else spelling) + add, label, groups

    def _read_stems(self, start: str) -> tuple[_Morph, ...]:
        key, found = start[1:], []
        for record in self._trie.keys(start + "\t"):
            _, head, paradigm, cut, add = record.split("\t")
            found.append(self._morph(key, head, paradigm, cut, add))
        return tuple(found)

    def _read_infixes(self, key: str) -> dict[str, list[_Morph]]:
        by_group: dict[str, list[_Morph]] = {}
        for head, group, label, *rest in self._records(INFIX, key):
            spelling, lemma, _, groups = self._morph(key, head, *rest)
            by_group.setdefault(group, []).append((spelling, lemma, label, groups))
        return by_group

    def _read_prefixes(self, key: str) -> dict[str, dict[str, list[tuple[str, str]]]]:
        """Return the prefixes by what they replace of a stem, and then by their group."""
        found: dict[str, dict[str, list[tuple[str, str]]]] = {}
        for head, group, label, replaced in self._records(PREFIX, key):
            by_group = found.setdefault(replaced, {})
            by_group.setdefault(group, []).append((self._spelled(head, key), label))
        return found

    def _read_endings(self, key: str) -> _Endings:
        by_group: dict[str, list[tuple[str, str]]] = {}
        for head, group, label in self._records(ENDING, key):
            by_group.setdefault(group, []).append((self._spelled(head, key), label))
        return by_group

    def _read_paradigm(self, number: str) -> tuple[str, frozenset[str]]:
        [(label, groups)] = self._records(PARADIGM, number)
        return label, frozenset(map(intern, groups.split()))
