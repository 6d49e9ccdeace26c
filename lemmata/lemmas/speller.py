"""Finds the standard spelling of words that were typed without their accents or capitals."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from heapq import nlargest
from operator import itemgetter

from lemmata.lemmas.cache import FormCache
from lemmata.lemmas.casing import as_written, is_acronym
from lemmata.lemmas.sources import Sources
from lemmata.lemmas.variants import Variants

# Chosen on dev sets. A sentence without accents has lost them if its words make up these log-odds.
_LOWER_CASE_ODDS, _CASED_ODDS = 2.0, 5.0
_MAX_SEEN_EVIDENCE = 1.0  # of a form that the corpus has as it is
_NON_WORD_EVIDENCE = 8.0
_LISTED_COUNT = 0.1  # in the corpus, for each time that raw text has a listed word's lemma
_MIN_SHARE = 0.03
_MIN_LETTER_SHARE = 1e-3  # of the corpus's letters, for one that the language itself has
_SAMPLED_LEMMAS = 4000
_MIN_MODIFIER, _MIN_HEAD = 3, 4
_N_CACHED = 1 << 15
_LIGATURE = re.compile("[\ufb00-\ufb06]")


class Speller:
    """Gives engines the words that were meant. What is written properly stays as it is.

    Capitals are restored in a sentence that has none, or nothing else. Accents are restored in a
    sentence that has none and should have; elsewhere only on a form that is no word without them.
    """

    def __init__(self, sources: Sources) -> None:
        self._sources, self._corpus = sources, sources.corpus
        self._dictionary, self._fold = sources.dictionary, sources.dictionary.fold
        self._evidence = FormCache(self._evidence_of_lost_accents, _N_CACHED)
        self._respelled = FormCache(self._respell, _N_CACHED)
        self._mended: FormCache[str, str | None]
        self._mended = FormCache(lambda form: self._respell((form, False, False)), _N_CACHED)

    def respelled(self, forms: Sequence[str]) -> Sequence[str]:
        """Return a sentence's forms in their standard spelling; `forms` itself if they all are."""
        if not self._corpus.has_lemmas:
            return forms
        text = "".join(forms)
        is_uncased = text.islower() or (text.isupper() and len(forms) > 1)
        is_bare = False
        if text.isascii() or not self._accents[0].search(text):
            odds = _LOWER_CASE_ODDS if is_uncased else _CASED_ODDS
            is_bare = sum(map(self._evidence.__getitem__, forms)) > odds
        if is_uncased or is_bare:
            found = [self._respelled[form, is_uncased, is_bare] for form in forms]
        elif not any(found := list(map(self._mended.__getitem__, forms))):
            return forms
        return [standard or form for standard, form in zip(found, forms, strict=True)]

    @cached_property
    def _accents(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """Patterns for the language's accented letters, and for what is typed in their place."""
        lemmas = list(self._corpus.known_lemmas)
        counts = Counter("".join(lemmas[:: 1 + len(lemmas) // _SAMPLED_LEMMAS]).lower())
        least = _MIN_LETTER_SHARE * counts.total()
        del counts["ς"]  # it folds to another letter, but has no accent to lose
        common = {c for c, n in counts.items() if n > least and self._fold(c) not in (c, "")}
        letters = sorted(common | self._fold.plain_letters.keys())
        accented, plain = (
            "|".join(map(re.escape, x)) or "(?!)" for x in (letters, map(self._fold, letters))
        )
        return re.compile(accented, re.IGNORECASE), re.compile(plain, re.IGNORECASE)

    def _evidence_of_lost_accents(self, form: str) -> float:
        """Return how much likelier a form is in text without accents, as a log-ratio."""
        if not (form.isalpha() and self._accents[1].search(form)) or self._corpus.is_opaque(form):
            return 0.0
        counts = self._spellings(form)
        own = sum(n for spelling, n in counts.items() if spelling.lower() == form.lower())
        if not own:  # a name may well be spelled so, and without a dictionary any word
            is_clear = form.islower() and self._dictionary.has_words
            return (_NON_WORD_EVIDENCE if is_clear else _MAX_SEEN_EVIDENCE) if counts else 0.0
        is_seen = self._corpus.rows(form) or not form.islower()
        return min(
            math.log(sum(counts.values()) / own), _MAX_SEEN_EVIDENCE if is_seen else math.inf
        )

    def _respell(self, key: tuple[str, bool, bool]) -> str | None:
        """Return the spellings of a form, or None if it is to stay as it is."""
        typed, is_uncased, is_bare = key
        if not (is_uncased or is_bare) and self._corpus.rows(typed):
            return None
        form = (
            typed
            if typed.isascii()
            else _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), typed)
        )
        if self._corpus.is_opaque(form) or not form[0].isalpha():
            return None if form == typed else form
        if self._corpus.special_capitals.are_in(form):
            return self._in_lower_case(form, is_uncased, is_bare)
        lower = form.lower()
        keeps_accents = not is_bare and (
            not self._dictionary.has_words or self._sources.is_word(form)
        )
        if keeps_accents and not is_uncased:
            return None if form == typed else form
        counts = self._spellings(form) or (self._of_compound(lower) if is_bare else {})
        shares: defaultdict[str, float] = defaultdict(float)
        for spelling, count in counts.items():
            if spelling.lower() == lower or not keeps_accents:
                shares[spelling if is_uncased else _cased_like(spelling, form)] += count
        if not shares and is_uncased and self._nouns_have_capitals and form.isalpha():
            shares.update({form.capitalize(): 2, lower: 1})
        least = _MIN_SHARE * sum(shares.values())
        kept = [pair for pair in nlargest(4, shares.items(), key=itemgetter(1)) if pair[1] >= least]
        name = form if not is_uncased and not form.islower() else None  # names keep their letters
        if not kept or [spelling for spelling, _ in kept] == [form]:
            return None if form == typed else form
        if len(kept) == 1 and not name:
            return kept[0][0]
        total = sum(map(itemgetter(1), kept))
        return Variants([(spelling, count / total) for spelling, count in kept], name)

    def _in_lower_case(self, form: str, is_uncased: bool, is_bare: bool) -> Variants | None:
        """Lower-case a form with `İ` or `I` for the engines, unless it looks like a new name."""
        lower, is_word = self._corpus.special_capitals.lower(form), self._sources.is_word
        if not is_word(lower) and is_word(form.lower()):  # typed where there is no `İ`
            lower = form.lower()
        found = self._respell((lower, is_uncased, is_bare)) or lower
        if is_uncased or is_word(found) or (form.isupper() and not is_acronym(form)):
            return Variants(found.shares if isinstance(found, Variants) else [(found, 1.0)], form)
        return None

    def _spellings(self, form: str) -> dict[str, float]:
        """Return each spelling with the same plain letters, and its count in a corpus."""
        counts: dict[str, float] = {}
        for reading in self._dictionary.variants(form):
            if share := self._sources.label_share(reading.label):
                frequency = 2 ** self._dictionary.log_frequency(reading.lemma)
                spelling = (
                    as_written(reading.spelling, reading.lemma)
                    if reading.lemma.islower()
                    else reading.spelling
                )
                counts[spelling] = max(counts.get(spelling, 0), _LISTED_COUNT * frequency * share)
        for lower in dict.fromkeys(
            map(str.lower, (form, *counts, *self._dictionary.spellings(form)))
        ):
            for seen in dict.fromkeys((lower, lower.capitalize(), lower.upper())):
                for lemma, _, count in self._corpus.rows(seen):
                    # The lemma tells a word's own capitals from those of its sentence.
                    spelling = (
                        lower
                        if lemma.islower()
                        else seen
                        if lemma.isupper() or seen.islower()
                        else lower.capitalize()
                    )
                    counts[spelling] = counts.get(spelling, 0) + count
        return counts

    def _of_compound(self, lower: str) -> dict[str, float]:
        """Return the spellings of the longest known word that a form ends in, after the rest."""
        for cut in range(_MIN_MODIFIER, len(lower) - _MIN_HEAD + 1):
            if heads := self._spellings(lower[cut:]):
                for end in (cut, cut - 1):  # one letter may link the two
                    if firsts := self._spellings(lower[:end]):
                        first = max(firsts, key=firsts.__getitem__).lower() + lower[end:cut]
                        return {
                            _cased_like(first + head.lower(), head[0]): n
                            for head, n in heads.items()
                        }
        return {}

    @cached_property
    def _nouns_have_capitals(self) -> bool:
        return "NOUN" in self._corpus.tags_of and self._sources.casing.usual("a", "NOUN") == "A"


def _cased_like(spelling: str, form: str) -> str:
    if len(form) > 1 and form.isupper():
        return spelling.upper()
    return spelling.capitalize() if form[0].isupper() else spelling.lower()
