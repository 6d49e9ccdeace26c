"""Makes the English training file and table: python -m recipes.en.prepare TRAIN /usr/share OUT"""

import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from lemmata.formats.sentence import CorpusSentence
from recipes import treebank
from recipes.en import dictionary
from recipes.treebank import FEATS, FORM, LEMMA, UPOS, XPOS, Listed, Row

CURLY_SHARE, BARE_SHARE, EMOJI_SHARE = 0.3, 0.1, 0.02  # of the sentences
_COMMON_TYPO = 5  # `there` for `their` is common enough to be learnt in its context
_AMBIGUOUS = {"its", "lets", "cant", "wont"}  # words that are as often a contraction
_OWN_LEMMAS = {"whom": "who", "whomever": "whoever"}
_EMOJI = [*map(chr, range(0x1F600, 0x1F638)), *"👍👎👏🙏🔥🎉💯💔✨", "❤️", "👍🏽", "🇬🇧"]


def _contractions(sentence: CorpusSentence) -> list[tuple[Row, list[Row]]]:
    """Return the row of each multiword token, with the rows of its words."""
    rows = treebank.words(sentence)
    return [(sentence.rows[at], rows[t.first : t.after]) for at, t in sentence.contractions.items()]


def _join(sentence: CorpusSentence) -> None:
    """Spell each multiword token as its words are now spelled."""
    for token, rows in _contractions(sentence):
        token[FORM] = "".join(row[FORM] for row in rows)


def mend_typos(sentences: list[CorpusSentence], entries: list[Listed]) -> None:
    """Correct the typos that are words themselves, or `loose` would get the lemma `lose`."""
    lemmas: defaultdict[str, set[str]] = defaultdict(set)
    spellings: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for form, lemma, tags in entries:
        lemmas[form].add(lemma)
        for tag in tags.split():
            spellings[lemma, tag][form] += 1
    typos: Counter[tuple[str, str]] = Counter()
    for row in (row for sentence in sentences for row in treebank.words(sentence)):
        if "Typo" in row[FEATS]:
            typos[row[FORM].lower(), row[LEMMA]] += 1
        else:
            spellings[row[LEMMA], row[XPOS]][row[FORM].lower()] += 1
    for sentence in sentences:
        for row in treebank.free_words(sentence).values():
            form, meant = row[FORM].lower(), spellings[row[LEMMA], row[XPOS]]
            is_rare = "Typo" in row[FEATS] and typos[form, row[LEMMA]] < _COMMON_TYPO
            if is_rare and meant and form in lemmas and row[LEMMA] not in lemmas[form] | {form}:
                treebank.replace_word(row, meant.most_common(1)[0][0], row[LEMMA])
                treebank.set_feats(row, Typo=None)
        for token, (*_, last) in _contractions(sentence):  # `horses` for `horse's`
            form = token[FORM].lower()
            is_word = form in lemmas or token[FORM] in lemmas
            if is_word and form not in _AMBIGUOUS and last[FORM].lower() in ("s", "d", "ll"):
                last[FORM] = f"'{last[FORM]}"
                treebank.set_feats(last, Typo=None)
        _join(sentence)


def own_lemma(row: Row, nouns: dict[str, set[str]]) -> str:
    """Return a word's lemma, without what is true of only one place in the corpus.

    The corpus gives `feed` the lemma `feedback` where `back` follows, and `b` the lemma `benefit`.
    """
    form, lemma = row[FORM].lower(), row[LEMMA]
    if row[XPOS] in ("GW", "AFX") and "Typo" in row[FEATS]:
        return form if lemma.islower() else row[FORM]
    if row[UPOS] == "NOUN" and "Abbr" in row[FEATS] and len(form) == 1:
        return form
    listed = nouns.get(form, set()) if row[UPOS] == "NOUN" and "Ptan" not in row[FEATS] else set()
    is_slip = lemma == form or (lemma.islower() and lemma not in nouns)
    if is_slip and len(listed) == 1 and row[FORM].endswith("s") and form != "aids":
        return min(listed)
    return _OWN_LEMMAS.get(lemma, lemma)


def retype(sentence: CorpusSentence, words: set[str], rng: random.Random) -> None:
    """Type some sentences as people do today: with curly apostrophes, with none, or with emoji."""
    chance = rng.random()
    if chance < CURLY_SHARE:
        for row in treebank.words(sentence):
            if row[UPOS] != "PUNCT":
                row[FORM] = row[FORM].replace("'", "’")
    elif chance < CURLY_SHARE + BARE_SHARE:
        for token, (*_, last) in _contractions(sentence):
            bare = token[FORM].lower().replace("'", "")
            if "'" in last[FORM] and last[XPOS] != "POS" and bare not in words:
                last[FORM] = last[FORM].replace("'", "")
                treebank.set_feats(last, Typo="Yes")
    _join(sentence)
    if rng.random() < EMOJI_SHARE:
        last = treebank.words(sentence)[-1]
        if last[XPOS] != "." or rng.random() < 0.5:
            sentence.rows.append(last := [str(int(last[0]) + 1), *"_" * 9])
        else:
            sentence.rows[-2][-1] = "_"
        emoji = rng.choice(_EMOJI)
        last[FORM : FEATS + 1] = emoji, emoji, "SYM", "NFP", "_"


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    train, share, out = map(Path, sys.argv[1:])
    sentences = treebank.read(train)
    entries = sorted(set(dictionary.entries(share)))
    mend_typos(sentences, entries)
    nouns = defaultdict(set)
    for form, lemma, tags in entries:
        if tags.startswith("NOUN"):
            nouns[form].add(lemma)
    words, rng = {form for form, _, _ in entries} - _AMBIGUOUS, random.Random(1)
    for sentence in sentences:
        for row in treebank.words(sentence):
            row[LEMMA] = own_lemma(row, nouns)
        retype(sentence, words, rng)
    treebank.write_corpus(out / "train.conllu", sentences)
    treebank.write_table(out / "table.tsv", entries)


if __name__ == "__main__":
    main()
