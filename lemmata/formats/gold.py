"""A training corpus in memory, with each distinct (form, analysis) pair stored once."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lemmata.document import ABSENT, Analysis, Tag
from lemmata.errors import InputError
from lemmata.formats.normalization import normalize
from lemmata.formats.reader import read_corpus
from lemmata.formats.sentence import CorpusSentence, Token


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

    def sample(self, max_words: int) -> tuple[list[list[str]], list[Analysis]]:
        """Return evenly spaced sentences of about `max_words` words, and their words' analyses."""
        sentences = self.sentences[:: math.ceil(self.counts.total() / max_words)]
        gold = [Analysis(word.lemma, word.tag) for words in sentences for word in words]
        return [[word.form for word in words] for words in sentences], gold

    def tags(self) -> list[Tag]:
        """Commonest first."""
        counts: Counter[Tag] = Counter()
        for word, count in self.counts.items():
            counts[word.tag] += count
        return sorted(counts, key=lambda tag: (-counts[tag], tag))
