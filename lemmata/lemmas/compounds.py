"""Splits a compound into lemmas: `Kinderfahrrad` into `Kind` and `Fahrrad`.

As in Koehn and Knight (2003), the best split has the most frequent parts, and a word that is more
frequent than its parts stays whole. A part that is a word of the dictionary is not split again.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from lemmata.document import Tag
from lemmata.formats.tags import category
from lemmata.lemmas.cache import MAX_WORD_CHARS, FormCache
from lemmata.lemmas.formation import CompoundRules
from lemmata.lemmas.sources import Sources

_N_CACHED = 1 << 15
_MIN_PART, _LONG_PART = 2, 5  # letters
# In steps of `log_frequency`, chosen on dev sets.
_MIN_FREQUENCY = 2  # of a part, unless it has `_LONG_PART` letters
_CHANGE_COST = 2.0  # of a linking letter; a dropped ending costs two
_LATER_RULE_COST = 1.0  # of a modifier whose category is not the first that the rules name
_UNSEEN_FREQUENCY = 3  # the most for a modifier that the corpus lacks in that category
_SHORT_PART_COST = 2.0  # of a part with under `min_letters`
_WHOLE_COST = 3.0  # of leaving a word whole
_MIN_CATEGORY = -1.0  # the log-probability of a reading's category

_Scored = tuple[float, tuple[str, ...]]  # lemmas, with a mean of their log-frequencies


class CompoundSplitter:
    """Gives the parts of a lemma, by a model's dictionary and corpus. Threads may share it."""

    def __init__(self, sources: Sources, rules: CompoundRules) -> None:
        self._sources, self._rules = sources, rules
        self._words = FormCache(self._word, _N_CACHED)
        self._modifiers = FormCache(self._modifier, _N_CACHED)
        self._parts = {
            name: FormCache(partial(self._split, name), _N_CACHED) for name in rules.heads
        }

    def splitter_of(self, tag: Tag) -> Callable[[str], tuple[str, ...]] | None:
        """Return the function from a lemma to its parts, or None if no compound has this tag."""
        parts = self._parts.get(category(tag))
        return None if parts is None else parts.__getitem__

    @cached_property
    def _frequencies(self) -> dict[str, int]:
        """The lemmas that may be parts, in lower case. Most cuts are ruled out by these alone."""
        rules, corpus = self._rules, self._sources.corpus
        found = self._sources.dictionary.log_frequencies()
        for name in rules.heads:
            for lemma, n_rows in corpus.lemma_counts(name).items():
                found.setdefault(lemma.lower(), n_rows.bit_length() + 1)
        longest = max(rules.min_letters, _LONG_PART)
        for lemma in [lemma for lemma in found if len(lemma) < longest]:
            least = rules.min_letters if found[lemma] >= _MIN_FREQUENCY else _LONG_PART
            if len(lemma) < least and lemma not in rules.short_words:
                del found[lemma]
        return found

    def _split(self, name: str, lemma: str) -> tuple[str, ...]:
        if len(lemma) > MAX_WORD_CHARS or not self._rules.modifiers:
            return ()
        if "-" in lemma:
            return self._split_at_hyphens(name, lemma)
        lower = lemma.lower()
        score, parts = self._best_split(lower, name, nested=True)
        if not parts or self._is_derived(lower):
            return ()
        score -= _SHORT_PART_COST * (min(map(len, parts)) < self._rules.min_letters)
        return parts if score > self._frequencies.get(lower, 0) - _WHOLE_COST else ()

    def _is_derived(self, lower: str) -> bool:
        """Tell whether a word is another with a suffix: `halad-ás` is not `hal` + `adás`."""
        lemmas = (
            (lower[: -len(ending)] + dropped, link.category)
            for link in self._rules.modifiers
            for ending in link.derived
            if lower.endswith(ending)
            for dropped in link.dropped or [""]
        )
        return any(key[0] in self._frequencies and self._words[key] for key in lemmas)

    def _split_at_hyphens(self, name: str, lemma: str) -> tuple[str, ...]:
        """The writer has marked the parts. A single letter is none: `E-Mail`, `U-Bahn`."""
        pieces: list[str] = []
        for piece in lemma.strip("-").split("-"):
            if pieces and len(pieces[-1]) < _MIN_PART:
                piece = f"{pieces.pop()}-{piece}"
            pieces.append(piece)
        *modifiers, head = pieces
        if modifiers and modifiers[0].islower() and not self._modifiers[modifiers[0]]:
            return ()  # a phrase
        if (
            not (modifiers and head[:1].isalpha())
            or len(head) < _MIN_PART
            or head.lower() in self._rules.suffixes
        ):
            return ()
        if head.islower() and not (self._words[head, name] or self._sources.is_word(head)):
            return ()  # an ending
        found = ((piece, self._modifiers[piece.lower()]) for piece in modifiers)
        return (*(own[1][0] if own and not x.isupper() else x for x, own in found), head)

    def _best_split(self, lower: str, name: str, nested: bool) -> _Scored:
        """Return the best modifier and head. With `nested`, the modifier may be a compound."""
        frequencies = self._frequencies
        all_cuts = range(_MIN_PART, len(lower) - _MIN_PART + 1)
        cuts = [cut for cut in all_cuts if lower[cut:] in frequencies]
        if not cuts and lower in frequencies:  # as most words
            return -1.0, ()
        found = list(self._joined(lower, name, cuts, self._modifiers.__getitem__))
        if nested and not found:
            found = list(self._joined(lower, name, cuts, self._rare_modifier))
        if nested and not found and lower not in frequencies:  # its head may be rare too
            cuts = [cut for cut in all_cuts if lower[:cut] in frequencies]
            links = [link for own in self._rules.modifiers for link in own.added]
            cuts += [cut + len(x) for cut in cuts for x in links if lower.startswith(x, cut)]
            cuts = [cut for cut in cuts if len(lower) - cut >= _LONG_PART]
            found = list(self._joined(lower, name, cuts, self._modifiers.__getitem__))
        return max(found, default=(-1.0, ()))

    def _joined(
        self, lower: str, name: str, cuts: list[int], modifier_of: Callable[[str], _Scored | None]
    ) -> Iterator[_Scored]:
        for cut in cuts:
            head = lower[cut:]
            modifier = None if head in self._rules.suffixes else modifier_of(lower[:cut])
            if modifier and (lemma := self._words[head, name]):
                rarer, commoner = sorted((modifier[0], self._frequencies.get(head, 0)))
                yield (3 * rarer + commoner) / 4, (*modifier[1], lemma)

    def _modifier(self, written: str) -> _Scored | None:
        """Return the likeliest lemma of the letters before a head."""
        if written in self._rules.prefixes:
            return None
        found = []
        for lower, name, cost in self._unlinked(written):
            if (frequency := self._frequencies.get(lower)) is not None:
                # Frequencies know no categories: that of the noun `Sorgen` is the verb's.
                is_seen = self._sources.n_forms(lower, name)
                weight = frequency + 1 if is_seen else min(frequency, _UNSEEN_FREQUENCY)
                found.append((weight - cost, frequency, lower, name))
        for _, frequency, lower, name in sorted(found, reverse=True):
            if lemma := self._words[lower, name]:
                return frequency, (lemma,)
        return None

    def _rare_modifier(self, written: str) -> _Scored | None:
        """Return a modifier that only the dictionary has, or else its own parts."""
        if len(written) <= _LONG_PART or written in self._rules.prefixes:
            return None
        first = self._rules.modifiers[0].category
        lemmas = [
            lower
            for lower, name, _ in sorted(self._unlinked(written), key=lambda x: -len(x[0]))
            if name == first and _LONG_PART < len(lower) <= len(written)
        ]
        for lower in lemmas:
            if lemma := self._words[lower, first]:
                return 0, (lemma,)
        found = (self._best_split(lower, first, nested=False) for lower in lemmas)
        score, parts = max(found, default=(-1.0, ()))
        return (max(0, score - _SHORT_PART_COST), parts) if parts else None

    def _unlinked(self, written: str) -> Iterator[tuple[str, str, float]]:
        """Yield what a modifier's lemma may be in lower case, with its category and a cost."""
        for at, link in enumerate(self._rules.modifiers):
            name, cost = link.category, _LATER_RULE_COST * bool(at)
            if link.bare:
                yield written, name, cost
            for letters in link.added:
                if written.endswith(letters) and len(written) - len(letters) > _MIN_PART:
                    yield written[: -len(letters)], name, cost + _CHANGE_COST * len(letters)
            if len(written) >= self._rules.min_letters:
                for letters in link.dropped:
                    yield written + letters, name, cost + 2 * _CHANGE_COST
            if not written.isascii() and written.endswith(tuple(link.inflected)):
                for reading, _ in self._sources.readings[written]:
                    yield reading.lemma.lower(), name, cost + _CHANGE_COST

    def _word(self, key: tuple[str, str]) -> str | None:
        """Return a lemma with its capitals, if the corpus or dictionary has it in this category."""
        lower, name = key
        counts = self._sources.corpus.lemma_counts(name)
        known = max(lower, lower.capitalize(), key=lambda lemma: counts.get(lemma, 0))
        if counts.get(known, 0) > self._sources.dictionary.has_words:  # one row may be a slip
            return known
        for reading, meaning in self._sources.readings[lower]:
            if reading.lemma.lower() == lower and meaning.categories.get(name, -99) > _MIN_CATEGORY:
                return reading.lemma
        return None
