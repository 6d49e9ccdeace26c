"""Learns the tables of `features` from a corpus, an analyser's table and pretrained vectors."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from os.path import commonprefix
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from lemmata.crf.features import (
    EDGE,
    ENTRY,
    OWN_TAGS,
    STRENGTH,
    UNKNOWN,
    VECTOR,
    WORD,
    Tables,
    affix_hashes,
)
from lemmata.crf.settings import CrfSettings
from lemmata.crf.spelling import Hashes, Spellings, find, plain
from lemmata.document import Tag
from lemmata.formats.gold import GoldCorpus, GoldWord
from lemmata.formats.table import Entry
from lemmata.formats.tags import category
from lemmata.protocols import Start

_MIN_WORD_COUNT, _MIN_AFFIX_FORMS, _MIN_CHARACTER_FORMS = 3, 3, 3
_MAX_STEM_KINDS, _MAX_ENTRY_KINDS = 200, 20_000
_MAX_ENTRY_FORMS = 250_000  # of a larger table, those whose lemmas the texts have come first
_MAX_WORD_IDS = 1 << 16
_COUNT_STEPS, _SHARE_STEPS = (2, 3, 5, 10, 50), (0.7, 0.98)

_Item = TypeVar("_Item")


class TableLearner:
    """Chooses the words, affixes and characters that the network has vectors for.

    `others` counts forms outside the gold corpus, which may earn a word or affix its vector.
    """

    def __init__(
        self,
        gold: GoldCorpus,
        settings: CrfSettings,
        others: Counter[str],
        table: Iterable[tuple[str, Entry]],
        vector_words: Sequence[str],
    ) -> None:
        tags = gold.tags()
        self._tag_ids = {tag: number for number, tag in enumerate(tags, 1)}
        self._hints = settings.hints
        counts = Counter(others)
        for word, count in gold.counts.items():
            counts[word.form] += count
        self._keys = dict(zip(counts, _form_keys(counts), strict=True))
        frequencies: Counter[int] = Counter()
        for form, count in counts.items():
            frequencies[self._keys[form]] += count
        self._columns = {
            WORD: _commonest(frequencies, settings.max_words, _MIN_WORD_COUNT),
            VECTOR: {key: row for row, key in enumerate(_form_keys(vector_words), 1)},
        }

        self._stems = _stems(gold.counts)
        kinds = Counter(kind for _, kind in self._stems.values())
        self._stem_kinds = _commonest(kinds, _MAX_STEM_KINDS, 1)

        spelled = Spellings(list(dict.fromkeys(map(plain, counts))))
        self.entry_parts: list[frozenset[str]] = [frozenset()]
        empty = np.zeros(0, dtype=np.uint32)
        self._shared = Tables(
            form_keys=empty,
            forms=empty.astype(np.uint16),
            stem_keys=empty,
            stems=empty.astype(np.uint16),
            affix_keys=empty,
            alphabet=_alphabet(spelled),
        )
        self._add_table(table, counts)
        hashes = affix_hashes(spelled, self.tables(gold.counts).stems_of(spelled)[1])
        affixes = Counter(hashes.ravel().tolist())
        kept = _commonest(affixes, settings.max_affixes, _MIN_AFFIX_FORMS)
        self._shared.affix_keys = np.array(sorted(kept), dtype=np.uint32)

    def tables(self, counts: Counter[GoldWord]) -> Tables:
        """Return the tables, with hints from `counts`.

        Training passes a part of the corpus and describes the rest, so that the network meets hints
        as wrong and as missing as they will be in new text.
        """
        by_form: defaultdict[int, dict[tuple[bool, int], int]] = defaultdict(dict)
        by_stem: defaultdict[int, list[int]] = defaultdict(list)
        for word, count in counts.items() if self._hints else ():
            seen = by_form[self._keys[word.form]]
            reading = word.form[0].isupper(), self._tag_ids[word.tag]
            seen[reading] = seen.get(reading, 0) + count
            key, kind = self._stems[word]
            if kind in self._stem_kinds:
                by_stem[key].append(self._stem_kinds[kind])

        keys = np.array(sorted(set(by_form).union(*self._columns.values())), dtype=np.uint32)
        forms = np.zeros((len(keys) + 1, OWN_TAGS.stop), dtype=np.uint16)
        for column, values in self._columns.items():
            forms[_rows(keys, values), column] = list(values.values())
        if by_form:
            hints = np.array(list(map(_hint, by_form.values())))
            forms[_rows(keys, by_form), STRENGTH] = hints[:, 0]
            forms[_rows(keys, by_form), OWN_TAGS] = hints[:, 1:]
        stem_keys = sorted(by_stem)
        stems = [max(sorted(set(by_stem[key])), key=by_stem[key].count) for key in stem_keys]
        return replace(
            self._shared,
            form_keys=keys,
            forms=forms,
            stem_keys=np.array(stem_keys, dtype=np.uint32),
            stems=np.array([0, *stems], dtype=np.uint16),
        )

    def _add_table(self, rows: Iterable[tuple[str, Entry]], counts: Counter[str]) -> None:
        """Give each form the id of its kind: what the table says of its endings and tags."""
        common = set(map(str.lower, counts))
        kinds: dict[str, frozenset[str]] = {}
        shared: dict[frozenset[str], frozenset[str]] = {}
        is_common = set()
        for form, (lemma, _, parts) in rows:
            form, lemma = form.lower(), lemma.lower()
            stem = len(commonprefix([form, lemma]))
            kind = kinds.get(form, parts).union(parts, [f"-{form[stem:][-6:]}+{lemma[stem:][-3:]}"])
            kinds[form] = shared.setdefault(kind, kind)
            if form in common or lemma in common:
                is_common.add(form)
        forms = sorted(kinds, key=is_common.__contains__, reverse=True)[:_MAX_ENTRY_FORMS]
        ids = _commonest(Counter(map(kinds.__getitem__, forms)), _MAX_ENTRY_KINDS, 1)
        forms = [form for form in forms if kinds[form] in ids]
        self._columns[ENTRY] = {
            key: ids[kinds[form]] for key, form in zip(_form_keys(forms), forms, strict=True)
        }
        self.entry_parts += ids


class TableUpdater:
    """Gives a trained network's tables the hints of its new corpus words.

    `annotated` maps each word of the corrections, as training has it, to its row in `start.counts`.
    """

    def __init__(
        self,
        old: Tables,
        start: Start,
        tags: Sequence[Tag],
        annotated: Mapping[GoldWord, GoldWord],
        has_hints: bool,
    ) -> None:
        self._start, self._annotated, self._has_hints = start, annotated, has_hints
        self._tag_ids = {tag: number for number, tag in enumerate(tags, 1)}
        self._n_annotated = Counter(w for words in start.partial for w in words if w in annotated)
        counts, old_counts = start.counts, start.old_counts
        words = [*counts, *(word for word in old_counts if word not in counts)]
        self._keys = dict(zip(words, _form_keys(word.form for word in words), strict=True))
        self._by_form: defaultdict[int, list[GoldWord]] = defaultdict(list)
        for word in counts:
            self._by_form[self._keys[word]].append(word)
        self._stem_keys = {word: key for word, (key, _) in _stems(counts).items()}
        self._stem_rows = Counter(self._stem_keys.values())

        changed = {self._keys[word] for word in words if counts[word] != old_counts[word]}
        keys = np.union1d(old.form_keys, np.fromiter(changed, np.uint32))
        forms = old.forms[np.append(0, find(old.form_keys, keys))]
        self._n_old_words = n_words = old.sizes()["word"]
        new = dict.fromkeys(self._keys[w] for w in annotated.values() if w not in old_counts)
        rows = _rows(keys, new)
        rows = rows[forms[rows, WORD] == 0][: _MAX_WORD_IDS - n_words]
        forms[rows, WORD] = n_words + np.arange(len(rows))
        self._whole = replace(old, form_keys=keys, forms=forms)
        self._set_hints(forms, changed, Counter())

    def tables(self, counts: Counter[GoldWord]) -> Tables:
        """Return the tables as they would be if the corrections had only the words of `counts`."""
        held: Counter[GoldWord] = Counter()
        for word, count in (self._n_annotated - counts).items():
            held[self._annotated[word]] += self._start.weight * count
        if not held:
            return self._whole
        forms, stem_keys = self._whole.forms.copy(), self._whole.stem_keys
        self._set_hints(forms, {self._keys[word] for word in held}, held)
        gone = Counter(self._stem_keys[w] for w, n in held.items() if n >= self._start.counts[w])
        kept = ~np.isin(stem_keys, [key for key, n in gone.items() if n == self._stem_rows[key]])
        stems = self._whole.stems[np.append(True, kept)]
        return replace(self._whole, forms=forms, stem_keys=stem_keys[kept], stems=stems)

    def _set_hints(
        self, forms: NDArray[np.uint16], keys: set[int], held: Counter[GoldWord]
    ) -> None:
        for key, row in zip(keys, _rows(self._whole.form_keys, keys).tolist(), strict=True):
            seen: Counter[tuple[bool, int]] = Counter()
            for word in self._by_form[key]:
                if (count := self._start.counts[word] - held[word]) > 0:
                    seen[word.form[0].isupper(), self._tag_ids[word.tag]] += count
            strength, *own_tags = _hint(seen) if seen and self._has_hints else [0, 0]
            forms[row, STRENGTH], forms[row, OWN_TAGS] = strength, own_tags
            if not seen and forms[row, WORD] >= self._n_old_words:
                forms[row, WORD] = 0


def _stems(words: Iterable[GoldWord]) -> dict[GoldWord, tuple[int, tuple[str, str]]]:
    """Return the hash and the kind of each word's stem.

    A stem's kind is its category, and what its lemma adds to it: `ar` for `fal`.
    """
    stems = {word: commonprefix([plain(word.form), plain(word.lemma)]) for word in words}
    keys = Spellings(list(stems.values())).prefixes[:, -1].tolist()
    return {
        word: (key, (category(word.tag), plain(word.lemma)[len(stem) :]))
        for (word, stem), key in zip(stems.items(), keys, strict=True)
    }


def _form_keys(forms: Iterable[str]) -> list[int]:
    keys: list[int] = Spellings(list(map(plain, forms))).suffixes[:, -1].tolist()
    return keys


def _rows(keys: Hashes, wanted: Collection[int]) -> NDArray[np.int64]:
    return keys.searchsorted(np.fromiter(wanted, np.uint32, len(wanted)), "right")


def _commonest(counts: Counter[_Item], n: int, least: int) -> dict[_Item, int]:
    """Number the `n` commonest items from 1, if they occur at least `least` times."""
    kept = (item for item, count in counts.most_common(n) if count >= least)
    return {item: number for number, item in enumerate(kept, 1)}


def _hint(seen: Mapping[tuple[bool, int], int]) -> list[int]:
    """Encode how often and how steadily a form was seen, and then its OWN_TAGS."""
    ranked = sorted(seen, key=seen.__getitem__, reverse=True)
    total = sum(seen.values())
    steadiness = bisect_right(_SHARE_STEPS, seen[ranked[0]] / total)
    hint = [1 + bisect_right(_COUNT_STEPS, total) * (len(_SHARE_STEPS) + 1) + steadiness]
    for capital in (False, True):
        hint += [*(tag for has_capital, tag in ranked if has_capital == capital), 0, 0][:2]
    return hint


def _alphabet(spelled: Spellings) -> NDArray[np.uint16]:
    letters = np.flatnonzero(np.bincount(spelled.codes[spelled.inside]) >= _MIN_CHARACTER_FORMS)
    ids = np.full(letters.max(initial=0) + 2, UNKNOWN, dtype=np.uint16)
    ids[letters] = np.arange(len(letters)) + EDGE + 1
    return ids
