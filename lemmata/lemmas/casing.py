"""Gives a lemma its capitals."""

from functools import cache
from os.path import commonprefix

from lemmata.lemmas.corpus import CorpusWords

NAME = "PROPN"
_SAMPLED_ROWS = 400
_RULE_SHARE = 0.9  # of a category's lemmas, if their case is to overrule the dictionary's
_MAX_ACRONYM = 5  # letters


class Casing:
    """Knows whether the corpus gives the lemmas of each category a capital."""

    def __init__(self, corpus: CorpusWords) -> None:
        self._corpus = corpus
        self._shares = cache(self._capital_shares)

    def usual(self, form: str, category: str) -> str:
        """Return a form in lower case, or with a capital if most of the category's lemmas have."""
        return form.capitalize() if self._shares(category)[0] > 0.5 else form.lower()

    def cased(self, lemma: str, form: str, category: str, is_listed: bool) -> str:
        """Spell a form's lemma. It comes in lower case, unless it `is_listed` in the dictionary."""
        of_all, of_capitalised = self._shares(category)
        share = of_capitalised if form[0].isupper() else of_all
        if category == NAME and form[0].isupper():
            share = 1.0
        if is_listed:
            if has_own_capitals(lemma) or 1 - _RULE_SHARE < share < _RULE_SHARE:
                return lemma
        elif (not form.isalpha() and not form.islower()) or (
            has_own_capitals(form) and (len(form) <= _MAX_ACRONYM or not form.isupper())
        ):  # `Károly-körút`, `WD-40`
            return as_written(lemma, form)
        if share <= 0.5 or (category == NAME and not is_listed and form.islower()):
            return lemma.lower()
        is_same = form[0].isupper() and form[0].lower() == lemma[: len(form[0].lower())]
        return form[0] + lemma[len(form[0].lower()) :] if is_same else lemma[0].upper() + lemma[1:]

    def _capital_shares(self, category: str) -> tuple[float, float]:
        """Return the share of lemmas with a capital: of all forms, and of those with a capital."""
        corpus = self._corpus
        rows, _ = corpus.edits_of(corpus.tags_of[category])
        words = list(map(corpus.form_and_lemma, rows[:: 1 + len(rows) // _SAMPLED_ROWS]))
        capitalised = [lemma[0].isupper() for form, lemma in words if form[0].isupper()]
        of_all = sum(lemma[0].isupper() for _, lemma in words) / max(1, len(words))
        return of_all, (sum(capitalised) + of_all) / (len(capitalised) + 1)


def has_own_capitals(form: str) -> bool:
    """Tell whether a form has a capital that its place in a sentence cannot explain."""
    rest = form[1:]
    return not rest.islower() and rest != rest.lower()


def is_acronym(form: str) -> bool:
    """Tell whether a form in capitals is short enough to be written so in any text."""
    return form.isupper() and 1 < len(form) <= _MAX_ACRONYM


def as_written(lemma: str, form: str) -> str:
    """Return the lemma with the form's own letters, as far as the two agree."""
    lower = form.lower()
    if lemma.lower() == lower:
        return form
    if len(lower) != len(form):  # as with İ
        return lemma
    shared = len(commonprefix([lower, lemma.lower()]))
    return form[:shared] + lemma[shared:]


def with_fewer_capitals(form: str) -> list[str]:
    """Return the form in lower case and with one capital, where those are other spellings."""
    if form.islower():
        return []
    return [other for other in dict.fromkeys((form.lower(), form.capitalize())) if other != form]
