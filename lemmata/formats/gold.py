"""A training corpus in memory, with each distinct (form, analysis) pair stored once."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lemmata.document import ABSENT, Analysis, Tag
from lemmata.errors import InputError
from lemmata.formats.normalization import normalize
from lemmata.formats.reader import read_corpus
from lemmata.formats.sentence import CorpusSentence, Token

ANY = ""  # in a column of a partial tag, or as a lemma: not annotated
ANY_TAG = Tag(ANY, ANY, ANY)


def agrees(partial: Tag, tag: Tag) -> bool:
    """Tell whether a tag has all that is annotated in a partial one."""
    return all(given in (ANY, value) for given, value in zip(partial, tag, strict=True))


def filled(partial: Tag, tag: Tag) -> Tag:
    """Return a partial tag, with the values of `tag` where it is not annotated."""
    return Tag(*(given or value for given, value in zip(partial, tag, strict=True)))


class GoldWord(NamedTuple):
    """A word of a corpus, with its form and lemma normalized."""

    form: str
    lemma: str
    tag: Tag


def gold_words(sentence: CorpusSentence) -> list[GoldWord]:
    """Return a sentence's words. One without a lemma is its own."""
    return [
        GoldWord(normalize(form), normalize(form if lemma == ABSENT else lemma), tag)
        for form, (lemma, tag) in zip(sentence.forms, sentence.analyses, strict=True)
    ]


@dataclass(frozen=True)
class GoldCorpus:
    """The sentences of a corpus, and what it shows of how they were written."""

    sentences: list[list[GoldWord]]
    counts: Counter[GoldWord]
    contractions: dict[int, list[Token]]  # by the index of their sentence
    texts: dict[int, str] = field(default_factory=dict)  # of the sentences whose spacing is given
    paragraphs: set[int] = field(default_factory=set)  # the sentences that open one
    tag_set: Sequence[Tag] = ()  # of a model that exists, whose order `tags` keeps

    @classmethod
    def tagged(cls, sentences: list[list[GoldWord]], tag_set: Sequence[Tag]) -> "GoldCorpus":
        """Make a corpus for a model whose tags have their ids already."""
        counts = Counter(word for words in sentences for word in words)
        return cls(sentences, counts, {}, tag_set=tag_set)

    @classmethod
    def read(cls, paths: Iterable[Path], encoding: str = "utf-8") -> "GoldCorpus":
        """Read corpus files as one corpus."""
        paths = list(paths)
        return cls.of(read_corpus(paths, encoding), paths)

    @classmethod
    def of(cls, corpus: Iterable[CorpusSentence], paths: Iterable[Path]) -> "GoldCorpus":
        """Gather sentences. `paths` are where they come from, for an error to name."""
        shared: dict[GoldWord, GoldWord] = {}
        sentences = []
        contractions, texts, paragraphs = {}, {}, set()
        for index, sentence in enumerate(corpus):
            if found := sentence.contractions.values():
                contractions[index] = [t._replace(form=normalize(t.form)) for t in found]
            if len((text := sentence.text()).split()) < len(sentence.tokens()):
                texts[index] = normalize(text)
            if sentence.opens_paragraph:
                paragraphs.add(index)
            sentences.append([shared.setdefault(word, word) for word in gold_words(sentence)])
        if not any(set(word.tag) != {ABSENT} for word in shared):
            raise InputError(f"no tagged words in {', '.join(map(str, paths))}")
        counts = Counter(word for sentence in sentences for word in sentence)
        return cls(sentences, counts, contractions, texts, paragraphs)

    def token_forms(self, index: int) -> list[str]:
        """Return a sentence's forms, with each contraction in place of its words."""
        forms = [word.form for word in self.sentences[index]]
        for first, after, form in reversed(self.contractions.get(index, [])):
            forms[first:after] = [form]
        return forms

    def checksum(self) -> str:
        """Return a digest of the words and their analyses."""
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
        """Return the corpus's tags, commonest first, or else its `tag_set`."""
        if self.tag_set:
            return list(self.tag_set)
        counts: Counter[Tag] = Counter()
        for word, count in self.counts.items():
            counts[word.tag] += count
        return sorted(counts, key=lambda tag: (-counts[tag], tag))
