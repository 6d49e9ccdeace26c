"""Turns Hunspell's words and affix rules into the morphs of a `Dictionary`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from lemmata.errors import InputError
from lemmata.lemmas.dictionary import kept
from lemmata.lemmas.train.affixes import Affix, Hunspell
from lemmata.lemmas.train.records import DictionaryWriter

_BARE = 0  # the group of the empty ending
_WORD_FIELDS = (
    "st:",
    "al:",
    "hy:",
    "ph:",
    "sp:",
    "pr:",
    "pa:",
)  # of one word, so nothing to learn from

_Condition = tuple[str, ...]


def add_hunspell(writer: DictionaryWriter, dic: Path) -> None:
    """Add the words of a `.dic` file, with the rules of the `.aff` file beside it.

    Hunspell seldom says whether a suffix inflects a word or makes a new one. So a suffix becomes
    an infix, which gives both lemmas, unless it is marked as an inflection and nothing can follow
    it. Which of the two a corpus wants is learnt with the labels.
    """
    source = Hunspell(dic)
    groups = _Groups(source)
    writer.add_ending("", _BARE, "")
    for flag, affixes in source.prefixes.items():
        for affix in affixes:
            writer.add_prefix(affix.add, groups.of_prefix(flag), _label(affix, flag), affix.strip)
    for flag, affixes in source.suffixes.items():
        for affix in (affix for affix in affixes if not affix.flags & source.special["unused"]):
            group, label = groups.of_suffix(flag, affix), _label(affix, flag)
            if affix.flags & source.suffixes.keys() or not label.split()[-1].startswith("is:"):
                for spelling, following in groups.after(affix.add, affix.flags, partial=True):
                    writer.add_infix(spelling, affix.add, group, label, following)
            elif not affix.flags & source.special["bound"]:
                writer.add_ending(affix.add, group, label)
    n_words = 0
    for word, flags, fields in source.words():
        if word.isprintable() and " " not in word and not flags & source.special["unused"]:
            # Where nothing else is said of a word, the affixes that it takes hint at its category.
            label = _parts(fields) or " ".join(f"takes:{f.encode().hex()}" for f in sorted(flags))
            named = {field[:3]: field[3:] for field in fields.split()}
            lemma, prefix = named.get("st:", word), named.get("sp:", named.get("pr:", ""))
            if word.startswith(prefix) and not lemma.startswith(prefix):
                lemma = prefix + lemma
            for spelling, following in groups.after(word, flags):
                writer.add_stem(spelling, lemma, label, following)
                if "ds:" in named and lemma != word:  # a derived word that is listed with its root
                    writer.add_stem(spelling, word, kept(label), following)
            n_words += 1
    if not n_words:
        raise InputError(f"{dic} holds no words")


class _Groups:
    """Numbers the groups of affixes: those with one flag, one `strip` and one condition."""

    def __init__(self, source: Hunspell) -> None:
        self._source = source
        self._numbers: dict[object, int] = {None: _BARE}
        self._conditions = {
            flag: {(a.strip, a.condition): self.of_suffix(flag, a) for a in affixes}
            for flag, affixes in source.suffixes.items()
        }
        self._reach = max(
            (max(len(s), len(c)) for rules in self._conditions.values() for s, c in rules),
            default=1,
        )
        self._fitting = cache(self._fitting_suffixes)

    def of_prefix(self, flag: str) -> int:
        return self._numbers.setdefault(flag, len(self._numbers))

    def of_suffix(self, flag: str, affix: Affix) -> int:
        return self._numbers.setdefault((flag, affix.strip, affix.condition), len(self._numbers))

    def after(
        self, word: str, flags: frozenset[str], partial: bool = False
    ) -> Iterable[tuple[str, list[int]]]:
        """Yield what is left of `word` for each `strip`, with the groups that may join it there.

        A `partial` word is a suffix, and so may meet a condition that reaches further back.
        """
        by_strip: defaultdict[str, list[int]] = defaultdict(list)
        if not flags & self._source.special["bound"]:
            by_strip[""].append(_BARE)
        for flag in flags & self._conditions.keys():
            for strip, group in self._fitting(flag, word[-self._reach :], partial):
                by_strip[strip].append(group)
        prefixes = list(map(self.of_prefix, sorted(flags & self._source.prefixes.keys())))
        return [(word.removesuffix(s), by_strip[s] + prefixes) for s in sorted(by_strip)]

    def _fitting_suffixes(self, flag: str, end: str, partial: bool) -> list[tuple[str, int]]:
        return [
            (strip, group)
            for (strip, condition), group in self._conditions[flag].items()
            if end.endswith(strip)
            and (not end or _pattern(condition[-len(end) :] if partial else condition).search(end))
        ]


@cache
def _pattern(condition: _Condition) -> re.Pattern[str]:
    return re.compile("".join(condition) + "$")


def _parts(fields: str) -> str:
    return " ".join(field for field in fields.split() if not field.startswith(_WORD_FIELDS))


def _label(affix: Affix, flag: str) -> str:
    return _parts(affix.fields) or f"flag:{flag.encode().hex()} adds:{affix.add}"
