"""Which periods belong to a token: those of abbreviations, initials, ordinals and addresses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from lemmata.text.classifier import Classifier, shape
from lemmata.text.language import Rules, spelling
from lemmata.text.tokens import IsWord, Tokens, any_of, in_any_case

_CONSONANTS = re.compile(r"(?i)[b-df-hj-np-tv-xz]{2,5}")
_STEM = regex.compile(r"\p{L}{2,20}[b-df-hj-np-tv-xz]")  # words are cut short after a consonant
_SHORT_STEM = regex.compile(r"\p{L}{1,3}[b-df-hj-np-tv-xz]")
_NUMBER = re.compile(r"\d{1,4}(?:[.–-]\d{1,4}){0,3}")
ROMAN = re.compile(r"(?=.)M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})")
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")
_DOMAIN = re.compile(r"[a-z][a-z\d]{1,3}")
_MAX_GUESSED_CHARS = 6  # of an abbreviation that only its place in the sentence gives away


class _Period(NamedTuple):
    """A period that touches the token before it."""

    before: str  # the token before `word`, in lower case
    word: str
    after: str
    uncased: bool  # the text is in lower case, and so is `after` even if it starts a sentence
    goes_on: bool  # `after` cannot start a sentence
    may_go_on: bool  # `after` is a word or a number, and no opener


class Periods:
    """Decides on periods. The lists and the dictionary are trusted, and the corpus has the rest."""

    def __init__(self, rules: Rules, classifier: Classifier, is_word: IsWord) -> None:
        self._rules, self._classifier, self._is_word = rules, classifier, is_word
        self._abbreviations = rules.abbreviations | rules.final_abbreviations | rules.titles
        self._abbreviation_pattern = regex.compile(any_of(rules.abbreviation_patterns))

    def joins(self, tokens: Tokens) -> Iterator[int]:
        """Yield the offsets beside periods at which no token ends."""
        forms, spans = tokens.forms, tokens.spans
        for at in [at for at, form in enumerate(forms) if form == "."]:
            if not (tokens.touches(at) and forms[at - 1][-1].isalnum()):
                continue
            if self._ends_address(tokens, at):
                yield from _address_joins(tokens, at)
            elif self._belongs_to_word(tokens, at):
                yield spans[at][0]

    def _ends_address(self, tokens: Tokens, at: int) -> bool:
        """Tell `lemonde.fr` and `notes.txt` from two words with no space after their period."""
        if not tokens.touches(at + 1):
            return False
        name, ending = tokens.forms[at - 1], tokens.forms[at + 1].partition("-")[0]
        if ending in self._rules.domains:
            return True
        is_third = tokens.form(at - 2) == "." and tokens.touches(at - 1) and tokens.touches(at - 2)
        if is_third and all(
            len(f) > 1 and f.islower() for f in (tokens.form(at - 3), name, ending)
        ):
            return True
        if not _DOMAIN.fullmatch(ending) or len(name) < 3 or name.lower() in self._abbreviations:
            return False
        if name.isdigit() or (ending in self._abbreviations and tokens.form(at + 2) == "."):
            return False
        is_country = len(ending) == 2 and not in_any_case(self._is_word, name)
        return is_country or not in_any_case(self._is_word, ending)

    def _belongs_to_word(self, tokens: Tokens, at: int) -> bool:
        rules, word = self._rules, tokens.forms[at - 1]
        after = "" if tokens.gap(at + 1).count("\n") > 1 else tokens.form(at + 1)
        lower = spelling(word).rpartition("-")[2]
        if lower in self._abbreviations:
            return True
        before = tokens.form(at - 2)
        before = (tokens.form(at - 3) + before if before == "." else before).lower()
        uncased = tokens.is_uncased(at)
        goes_on = after in (",", ";", ":") or (after[:1].islower() and not uncased)
        may_go_on = after[:1].isalnum() and after.lower() not in rules.openers
        period = _Period(before, word, after, uncased, goes_on, may_go_on)
        if lower in rules.number_abbreviations and (goes_on or after[:1].isdigit()):
            return True
        if rules.ordinal_period and (self._is_ordinal(period) or _numbers_item(tokens, at)):
            return True
        is_sloppy = goes_on and after[0].isalpha() and tokens.has_lower_starts(at)
        if word.isalpha() and (len(word) == 1 or lower in rules.initials):
            before_initial = len(after) == 1 and after.isalpha() and tokens.form(at + 2) == "."
            after_initial = len(before) == 2 and before[0].isalpha() and before[1] == "."
            if rules.abbreviation_period and (before_initial or after_initial):  # u. a.
                return True
            proposal = before_initial or _is_initial(period)
        elif self._is_unlisted_abbreviation(period, is_sloppy):
            return True
        else:
            proposal = False
        kind = f"{proposal:d}{uncased:d}{shape(word)}"
        features = _features(kind, period)
        return not self._classifier.decide(tokens.spans[at][0], not proposal, features)

    def _is_ordinal(self, period: _Period) -> bool:
        before, word, after, uncased, goes_on, may_go_on = period
        if ROMAN.fullmatch(word.upper() if uncased and not word.strip("ivx") else word):
            return goes_on or may_go_on
        if not _NUMBER.fullmatch(word):
            return False
        return (
            goes_on
            or after in ("-", "–", "/", ")")
            or after.lower() in self._rules.after_ordinal
            or (before in self._rules.before_ordinal and (may_go_on or after == "("))
            or (uncased and may_go_on and len(word) <= 2)
        )

    def _is_unlisted_abbreviation(self, period: _Period, is_sloppy: bool) -> bool:
        """Tell an abbreviation by its letters and by the next token.

        A writer who `is_sloppy` starts sentences in lower case too, though not all of them.
        """
        before, word, after, uncased, goes_on, may_go_on = period
        word, rules = word.rpartition("-")[2], self._rules
        if not (rules.abbreviation_period and word.isalpha()) or word.isupper():
            return False
        # A year often opens a sentence, and a unit often ends one.
        before_number = after[:1].isdigit() and not _YEAR.fullmatch(after)
        has_no_vowel = bool(_CONSONANTS.fullmatch(word)) and not before[-1:].isdigit()
        if has_no_vowel and (before_number or (word.istitle() and (may_go_on or len(word) > 2))):
            return True
        has_pattern = self._abbreviation_pattern.fullmatch(word)
        if not (has_pattern or may_go_on or goes_on) or self._is_word(word):
            return False
        is_cut_short = has_no_vowel or (
            bool(rules.final_letters) and word[-2:] not in rules.final_letters
        )
        if has_pattern:
            fits = True
        elif before_number:
            fits = (
                is_cut_short or bool(_SHORT_STEM.fullmatch(period.word)) or self._lacks_ending(word)
            )
        elif goes_on and not is_sloppy:
            is_short = len(word) <= _MAX_GUESSED_CHARS and (
                (may_go_on and word.istitle()) or not after[0].isalpha()
            )
            fits = is_short or is_cut_short or self._lacks_ending(word)
        else:
            fits = may_go_on and word.islower()
            fits = fits and ((has_no_vowel and not uncased) or self._lacks_ending(word))
        is_exact = word.islower() and not uncased  # `franz.` is not Franz
        return fits and (is_exact or not in_any_case(self._is_word, word))

    def _lacks_ending(self, word: str) -> bool:
        endings = self._rules.dropped_endings
        return bool(_STEM.fullmatch(word)) and any(
            self._is_word(word + ending) for ending in endings
        )


def _address_joins(tokens: Tokens, at: int) -> Iterator[int]:
    """Yield the offsets around an address's last period, and around up to four before it."""
    for period in range(at, max(0, at - 9), -2):
        is_inside = tokens.touches(period) and tokens.touches(period + 1)
        if not (
            is_inside and tokens.forms[period] == "." and tokens.forms[period - 1][-1].isalnum()
        ):
            return
        yield from tokens.spans[period]


def _numbers_item(tokens: Tokens, at: int) -> bool:
    """Tell whether the period follows a small number that opens a line or a sentence."""
    number = tokens.forms[at - 1]
    if not (tokens.form(at + 1) and _NUMBER.fullmatch(number)):
        return False
    if at == 1:
        return True
    gap = tokens.gap(at - 1)
    follows_end = tokens.forms[at - 2] in ".!?" and len(tokens.form(at - 3)) > 4 and bool(gap)
    return len(number.partition(".")[0]) <= 2 and ("\n" in gap or follows_end)


def _is_initial(period: _Period) -> bool:
    before, word, after, _, goes_on, may_go_on = period
    if goes_on:
        return True
    if word[0].isupper():
        return may_go_on or after in ("--", "–", "—")
    is_unit = before[-1:].isdigit()
    return may_go_on and word.isascii() and not is_unit


def _features(kind: str, period: _Period) -> list[str]:
    word, after = spelling(period.word), period.after
    place = f"{kind} {shape(after)}{period.may_go_on:d}"
    return [
        kind,
        place,
        f"w {word if len(word) > 1 else place}",
        f"w {word} {shape(after)}{period.may_go_on:d}",
        f"{place} n {min(len(word), 5)}",
        f"{kind} a {after.lower()}",
        f"{kind} b {period.before}",
    ]
