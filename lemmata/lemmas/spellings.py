"""Finds the spellings that a form's plain letters may stand for, each with its count."""

from collections import Counter
from functools import cached_property

from lemmata.lemmas.cache import FormCache
from lemmata.lemmas.casing import as_written
from lemmata.lemmas.sources import Sources

_LISTED_COUNT = 0.1  # in the corpus, for each time that raw text has a listed word's lemma
_GUESSED_COUNT = 0.01
_MIN_PART = 4  # letters of a compound's part
_ENDING_LENGTHS = (5, 4, 3)
_MIN_ENDING_FORMS, _MIN_ENDING_SHARE = 8, 0.9  # of the spelling that an ending is taken to have
_SAMPLED_FORMS = 20_000
_N_CACHED = 1 << 12

Counts = dict[str, float]  # what a corpus has of each spelling, or would have


class SpellingFinder:
    """Looks a form up by its plain letters, and guesses at the words that no source has."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._corpus = sources, sources.corpus
        self._dictionary = sources.dictionary
        # The spellings that the dictionary and the corpus have for a form.
        self.known = FormCache(self._known, _N_CACHED)

    def _known(self, form: str) -> Counts:
        counts: Counts = {}
        for reading in self._dictionary.variants(form):
            if share := self._sources.label_share(reading.label):
                frequency = 2 ** self._dictionary.log_frequency(reading.lemma)
                spelling = reading.spelling
                if reading.lemma.islower() and not spelling.islower():
                    spelling = as_written(spelling, reading.lemma)
                counts[spelling] = max(counts.get(spelling, 0), _LISTED_COUNT * frequency * share)
        found = form, *counts, *self._dictionary.spellings(form)
        for lower in dict.fromkeys(map(str.lower, found)):
            cased = dict.fromkeys((lower, lower.capitalize(), lower.upper()))
            for seen in filter(self._corpus.first_rows.__contains__, cased):
                for lemma, _, count in self._corpus.rows(seen):
                    spelling = _with_own_capitals(seen, lemma)
                    counts[spelling] = counts.get(spelling, 0) + count
        return counts

    def guessed(self, lower: str) -> Counts:
        """Return the spellings of a new word: by its parts, or else by its ending."""
        return self._of_hyphenated(lower) or self.of_compound(lower) or self._by_ending(lower)

    def of_compound(self, lower: str) -> Counts:
        """Return the spellings of a form that is two known words, or a number and a word."""
        for cut in range(1, len(lower) - _MIN_PART + 1):
            first = self._as_modifier(lower[:cut]) if lower[cut].isalpha() else None
            if first and (heads := self.known[lower[cut:]]):
                return {cased_like(first + head.lower(), head[0]): n for head, n in heads.items()}
        return {}

    def _as_modifier(self, start: str) -> str | None:
        """Return the spelling of a compound's first part. One letter or a hyphen may end it."""
        for word in (start, start[:-1]):
            if word.isdigit() or (len(word) >= _MIN_PART and self._sources.is_word(word)):
                return start
            if len(word) >= _MIN_PART and (counts := self.known[word]):
                return max(counts, key=counts.__getitem__).lower() + start[len(word) :]
        return None

    def _of_hyphenated(self, lower: str) -> Counts:
        first, _, last = lower.rpartition("-")
        if not first or len(last) < _MIN_PART:
            return {}
        first = self._as_modifier(first) or first
        heads = self.known[last]
        return {f"{cased_like(first, head[0])}-{head}": n for head, n in heads.items()}

    def _by_ending(self, lower: str) -> Counts:
        """Give a word the accents that nearly all words with its ending have: `-ção`, `-ível`."""
        for length in _ENDING_LENGTHS:
            if len(lower) > length + 2 and (found := self._endings.get(lower[-length:])):
                ending, n_forms, total = found
                is_new = n_forms >= _MIN_ENDING_SHARE * total and ending != lower[-length:]
                return {lower[:-length] + ending: _GUESSED_COUNT} if is_new else {}
        return {}

    @cached_property
    def _endings(self) -> dict[str, tuple[str, int, int]]:
        """For an ending's plain letters: their commonest spelling, its count, and that of all."""
        forms, fold = self._corpus.forms, self._dictionary.fold
        sample = list(
            filter(str.islower, dict.fromkeys(forms[:: 1 + len(forms) // _SAMPLED_FORMS]))
        )
        counts = Counter([form[-n:] for n in _ENDING_LENGTHS for form in sample if len(form) > n])
        endings: dict[str, tuple[str, int, int]] = {}
        for ending, count in counts.most_common():
            commonest, n_forms, total = endings.get(plain := fold(ending), (ending, count, 0))
            endings[plain] = commonest, n_forms, total + count
        return {plain: found for plain, found in endings.items() if found[2] >= _MIN_ENDING_FORMS}


def cased_like(spelling: str, form: str) -> str:
    """Return a spelling in capitals, with a capital or in lower case, as `form` is."""
    if len(form) > 1 and form.isupper():
        return spelling.upper()
    return spelling.capitalize() if form[0].isupper() else spelling.lower()


def _with_own_capitals(form: str, lemma: str) -> str:
    """Take off the capitals that a form has from its sentence, and not from its lemma."""
    if lemma.islower() or form.islower():
        return form.lower()
    return form if lemma.isupper() else form.capitalize()
