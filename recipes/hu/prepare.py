"""Makes the Hungarian training data: python -m recipes.hu.prepare TRAIN LEXICONS OUT"""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from lemmata.formats.sentence import CorpusSentence
from recipes import conventions, treebank
from recipes.hu import pronouns
from recipes.treebank import FEATS, FORM, LEMMA, XPOS, Listed

N_VARIANTS = 3000
MAX_WORDS = 16
TENSES = {"IND;PRS": "Prs", "IND;PST": "Pst", "COND;PRS": "Cond", "SBJV;PRS": "Sbjv"}
# The past and the conditional of the third person plural give the second by their ending.
SECOND_PLURAL = {
    "[/V][Pst.Def.3Pl]": {"ták": "tátok", "ték": "tétek"},
    "[/V][Pst.NDef.3Pl]": {"tak": "tatok", "tek": "tetek"},
    "[/V][Cond.NDef.3Pl]": {"nának": "nátok", "nének": "nétek"},
}
SUBJECTS = {"1Sg": "én", "2Sg": "te", "1Pl": "mi", "2Pl": "ti"}


def listed_verbs(lexicons: Path) -> Iterator[Listed]:
    """Yield UniMorph's finite verbs, with emMorph's tags."""
    for form, lemma, tags in treebank.read_table(lexicons / "hu-unimorph-sample.tsv.xz"):
        parts = tags.split(";")
        if len(parts) == 6 and (tense := TENSES.get(";".join(parts[1:3]))):
            definite = "Def" if parts[3] == "DEF" else "NDef"
            yield form, lemma, f"[/V][{tense}.{definite}.{parts[4]}{parts[5].title()}]"


def verb_forms(sentences: list[CorpusSentence], entries: list[Listed]) -> dict[str, list[Listed]]:
    """Return the forms of the first and second person, by their XPOS."""
    found = set(entries)
    for row in (row for sentence in sentences for row in treebank.words(sentence)):
        for old, new in SECOND_PLURAL.get(row[XPOS], {}).items():
            if row[FORM].endswith(old):
                form = row[FORM].lower().removesuffix(old) + new
                found.add((form, row[LEMMA], row[XPOS].replace("3Pl", "2Pl")))
    by_xpos = defaultdict(list)
    for entry in sorted(found):
        if entry[2][-4:-1] in SUBJECTS:
            by_xpos[entry[2]].append(entry)
    return by_xpos


def variants(sentences: list[CorpusSentence], entries: list[Listed]) -> Iterator[CorpusSentence]:
    """Yield sentences in which a verb of the first or second person has given way to another."""
    rng = random.Random(1)
    forms = verb_forms(sentences, entries)
    rows = [row for sentence in sentences for row in treebank.words(sentence)]
    usual = {
        tag[XPOS - 3]: tag for tag, _ in Counter(tuple(r[3:6]) for r in rows).most_common()[::-1]
    }
    subjects = {row[FORM]: row for row in rows if row[XPOS].endswith(("Sg][Nom]", "Pl][Nom]"))}
    places = [
        (sentence, at)
        for sentence in sentences
        for at, row in enumerate(treebank.words(sentence))
        if row[XPOS] in forms and len(sentence.forms) <= MAX_WORDS
    ]
    for original, at in rng.choices(places, k=N_VARIANTS):
        sentence = treebank.variant(original)
        words = treebank.words(sentence)
        verb = words[at]
        fitting = [x for x in forms if x in usual and ("NDef" in x) == ("NDef" in verb[XPOS])]
        [xpos] = rng.choices(fitting, [4 if "2Pl" in x else 1 for x in fitting])
        old, new = SUBJECTS[verb[XPOS][-4:-1]], SUBJECTS[xpos[-4:-1]]
        treebank.replace_word(verb, *rng.choice(forms[xpos])[:2])
        verb[3 : FEATS + 1] = usual[xpos]
        for row in words:
            if row[FORM].lower() == old and row[XPOS] == subjects[old][XPOS]:
                treebank.replace_word(row, new, new)
                row[3 : FEATS + 1] = subjects[new][3 : FEATS + 1]
        yield sentence


def main() -> None:
    """Write the files that training takes."""
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    train, lexicons, out = map(Path, sys.argv[1:])
    sentences = treebank.read(train)
    conventions.mend_lemmas(sentences, [], pronouns.own_lemma)
    treebank.write_corpus(out / "train.conllu", sentences)
    made = variants(sentences, list(listed_verbs(lexicons)))
    treebank.write_corpus(out / "synthetic" / "persons.conllu", made)


if __name__ == "__main__":
    main()
