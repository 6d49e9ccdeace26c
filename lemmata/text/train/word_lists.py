"""Learns a corpus's abbreviations, the words that open its sentences, and how its words end."""

from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from lemmata.formats.gold import GoldCorpus
from lemmata.text.language import Rules
from lemmata.text.periods import ROMAN

_MAX_SLIPS = 5
_MIN_OPENINGS = 3
_MAX_CAPITAL_SHARE = 0.03  # of an opener's uses inside a sentence
_MIN_WORDS = 2000  # fewer distinct words do not show all the ways in which words end
_MIN_WORDS_WITH_END = 4


def learn_lists(corpus: GoldCorpus, given: Rules) -> dict[str, Collection[str] | bool]:
    """Return additions to the rules' lists, by their field."""
    abbreviations = _abbreviations(corpus)
    lower = Counter(form.lower() for form in abbreviations.elements())
    common = {word for word, n in lower.items() if n > 1}
    # One that was seen once may be a slip, or a rare word too: a pattern holds for no word.
    rare = "|".join(
        sorted(form for form in abbreviations if form.lower() not in common and len(form) <= 5)
    )
    return {
        "abbreviations": common - given.number_abbreviations - given.initials,
        "titles": common & _titles(corpus) - given.final_abbreviations,
        "abbreviation_patterns": [rare] if rare else [],
        "abbreviation_period": given.abbreviation_period
        and bool(given.abbreviations or _n_cut_periods(corpus) <= _MAX_SLIPS + 3 * lower.total()),
        "openers": _openers(corpus),
        "final_letters": _final_letters(corpus),
    }


def _abbreviations(corpus: GoldCorpus) -> Counter[str]:
    """Count the words that have a period more often than not. The classifier learns the others."""
    lower: Counter[str] = Counter()
    dotted: Counter[str] = Counter()
    for (form, _, _), n in corpus.counts.items():
        lower[form.lower()] += n
        if len(form) > 2 and form.endswith(".") and form[:-1].isalpha():
            dotted[form[:-1]] += n
    return Counter(
        {
            word: n
            for word, n in dotted.items()
            if lower[word.lower() + "."] > lower[word.lower()] and not ROMAN.fullmatch(word.upper())
        }
    )


def _titles(corpus: GoldCorpus) -> set[str]:
    """Return the words with a period that nearly always have a capitalised word after them."""
    uses: Counter[str] = Counter()
    before_name: Counter[str] = Counter()
    for words in corpus.sentences:
        for form, after in pairwise([*(word.form for word in words), ""]):
            if form.endswith("."):
                uses[form[:-1].lower()] += 1
                before_name[form[:-1].lower()] += after[:1].isupper()
    return {word for word, n in before_name.items() if n >= max(_MIN_OPENINGS, 0.9 * uses[word])}


def _n_cut_periods(corpus: GoldCorpus) -> int:
    """Count the periods that are tokens of their own between two words of one sentence."""
    return sum(
        period.form == "." and before.form.isalpha() and after.form.isalnum()
        for words in corpus.sentences
        for before, period, after in zip(words, words[1:], words[2:], strict=False)
    )


def _openers(corpus: GoldCorpus) -> set[str]:
    openings = Counter(words[0].form.lower() for words in corpus.sentences if words)
    inside = Counter(
        word.form
        for words in corpus.sentences
        for before, word in pairwise(words)
        if before.form[-1].isalnum() or before.form == ","
    )
    return {
        form
        for form, n in openings.items()
        if n >= _MIN_OPENINGS
        and form.isalpha()
        and inside[form.capitalize()] < _MAX_CAPITAL_SHARE * inside[form]
    }


def _final_letters(corpus: GoldCorpus) -> set[str]:
    """Names and foreign words end in all ways, so they do not count."""
    forms = (word.form for word in corpus.counts if word.tag.upos not in ("PROPN", "X"))
    words = {form.lower() for form in forms if form.isalpha() and len(form) > 2}
    ends = Counter(word[-2:] for word in words if len(words) >= _MIN_WORDS)
    return {end for end, n in ends.items() if n >= _MIN_WORDS_WITH_END}
