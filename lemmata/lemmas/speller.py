"""Finds the standard spelling of words that were typed without their accents or capitals."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from heapq import nlargest
from itertools import filterfalse
from operator import itemgetter

from lemmata.lemmas.cache import FormCache
from lemmata.lemmas.casing import is_acronym
from lemmata.lemmas.formation import Respelling
from lemmata.lemmas.sources import Sources
from lemmata.lemmas.spellings import SpellingFinder, cased_like
from lemmata.lemmas.variants import Variants

# Chosen on dev sets. A sentence without accents has lost them if its words make up these log-odds.
_LOWER_CASE_ODDS, _CASED_ODDS = 2.0, 5.0
_MAX_WEAK_EVIDENCE = 1.0  # of a form that may well be meant as it is
_UNLISTED_COUNT = 0.001  # in the corpus, of any one word that the dictionary lacks
_MIN_MENDED_COUNT = 0.1  # of a word whose accents are restored where others have theirs
_MIN_SHARE = 0.03
_MIN_LETTER_SHARE = 1e-3  # of the corpus's letters, for one that the language itself has
_SAMPLED_LEMMAS = 4000
_N_CACHED = 1 << 15
# What is typed for the letters that Latin-1 lacks.
_LATIN_2 = str.maketrans("õôûÕÔÛ", "őőűŐŐŰ")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


class Speller:
    """Gives engines the words that were meant. What is written properly stays as it is.

    Capitals are restored in a sentence that has none, or nothing else. Accents are restored in a
    sentence that has none and should have; elsewhere only on a form that is no word without them.
    """

    def __init__(self, sources: Sources, respellings: Sequence[Respelling] = ()) -> None:
        self._finder, self._respellings = SpellingFinder(sources), respellings
        self._sources, self._corpus = sources, sources.corpus
        self._dictionary, self.fold = sources.dictionary, sources.dictionary.fold
        self._evidence = FormCache(self._evidence_of_lost_accents, _N_CACHED)
        self._respelled = FormCache(self._respell, _N_CACHED)
        self._mended: FormCache[str, str | None]
        self._mended = FormCache(lambda form: self._respell((form, False, False)), _N_CACHED)

    def respelled(self, forms: Sequence[str]) -> Sequence[str]:
        """Return a sentence's forms in their standard spelling; `forms` itself if they all are."""
        if not (forms and self._corpus.has_lemmas):
            return forms
        text = "".join(forms)
        is_uncased = text.islower() or (text.isupper() and len(forms) > 1)
        has_accents = not text.isascii() and self._accents[0].search(text)
        unseen = list(filterfalse(self._corpus.first_rows.__contains__, forms))
        is_bare = not has_accents and self._has_lost_accents(forms, unseen, is_uncased)
        if is_uncased or is_bare:
            found = [self._respelled[form, is_uncased, is_bare] for form in forms]
        elif any(map(self._mended.__getitem__, unseen)):
            found = list(map(self._mended.__getitem__, forms))
        else:
            return forms
        return [standard or form for standard, form in zip(found, forms, strict=True)]

    def _has_lost_accents(self, forms: Sequence[str], unseen: list[str], is_uncased: bool) -> bool:
        """Common words such as `e` and `esta` are no evidence alone, where there are capitals."""
        of_unseen = map(self._evidence.__getitem__, unseen)
        if not is_uncased and max(of_unseen, default=0) < _MAX_WEAK_EVIDENCE:
            return False
        odds = _LOWER_CASE_ODDS if is_uncased else _CASED_ODDS
        return sum(map(self._evidence.__getitem__, forms)) > odds

    @cached_property
    def _accents(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """Patterns for the language's accented letters, and for what is typed in their place."""
        lemmas = list(self._corpus.known_lemmas)
        counts = Counter("".join(lemmas[:: 1 + len(lemmas) // _SAMPLED_LEMMAS]).lower())
        least = _MIN_LETTER_SHARE * counts.total()
        del counts["ς"]  # it folds to another letter, but has no accent to lose
        common = {c for c, n in counts.items() if n > least and self.fold(c) not in (c, "")}
        letters = sorted(common | self.fold.plain_letters.keys())
        accented, plain = (
            "|".join(map(re.escape, x)) or "(?!)" for x in (letters, map(self.fold, letters))
        )
        return re.compile(accented, re.IGNORECASE), re.compile(plain, re.IGNORECASE)

    def _evidence_of_lost_accents(self, form: str) -> float:
        """Return how much likelier a form is in text without accents, as a log-ratio."""
        if not self._accents[1].search(form) or self._corpus.is_opaque(form):
            return 0.0
        counts = self._finder.known[form]
        if not counts and self.fold.plain_letters:  # `ue` is a clear sign, as a bare `u` is not
            counts = self._finder.of_compound(form.lower())
        own = sum(n for spelling, n in counts.items() if spelling.lower() == form.lower())
        evidence = math.log((sum(counts.values()) + _UNLISTED_COUNT) / (own + _UNLISTED_COUNT))
        if evidence > _MAX_WEAK_EVIDENCE and self._may_be_meant(form, counts, own):
            return _MAX_WEAK_EVIDENCE
        return evidence

    def _may_be_meant(self, form: str, counts: dict[str, float], own: float) -> bool:
        """Tell whether a form is plausible as it is: seen, a name, or like only rare words."""
        dictionary = self._dictionary
        if not dictionary.has_words:
            return True
        if form in self._corpus:  # which may have its share of careless text
            is_slip = own < _MIN_SHARE * sum(counts.values())
            return not is_slip or bool(self._sources.readings[form.lower()])
        if not (form.islower() or self._nouns_have_capitals):
            return True
        if self.fold.plain_letters:  # no word has `ue` for `ü` by chance
            return False
        lemmas = [reading.lemma for reading in dictionary.variants(form)]
        is_rare = sum(counts.values()) < _MIN_MENDED_COUNT
        return bool(lemmas) and is_rare and not any(map(dictionary.log_frequency, lemmas))

    def _respell(self, key: tuple[str, bool, bool]) -> str | None:
        """Return the spellings of a form, or None if it is to stay as it is."""
        typed, is_uncased, is_bare = key
        if not (is_uncased or is_bare) and typed in self._corpus:
            return None
        form = typed
        if not form.isascii():
            form = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), form)
            if (meant := form.translate(_LATIN_2)) != form and self._sources.is_word(meant):
                form = meant
        written = form
        if not (form.isalpha() and form[1:].islower()) and not self._corpus.is_opaque(form):
            for pattern, replacement in self._respellings:
                form = pattern.sub(replacement, form)
            if form != written and not (form[0].isupper() or self._sources.is_word(form)):
                form = written  # such as the identifier `sign_in`
        standard = self._standard(form, is_uncased, is_bare)
        if form != written and not isinstance(standard, Variants):
            return Variants([(standard, 1.0)], written)  # `LinkedIn` is a name
        return None if type(standard) is str and standard == typed else standard

    def _standard(self, form: str, is_uncased: bool, is_bare: bool) -> str:
        """Return a form's one standard spelling, or its `Variants`."""
        if self._corpus.is_opaque(form):
            return form
        if self._corpus.special_capitals.are_in(form):
            return self._in_lower_case(form, is_uncased, is_bare) or form
        lower = form.lower()
        keeps_accents = not is_bare and self._is_proper(form, is_uncased)
        if keeps_accents and not is_uncased:
            return form
        counts = self._finder.known[form] or (self._finder.guessed(lower) if is_bare else {})
        # A writer who leaves out capitals more likely leaves out an accent than means a new word.
        least_count = 0 if is_uncased else _MIN_MENDED_COUNT
        shares: defaultdict[str, float] = defaultdict(float)
        for spelling, count in counts.items():
            is_wanted = not keeps_accents and (is_bare or count > least_count)
            if is_wanted or spelling.lower() == lower:
                shares[spelling if is_uncased else cased_like(spelling, form)] += count
        if not shares and is_uncased and self._nouns_have_capitals and form.isalpha():
            shares.update({form.capitalize(): 2, lower: 1})
        least = _MIN_SHARE * sum(shares.values())
        kept = [pair for pair in nlargest(4, shares.items(), key=itemgetter(1)) if pair[1] >= least]
        name = form if not is_uncased and not form.islower() else None  # names keep their letters
        if not kept or [spelling for spelling, _ in kept] == [form]:
            return form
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

    def _is_proper(self, form: str, is_uncased: bool) -> bool:
        """Tell whether a form must stay as it is in a sentence that has not lost its accents."""
        if not (self._dictionary.has_words and self._accents[1].search(self.fold(form))):
            return True
        if form.islower() and not is_uncased:  # `Grossen` is a word, and yet `grossen` is none
            return self._sources.has_spelling(form)
        return self._sources.is_word(form)

    @cached_property
    def _nouns_have_capitals(self) -> bool:
        return "NOUN" in self._corpus.tags_of and self._sources.casing.usual("a", "NOUN") == "A"
