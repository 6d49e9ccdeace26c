"""Makes the German training file and table: python -m recipes.de.prepare TRAIN LEXICONS OUT"""

import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lemmata.formats.sentence import CorpusSentence
from lemmata.formats.tags import format_feats
from recipes import conventions, treebank
from recipes.de import dictionary, verbs
from recipes.de.mending import mend
from recipes.treebank import FEATS, FORM, LEMMA, UPOS, XPOS, Listed, Row

N_PERSONS, N_ORDERS, N_ORDINALS, N_COMPOUNDS = 900, 80, 80, 250
MAX_WORDS = 18
SUBJECTS = {("1", "Sing"): "ich", ("2", "Sing"): "du", ("1", "Plur"): "wir", ("2", "Plur"): "ihr"}
SUBJECT_ODDS = [2, 5, 2, 3]
_INFINITIVE = re.compile(r"[a-zäöüß]{2,}(en|eln|ern)")


def verb_lemmas(sentences: list[CorpusSentence], lexicons: Path) -> set[str]:
    """Return the verbs of the corpus and of UniMorph that can be conjugated."""
    rows = (row for sentence in sentences for row in treebank.words(sentence))
    seen = {row[LEMMA] for row in rows if row[UPOS] == "VERB" and row[LEMMA] != row[FORM]}
    sample = treebank.read_table(lexicons / "de-unimorph-sample.tsv.xz")
    seen |= {lemma for _, lemma, tags in sample if tags.startswith("V")}
    return {*filter(_INFINITIVE.fullmatch, seen), *verbs.STRONG, *verbs.IRREGULAR}


def table(lexicons: Path, lemmas: set[str]) -> Iterator[Listed]:
    """Yield the nouns and verbs that `mend` goes by."""
    for form, lemma, tags in treebank.read_table(lexicons / "de-nouns.tsv.xz"):
        yield form, lemma, tags.replace("|", " ", 1)
    for lemma in lemmas:
        for slot, form in verbs.conjugate(lemma).items():
            tags = f"{format_feats(verbs.features(slot))}{' VVIZU' * (slot[0] == 'Zu')}"
            yield form, lemma, f"VERB {tags}"


def pronoun_clauses(sentence: CorpusSentence) -> Iterator[tuple[int, int]]:
    """Yield the places of a subject pronoun and of the finite verb beside it."""
    rows = treebank.words(sentence)
    if sum("VerbForm=Fin" in row[FEATS] for row in rows) > 2 or "sich" in sentence.forms:
        return
    for at, row in enumerate(rows):
        if row[FORM].lower() in ("ich", "er", "wir", "man"):
            beside = (p for p in (at - 1, at + 1) if 0 <= p < len(rows))
            yield from [(at, p) for p in beside if rows[p][XPOS].endswith("FIN")][:1]


def persons(sentences: list[CorpusSentence], rng: random.Random) -> Iterator[CorpusSentence]:
    """Yield clauses put into the first or second person; some become questions, some orders."""
    simple = sorted(verbs.STRONG)
    places = [(s, *place) for s in sentences for place in pronoun_clauses(s)]
    for number, (original, subject_at, verb_at) in enumerate(rng.choices(places, k=N_PERSONS)):
        sentence = treebank.variant(original)
        rows = treebank.words(sentence)
        subject, verb = rows[subject_at], rows[verb_at]
        [who] = rng.choices(list(SUBJECTS), SUBJECT_ODDS)
        lemma, was = verb[LEMMA], treebank.feats(verb)
        kind = "Sub" if was.get("Mood") == "Sub" else was.get("Tense", "Pres")
        if verb[XPOS] == "VVFIN":
            lemma = rng.choice(simple) if rng.random() < 0.4 else lemma
            kind = "Pres" if rng.random() < 0.5 else kind
        opens = (subject_at, verb_at) == (0, 1) and rows[-1][XPOS] == "$."
        is_order = opens and verb[XPOS] == "VVFIN" and who[0] == "2" and number < 6 * N_ORDERS
        slot = ("Imp" if is_order else kind, *who)
        if not _INFINITIVE.fullmatch(lemma) and lemma not in ("sein", "tun"):
            continue
        if not (form := verbs.conjugate(lemma).get(slot)):
            continue
        treebank.replace_word(verb, form, lemma)
        treebank.set_feats(verb, **{"Tense": None} | verbs.features(slot))
        treebank.replace_word(subject, SUBJECTS[who], SUBJECTS[who])
        subject[UPOS:FEATS] = "PRON", "PPER"
        subject[FEATS] = f"Case=Nom|Number={who[1]}|Person={who[0]}|PronType=Prs"
        if is_order or (opens and rng.random() < 0.35):
            verb[FORM], subject[FORM] = form.capitalize(), SUBJECTS[who]
            subject[1:], verb[1:] = verb[1:], subject[1:]
            rows[-1][FORM] = rows[-1][LEMMA] = "!" if is_order else "?"
        if is_order:
            subject[XPOS] = "VVIMP"
            verb[FORM : FEATS + 1] = *[rng.choice(["bitte", "doch", "mal"])] * 2, "ADV", "ADV", "_"
        yield sentence


def ordinals(sentences: list[CorpusSentence], rng: random.Random) -> Iterator[CorpusSentence]:
    """Yield sentences in which `zweiten` has become `17.`"""
    places = [
        (sentence, at)
        for sentence in sentences
        for at, row in enumerate(treebank.words(sentence))
        if at and row[UPOS] == "ADJ" and "NumType=Ord" in row[FEATS]
    ]
    for original, at in rng.choices(places, k=N_ORDINALS):
        sentence = treebank.variant(original)
        row = treebank.words(sentence)[at]
        row[FORM] = row[LEMMA] = f"{rng.randint(1, 40)}."
        treebank.set_feats(row, Gender=None, Number=None)
        yield sentence


def compounds(sentences: list[CorpusSentence], rng: random.Random) -> Iterator[CorpusSentence]:
    """Yield sentences in which a noun has another in front, joined or with a hyphen."""
    nouns: defaultdict[str, list[tuple[CorpusSentence, int]]] = defaultdict(list)
    for sentence in sentences:
        for at, row in enumerate(treebank.words(sentence)):
            if row[UPOS] == "NOUN" and row[FORM].isalpha() and row[LEMMA].istitle():
                nouns[row[LEMMA]].append((sentence, at))
    for head, first in zip(*(rng.sample(list(nouns), N_COMPOUNDS) for _ in "12"), strict=True):
        original, at = rng.choice(nouns[head])
        sentence = treebank.variant(original)
        row: Row = treebank.words(sentence)[at]
        hyphen = rng.random() < 0.6
        first = first[:3].upper() if hyphen and rng.random() < 0.3 else first
        for column in (FORM, LEMMA):
            row[column] = f"{first}-{row[column]}" if hyphen else first + row[column].lower()
        yield sentence


def main() -> None:
    """Write the files that training takes."""
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    train, lexicons, out = map(Path, sys.argv[1:])
    sentences = treebank.read(train)
    entries = sorted(table(lexicons, verb_lemmas(sentences, lexicons)))
    mend(sentences, entries)
    short = [sentence for sentence in sentences if len(sentence.forms) <= MAX_WORDS]
    rng = random.Random(1)
    made = [variant for make in (persons, ordinals, compounds) for variant in make(short, rng)]
    sentences += made
    entries = list(dictionary.entries(lexicons))
    conventions.mend_lemmas(sentences, entries, dictionary.own_lemma)
    dictionary.mend_unlemmatized(sentences, entries)
    treebank.write_corpus(out / "train.conllu", sentences)
    treebank.write_table(out / "table.tsv", entries)


if __name__ == "__main__":
    main()
