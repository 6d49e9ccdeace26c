"""Lemmas that are right for the user where a corpus's are not. docs/models.md lists the changes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from os.path import commonprefix

from lemmata.formats.sentence import CorpusSentence
from lemmata.lemmas.folding import Folding
from recipes import treebank
from recipes.treebank import FORM, LEMMA, UPOS, Listed, Row

Features = defaultdict[tuple[str, str, str], set[str]]  # by form, lemma and category
_FOLD = Folding({})
_CLASSES = {
    "NOUN": "NOUN",
    "ADJ": "ADJ",
    "ADV": "ADV",
    "VERB": "VERB",
    "AUX": "VERB",
    "PRON": "PRON",
    "DET": "PRON",
}


def listed(paradigms: Mapping[str, str]) -> Iterator[Listed]:
    """Yield the rows of paradigms that are written as {"lemma tags": "form form"}."""
    for key, forms in paradigms.items():
        lemma, _, tags = key.partition(" ")
        yield from ((form, lemma, tags) for form in forms.split())


def under_own_singular(
    features: Features, singulars: Mapping[str, set[str]], gender: str = ""
) -> Features:
    """File each noun of a gender under the most similar one of its lemma's `singulars`."""
    refiled: Features = defaultdict(set)
    for (form, lemma, category), parts in features.items():
        if category == "NOUN" and lemma in singulars and (not gender or gender in parts):
            # `Beamter` is a form of `Beamte`, where `professora` is a noun of its own.
            others = (s for s in singulars[lemma] if not re.fullmatch(f"{re.escape(lemma)}[rs]", s))
            lemma = max(
                sorted(others) or [lemma],
                key=lambda one: (len(commonprefix([one, form])), one == lemma, -len(one)),
            )
        refiled[form, lemma, category] |= parts
    return refiled


def mend_lemmas(
    sentences: Iterable[CorpusSentence], entries: Iterable[Listed], own_lemma: Callable[[Row], str]
) -> None:
    """Change lemmas in place: by the dictionary, and then by `own_lemma`, the language's rule.

    A pronoun or determiner gets the lemma of its paradigm. Any other lemma gives way only if the
    dictionary lacks it, has one lemma for the form, and shows it to be inflected or misspelt.
    """
    by_form: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    known = set()
    for form, lemma, tags in entries:
        known.add(lemma.lower())
        by_form[form.lower(), _CLASSES.get(tags.partition(" ")[0], "")].add(lemma)
    for row in (row for sentence in sentences for row in treebank.words(sentence)):
        if kind := _CLASSES.get(row[UPOS]):
            form, lemma = row[FORM].lower(), row[LEMMA].lower()
            lemmas = by_form.get((form, kind), ())
            if kind == "PRON":
                is_wrong = lemma not in map(str.lower, lemmas)
            else:
                is_inflected = lemma.endswith(form) or (lemma, kind) in by_form
                is_misspelt = _FOLD(lemma) in map(_FOLD, lemmas)
                is_wrong = (
                    len(form) > 2
                    and lemma not in known
                    and (is_inflected or is_misspelt or kind == "VERB")
                )
            if is_wrong and len(lemmas) == 1 and not row[FORM].isupper():
                [row[LEMMA]] = lemmas
        row[LEMMA] = own_lemma(row)
