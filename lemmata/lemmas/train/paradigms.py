"""Turns a table of full forms into stems, and the paradigms that many stems share."""

from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix

from lemmata.formats.table import Entry
from lemmata.lemmas.cache import MAX_WORD_CHARS
from lemmata.lemmas.train.records import DictionaryWriter

_LEMMA_ENDING = 2  # so many of a lemma's last letters may belong to its ending
_MIN_STEM = 3


def add_table(writer: DictionaryWriter, entries: Iterable[tuple[str, Entry]]) -> None:
    """Add a table's rows. A form's label is all that its rows with one lemma and category say."""
    words: defaultdict[tuple[str, str], dict[str, frozenset[str]]] = defaultdict(dict)
    shared: dict[frozenset[str], frozenset[str]] = {}
    for form, (lemma, tags, parts) in entries:
        if len(form) <= MAX_WORD_CHARS and (form + lemma).isprintable():
            forms = words[lemma, tags.replace("|", " ").partition(" ")[0].partition("]")[0]]
            parts = parts | forms[form] if form in forms else parts
            forms[form] = shared.setdefault(parts, parts)
    labels = {parts: " ".join(sorted(parts)) for parts in shared}
    groups: dict[frozenset[tuple[str, str]], int] = {}
    for (lemma, _), forms in words.items():
        by_start = defaultdict(list)  # `ficar` has the stems `fic` and `fiqu`
        for form in forms:
            by_start[form[: max(_MIN_STEM, len(lemma) - _LEMMA_ENDING)]].append(form)
        for alike in by_start.values():
            stem = commonprefix(alike)
            endings = frozenset((form[len(stem) :], labels[forms[form]]) for form in alike)
            writer.add_stem(stem, lemma, "", [groups.setdefault(endings, len(groups))])
    for endings, group in groups.items():
        for ending, label in endings:
            writer.add_ending(ending, group, label)
