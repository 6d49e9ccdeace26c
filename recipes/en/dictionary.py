"""The English dictionary: SCOWL's spellings, with WordNet's categories and irregular forms."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from lemmata.formats.files import read_lines
from recipes import conventions
from recipes.treebank import Listed

WORD_LISTS = ("dict/american-english-large", "dict/british-english-large")
CATEGORIES = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
BASE_TAGS = {"NOUN": "NN", "VERB": "VB VBP", "ADJ": "JJ", "ADV": "RB", "PROPN": "NNP"}
PAST = "VBD VBN"
ENDINGS = {
    "NOUN": {"NNS": "s"},
    "PROPN": {"NNPS": "s"},
    "VERB": {"VBZ": "s", "VBG": "ing", PAST: "ed"},
    "ADJ": {"JJR": "er", "JJS": "est"},
    "ADV": {"RBR": "er", "RBS": "est"},
}
_MIN_LETTERS = 3  # shorter entries are mostly symbols, and would explain `was` and `gas`

# WordNet lists no irregular form that equals its lemma.
_SAME_PAST = re.compile(
    "(?:a|be|broad|fore|in|mis|off|out|over|proof|re|under|up)?(?:beat|bet|bid|burst|cast|cost|cut"
    "|fit|hit|hurt|let|put|quit|read|rid|set|shed|shut|slit|split|spread|thrust)"
)
_SAME_PARTICIPLE = re.compile("(?:be|out|over)?(?:come|run)")
_SAME_PLURAL = re.compile(
    r"\w*(?:craft|fish)|bison|cod|deer|moose|offspring|reindeer|salmon|series|sheep|species|trout"
)
# These look like the plural of another noun, and are not.
_NO_PLURAL = re.compile(
    r"(?:acoust|aerob|athlet|dynam|econom|electron|genet|gymnast|linguist|logist|mathemat|phonet"
    r"|phys|polit|robot|semant)ics|billiards|clothes|corps|lens|means|measles|mumps|news|series"
    r"|binoculars|congrats|headquarters|jeans|outskirts|p[ay]jamas|pants|pliers|scissors|species"
    r"|sunglasses|trousers|tweezers"
)
_INFLECTED = re.compile(r"\w*(?:s|men|xen|eeth|feet|er|est)")  # unlike `opera`, `dice` and `cola`
_COUNTED_NAME = re.compile(r"\w{3,}(?:an|ist|ite|day|crat|ic)")  # `Germans`, but not `James`
_PARTICIPLE = re.compile(r"\w*(?:[^a]n|ne|u[mn][gk]?)")  # beside another past: `swum`, `taken`

PRONOUNS = {
    "I PRON": "I me",
    "he PRON": "he him",
    "she PRON": "she her",
    "we PRON": "we us",
    "they PRON": "they them",
    "thou PRON": "thou thee",
    "who PRON": "who whom",
    "whoever PRON": "whoever whomever",
    "my PRON": "my mine",
    "your PRON": "your yours",
    "her PRON": "her hers",
    "our PRON": "our ours",
    "their PRON": "their theirs",
    "thy PRON": "thy thine",
}
OTHERS = {
    "far ADJ JJR": "farther further",
    "far ADJ JJS": "farthest furthest",
    "be VERB VBD": "was were",
    "be VERB VBP": "am are",
    "be VERB VBZ": "is",
    "be VERB VBN": "been",
    "die NOUN NNS": "dice",
}

Paradigm = dict[str, set[str]]  # the forms of each XPOS


def regular(lemma: str, ending: str) -> set[str]:
    """Return the spellings that a lemma may have with a regular ending."""
    if re.search("[^aeiou]y$", lemma) and ending != "ing":
        return {lemma[:-1] + ("ies" if ending == "s" else f"i{ending}")}
    if ending == "s":
        if re.search("(?:[sxz]|sh)$", lemma):
            return {f"{lemma}es"}
        return {f"{lemma}s", f"{lemma}es"} if lemma.endswith(("o", "ch")) else {f"{lemma}s"}
    if ending == "ing" and lemma.endswith(("ee", "oe", "ye")):
        return {lemma + ending}
    if ending == "ing" and lemma.endswith(("ge", "ue")):  # `ageing`, `queueing`
        return {lemma + ending, lemma[:-1] + ending}
    return {lemma.removesuffix("e") + ending}


def irregular(lemma: str, category: str, listed: Collection[str]) -> Paradigm:
    """Sort a lemma's irregular forms by their tags, and add those with a doubled consonant."""
    paradigm: Paradigm = defaultdict(set)
    for form in listed:
        tags = [tag for tag, ending in ENDINGS[category].items() if form.endswith(ending)]
        unmarked = PAST if category == "VERB" else [*ENDINGS[category]][form == "worst"]
        paradigm[tags[0] if tags else unmarked].add(form)
    if category in ("VERB", "ADJ") and re.search("(?:[^aeiou]|qu)[aeiou][^aeiouwxy]$", lemma):
        doubled = lemma + lemma[-1].replace("c", "k")
        for tag, ending in ENDINGS[category].items():
            paradigm[tag] |= regular(doubled, ending)
    if category == "VERB" and _SAME_PAST.fullmatch(lemma):
        paradigm[PAST].add(lemma)
    elif category == "VERB" and _SAME_PARTICIPLE.fullmatch(lemma):
        paradigm["VBD"], paradigm["VBN"] = paradigm.pop(PAST, set()), {lemma}
    elif category == "NOUN" and _SAME_PLURAL.fullmatch(lemma):
        paradigm["NNS"].add(lemma)
    elif category == "NOUN" and lemma.endswith("man"):
        paradigm["NNS"].add(f"{lemma[:-3]}men")
    return paradigm


def inflected(
    lemmas: Collection[str], category: str, exceptions: dict[str, set[str]], words: set[str]
) -> Iterator[Listed]:
    """Yield the inflected forms of a category's lemmas that are among `words`.

    A regular form beside an irregular one counts only if no other lemma explains it: `dreamed`
    does, but `hoping` is not of `hop`, nor `singed` of `sing`.
    """
    sure: list[Listed] = []
    doubtful: list[Listed] = []
    for lemma in lemmas:
        paradigm = irregular(lemma, category, exceptions.get(lemma, ()))
        found = {tag: forms & words for tag, forms in paradigm.items()}
        strong = {form for form in found.get(PAST, ()) if not form.endswith("ed")}
        participles = set(filter(_PARTICIPLE.fullmatch, strong))
        for tag, forms in found.items():
            for form in forms:
                is_split = tag == PAST and participles and participles != forms
                own = ("VBN" if form in participles else "VBD") if is_split else tag
                sure.append((form, lemma, own))
        made = {tag: regular(lemma, ending) & words for tag, ending in ENDINGS[category].items()}
        if category not in ("ADJ", "ADV") or all(made.values()):  # `owner` is no comparative
            for tag, forms in made.items():
                rows = doubtful if found.get(tag) else sure
                rows += [
                    (form, lemma, tag)
                    for form in forms
                    if len(lemma) >= _MIN_LETTERS or category == "VERB"
                ]
    explained = {form for form, _, _ in sure}.union(lemmas)
    for form, lemma, tag in (*sure, *(row for row in doubtful if row[0] not in explained)):
        yield form, lemma, f"{category} {tag}"


def _rows(
    lemmas: set[str], category: str, exceptions: dict[str, set[str]], words: set[str]
) -> Iterator[Listed]:
    """Yield a category's rows. `years` and `bigger` are no lemmas, though WordNet has them."""
    bases = set(filter(_COUNTED_NAME.fullmatch, lemmas)) if category == "PROPN" else lemmas
    found = [
        (form, lemma, tags)
        for form, lemma, tags in inflected(bases, category, exceptions, words)
        if category != "NOUN" or form == lemma or not _NO_PLURAL.fullmatch(form)
    ]
    forms = {form for form, lemma, _ in found if form != lemma and _INFLECTED.fullmatch(form)}
    lemmas = lemmas if category == "VERB" else lemmas - forms
    yield from ((lemma, lemma, f"{category} {BASE_TAGS[category]}") for lemma in lemmas)
    yield from (row for row in found if row[1] in lemmas)


def _fields(path: Path) -> list[list[str]]:
    return [line.split() for _, line in read_lines(path) if not line.startswith(" ")]


def _unlisted(words: set[str], left: set[str]) -> dict[str, set[str]]:
    """Guess the category of the words that WordNet lacks from the forms that they have."""
    lemmas = defaultdict(set)
    for word in filter(str.islower, words):
        past, gerund = (regular(word, e) | {word + word[-1] + e} for e in ("ed", "ing"))
        is_short = len(word) < _MIN_LETTERS or f"{word}e" in words
        if not is_short and past & left and gerund & words:
            lemmas["VERB"].add(word)
        if word in left and (f"{word}'s" in words or regular(word, "s") & left):
            lemmas["NOUN"].add(word)
        elif word in left and word.endswith("ly"):
            lemmas["ADV"].add(word)
    return lemmas


def entries(share: Path) -> Iterator[Listed]:
    """Yield a row for each form, lemma and tag. `share` has the folders `dict` and `wordnet`."""
    words = {word for name in WORD_LISTS for [word] in _fields(share / name)}
    lemmas: dict[str, set[str]] = {"PROPN": {w for w in words if w.isalpha() and w[0].isupper()}}
    exceptions: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    senses: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for name, category in CATEGORIES.items():
        for form, *bases in _fields(share / f"wordnet/{name}.exc"):
            for base in bases if form not in bases else ():
                exceptions[category][base].add(form)
        lemmas[category] = set()
        for lemma, _, n_senses, n_pointers, *rest in _fields(share / f"wordnet/index.{name}"):
            spelling = lemma.capitalize() if category == "ADJ" and lemma not in words else lemma
            if spelling in words and spelling.isalpha():
                lemmas[category].add(spelling)
                senses[spelling][category] = int(n_senses) + 3 * int(rest[int(n_pointers) + 1])

    exceptions["VERB"].pop("be", None)  # `OTHERS` has its forms

    def rows() -> Iterator[Listed]:
        for category, own in lemmas.items():
            yield from _rows(own, category, exceptions[category], words)

    plain = set(filter(str.isalpha, words))
    for category, more in _unlisted(words, plain - {form for form, _, _ in rows()}).items():
        lemmas[category] |= set(filter(str.isalpha, more))
    for form, lemma, tags in rows():
        plain.discard(form)
        counts = senses.get(lemma, {})
        is_chief = len(counts) > 1 and tags.startswith(max(counts, key=counts.__getitem__))
        yield form, lemma, f"{tags} chiefly-{tags.split()[0]}" if is_chief else tags
    closed = list(conventions.listed(PRONOUNS | OTHERS))
    yield from closed
    yield from ((word, word, "other") for word in plain - {form for form, _, _ in closed})
