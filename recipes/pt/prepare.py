"""Makes the Portuguese training file and table: python -m recipes.pt.prepare TRAIN LEXICONS OUT"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lemmata.formats.sentence import CorpusSentence
from lemmata.formats.tags import format_feats
from recipes import conventions, treebank
from recipes.pt import dictionary
from recipes.treebank import FEATS, FORM, LEMMA, UPOS, Listed, Row

N_VARIANTS = 700
MAX_WORDS = 24

# MorphoBr's and UniMorph's names, as Bosque's features.
PARTS = {
    **{person: {"Person": person} for person in "123"},
    "SG": {"Number": "Sing"},
    "PL": {"Number": "Plur"},
    **{name: {"Gender": "Masc"} for name in ("M", "MASC")},
    **{name: {"Gender": "Fem"} for name in ("F", "FEM")},
    "SUPER": {"Degree": "Abs"},
}
VERB_FORMS = {
    ("PRS", "IND PRS"): {"Mood": "Ind", "Tense": "Pres"},
    ("PRF", "IND PST PFV"): {"Mood": "Ind", "Tense": "Past"},
    ("IMPF", "IND PST IPFV"): {"Mood": "Ind", "Tense": "Imp"},
    ("PQP", "IND PST PRF"): {"Mood": "Ind", "Tense": "Pqp"},
    ("FUT", "IND FUT"): {"Mood": "Ind", "Tense": "Fut"},
    ("SBJR", "SBJV PRS"): {"Mood": "Sub", "Tense": "Pres"},
    ("SBJP", "SBJV PST IPFV"): {"Mood": "Sub", "Tense": "Imp"},
    ("SBJF", "SBJV FUT"): {"Mood": "Sub", "Tense": "Fut"},
    ("COND",): {"Mood": "Cnd"},
    ("IMP", "IMP POS"): {"Mood": "Imp"},
    ("INF", "NFIN"): {"VerbForm": "Inf"},
    ("PTPST", "PST"): {"VerbForm": "Part"},
    ("GRD",): {"VerbForm": "Ger"},
}
SUBJECTS = {("1", "Sing"): "eu", ("2", "Sing"): "tu", ("1", "Plur"): "nós", ("2", "Plur"): "vós"}
SUBJECT_ODDS = [3, 5, 3, 1]


def converted(tags: str) -> str | None:
    """Return a verb's or an adjective's tag in Bosque's words."""
    head, *parts = tags.replace("+", ";").split(";")
    feats = {name: value for part in parts for name, value in PARTS.get(part, {}).items()}
    if head == "A":
        return f"ADJ {format_feats(feats)}"
    rest = " ".join(part for part in parts if part not in PARTS)
    form = next((found for names, found in VERB_FORMS.items() if rest in names), None)
    if head == "V.PTCP" and rest == "PRS":
        form = {"VerbForm": "Ger"}
    return form and f"VERB {format_feats({'VerbForm': 'Fin'} | form | feats)}"


def table(lexicons: Path) -> Iterator[Listed]:
    """Yield the forms that `mend` and `variants` go by."""
    for form, lemma, tags in treebank.read_table(lexicons / "pt-portilexicon.tsv.xz"):
        yield form, lemma, tags.replace("|", " ", 1)
    for name in ("pt-morphobr-verbs-adjectives", "pt-unimorph-sample"):
        for form, lemma, tags in treebank.read_table(lexicons / f"{name}.tsv.xz"):
            if ours := converted(tags):
                yield form, lemma, ours


def mend(sentences: list[CorpusSentence], entries: list[Listed]) -> None:
    """Replace a verb's lemma that is no infinitive by the one that its form usually has."""
    verbs = [r for s in sentences for r in treebank.words(s) if r[UPOS] in ("VERB", "AUX")]
    usual = treebank.commonest_lemmas(row for row in verbs if row[LEMMA].endswith("r"))
    listed = {form: lemma for form, lemma, tags in entries if tags.startswith("VERB")}
    for row in verbs:
        if not row[LEMMA].endswith("r"):
            form = row[FORM].lower()
            row[LEMMA] = usual.get((form, row[UPOS])) or listed.get(form, row[LEMMA])


def own_verbs(sentence: CorpusSentence) -> Iterator[tuple[int, int | None]]:
    """Yield the finite verbs whose subject is a pronoun just before them, or is left out."""
    free = treebank.free_words(sentence)
    for at, row in free.items():
        before = at - 1 - (at - 1 in free and free[at - 1][LEMMA] == "não")
        pronoun = before in free and "Case=Nom" in free[before][FEATS]
        if "VerbForm=Fin" in row[FEATS] and (pronoun or before < 0 or "Person=1" in row[FEATS]):
            yield at, before if pronoun else None


def variants(sentences: list[CorpusSentence], entries: list[Listed]) -> Iterator[CorpusSentence]:
    """Yield sentences with a verb put into the first or second person."""
    rng = random.Random(1)
    forms: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for form, lemma, tags in entries:
        forms[tags][lemma] = form
    places = [(s, *p) for s in sentences if len(s.forms) <= MAX_WORDS for p in own_verbs(s)]
    for original, at, subject in rng.choices(places, k=N_VARIANTS):
        sentence = treebank.variant(original)
        rows: list[Row] = treebank.words(sentence)
        [(person, number)] = rng.choices(list(SUBJECTS), SUBJECT_ODDS)
        treebank.set_feats(rows[at], Person=person, Number=number, ExtPos=None, Voice=None)
        if "Mood=Ind" in rows[at][FEATS] and rng.random() < 0.4:
            treebank.set_feats(rows[at], Tense=rng.choice(["Pres", "Past", "Past", "Imp", "Fut"]))
        listed = forms[f"VERB {rows[at][FEATS]}"]
        lemma = rows[at][LEMMA]
        if lemma not in listed and rows[at][UPOS] == "VERB" and listed:
            lemma = rng.choice(list(listed))
        if lemma in listed:
            treebank.replace_word(rows[at], listed[lemma], lemma)
            if subject is not None:
                treebank.replace_word(rows[subject], *[SUBJECTS[person, number]] * 2)
                treebank.set_feats(rows[subject], Person=person, Number=number, Gender=None)
            yield sentence


def main() -> None:
    """Write the files that training takes."""
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    train, lexicons, out = map(Path, sys.argv[1:])
    sentences, entries = treebank.read(train), list(table(lexicons))
    mend(sentences, entries)
    sentences += list(variants(sentences, entries))
    entries = list(dictionary.entries(lexicons))
    conventions.mend_lemmas(sentences, entries, dictionary.own_lemma)
    treebank.write_corpus(out / "train.conllu", sentences)
    treebank.write_table(out / "table.tsv", entries)


if __name__ == "__main__":
    main()
