"""Gives each Hungarian personal pronoun the lemma of its person."""

import re

from recipes.treebank import FORM, LEMMA, UPOS, XPOS, Row

PERSONS = {"1Sg": "én", "2Sg": "te", "3Sg": "ő", "1Pl": "mi", "2Pl": "ti", "3Pl": "ők"}
# NerKor takes the third person for the lemma in some cases, and the nominative in the others.
_CASE_FORMS = {"vele", "rá", "rajta", "róla", "tőle", "belőle", "benne", "hozzá", "nála", "neki"}


def own_lemma(row: Row) -> str:
    """Return `mi` for `velünk`, `maga` for `magamat`, and the corpus's lemma for other words."""
    person = re.search(r"\[([123])\]?\[?(Sg|Pl)\]", row[XPOS])
    if row[UPOS] != "PRON" or not person:
        return row[LEMMA]
    if row[LEMMA] in PERSONS.values() and row[FORM].lower().startswith("mag"):
        return "maga"
    return PERSONS[person[1] + person[2]] if row[LEMMA] in _CASE_FORMS else row[LEMMA]
