"""A training corpus in memory, with each distinct (form, analysis) pair stored once."""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lemmata.corpus.reader import read_corpus
from lemmata.corpus.sentence import CorpusSentence, Token
from lemmata.document import ABSENT, Tag
from lemmata.errors import InputError

# Soft hyphen, zero-width space, word joiner and BOM: none is part of a word's spelling.
INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_WITHOUT_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))
_ANY_INVISIBLE = re.compile(f"[{INVISIBLE}]")


def normalize(text: str) -> str:
    """The spelling under which models learn and look up a form or lemma."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.translate(_WITHOUT_INVISIBLE)) or text


def is_clean(text: str) -> bool:
    return unicodedata.is_normalized("NFC", text) and not _ANY_INVISIBLE.search(text)


def normalized_forms(forms: Sequence[str]) -> Sequence[str]:
    """Most sentences need no change, and one look at the whole tells."""
    return forms if is_clean(" ".join(forms)) else list(map(normalize, forms))


class GoldWord(NamedTuple):
    form: str
    lemma: str
    tag: Tag


def gold_words(sentence: CorpusSentence) -> list[GoldWord]:
    """A word without a lemma is its own."""
    return [
        GoldWord(normalize(form), normalize(form if lemma == ABSENT else lemma), tag)
        for form, (lemma, tag) in zip(sentence.forms, sentence.analyses, strict=True)
    ]


@dataclass(frozen=True)
class GoldCorpus:
    sentences: list[list[GoldWord]]
    counts: Counter[GoldWord]
    contractions: dict[int, list[Token]]  # by the index of their sentence

    @classmethod
    def read(cls, paths: Iterable[Path], encoding: str = "utf-8") -> "GoldCorpus":
        paths = list(paths)
        shared: dict[GoldWord, GoldWord] = {}
        sentences = []
        contractions = {}
        for index, sentence in enumerate(read_corpus(paths, encoding)):
            if found := sentence.contractions.values():
                contractions[index] = [t._replace(form=normalize(t.form)) for t in found]
            sentences.append([shared.setdefault(word, word) for word in gold_words(sentence)])
        if not any(set(word.tag) != {ABSENT} for word in shared):
            raise InputError(f"no tagged words in {', '.join(map(str, paths))}")
        return cls(
            sentences, Counter(word for sentence in sentences for word in sentence), contractions
        )

    def checksum(self) -> str:
        digest = hashlib.sha256()
        for sentence in self.sentences:
            digest.update(json.dumps(sentence).encode())
        return digest.hexdigest()

    def tags(self) -> list[Tag]:
        """Commonest first."""
        counts: Counter[Tag] = Counter()
        for word, count in self.counts.items():
            counts[word.tag] += count
        return sorted(counts, key=lambda tag: (-counts[tag], tag))
