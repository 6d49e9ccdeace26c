"""Turns a gold corpus into seeded batches of (source, target) examples."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from lemmata.bpe.lines import LineMaker
from lemmata.bpe.vocabulary import Vocabulary
from lemmata.corpus.gold import GoldCorpus
from lemmata.nmt.settings import Seq2SeqSettings

Example = tuple[Sequence[int], Sequence[int]]

_POOL_BATCHES = 1000  # sorted by source length together, so that most batches need no padding
_GROUP_BATCHES = 3  # sorted by target length together; more would make batches too much alike


def learn_lines(corpus: GoldCorpus, settings: Seq2SeqSettings) -> LineMaker:
    """Learns the BPE model that forms and lemmas share."""
    counts: Counter[str] = Counter()
    for word, count in corpus.counts.items():
        counts[word.form] += count
        counts[word.lemma] += count
    vocabulary = Vocabulary.train(counts, corpus.tags(), settings.bpe_pieces)
    return LineMaker(vocabulary, settings.window, settings.context_pieces)


class Examples:
    """One example for each word of `corpus` whose tag is in the vocabulary."""

    def __init__(self, corpus: GoldCorpus, lines: LineMaker) -> None:
        self.corpus = corpus
        self.lines = lines
        contexts = {word.form: lines.context(word.form) for word in corpus.counts}
        self._contexts = [[contexts[word.form] for word in words] for words in corpus.sentences]
        self._focus = {form: lines.pieces(form, form) for form in contexts}
        self._targets = {
            word: lines.target(*word)
            for word in corpus.counts
            if word.tag in lines.vocabulary.tag_ids
        }
        self.places = [
            (sentence, position)
            for sentence, words in enumerate(corpus.sentences)
            for position, word in enumerate(words)
            if word in self._targets
        ]

    def __iter__(self) -> Iterator[Example]:
        return (self.example(index) for index in range(len(self.places)))

    def example(self, index: int, dropout: "BpeDropout | None" = None) -> Example:
        sentence, position = self.places[index]
        word = self.corpus.sentences[sentence][position]
        focus = dropout(self._focus[word.form]) if dropout else self._focus[word.form]
        return self.lines.source(self._contexts[sentence], position, focus), self._targets[word]


class BpeDropout:
    """Splits pieces at random, so that known words are also seen as unknown ones would be."""

    def __init__(self, vocabulary: Vocabulary, rate: float, rng: random.Random) -> None:
        self._splits = vocabulary.splits()
        self._rate = rate
        self._rng = rng

    def __call__(self, pieces: Sequence[int]) -> list[int]:
        result: list[int] = []
        for piece in pieces:
            if self._rng.random() < self._rate and self._splits.get(piece):
                result += self(self._rng.choice(self._splits[piece]))
            else:
                result.append(piece)
        return result


class Epochs:
    """Every epoch has the same number of batches, and depends only on the seed and its number."""

    def __init__(self, examples: Examples, settings: Seq2SeqSettings, seed: int) -> None:
        self._examples = examples
        self._settings = settings
        self._seed = seed
        self._keep = _keep_probabilities(examples, settings.subsample_above)
        self._n_examples = round(self._keep.sum())
        self.n_batches = math.ceil(self._n_examples / settings.batch_size)

    def batches(self, epoch: int) -> Iterator[list[Example]]:
        rng = random.Random(f"{self._seed} {epoch}")
        draws = np.random.default_rng([self._seed, epoch]).random(len(self._keep)) / self._keep
        chosen = np.argsort(draws, kind="stable")[: self._n_examples].tolist()
        rng.shuffle(chosen)
        dropout = BpeDropout(self._examples.lines.vocabulary, self._settings.bpe_dropout, rng)
        pool_size = _POOL_BATCHES * self._settings.batch_size
        for start in range(0, len(chosen), pool_size):
            pool = [self._examples.example(i, dropout) for i in chosen[start : start + pool_size]]
            batches = batch_by_length(pool, self._settings.batch_size)
            rng.shuffle(batches)
            yield from batches


def batch_by_length(examples: list[Example], size: int) -> list[list[Example]]:
    examples = sorted(examples, key=lambda example: len(example[0]))
    batches = []
    for start in range(0, len(examples), _GROUP_BATCHES * size):
        group = examples[start : start + _GROUP_BATCHES * size]
        group.sort(key=lambda example: (len(example[0]), len(example[1])))
        batches += [group[first : first + size] for first in range(0, len(group), size)]
    return batches


def _keep_probabilities(examples: Examples, threshold: int) -> NDArray[np.float64]:
    """Frequent forms are thinned as in word2vec, but the less the more ambiguous they are.

    All analyses of a form are thinned alike, which leaves their odds as they were.
    """
    if not threshold:
        return np.ones(len(examples.places))
    totals: Counter[str] = Counter()
    commonest: Counter[str] = Counter()
    for word, count in examples.corpus.counts.items():
        totals[word.form] += count
        commonest[word.form] = max(commonest[word.form], count)
    keep = {
        form: min(1.0, max(math.sqrt(threshold / total), 5 * (1 - commonest[form] / total)))
        for form, total in totals.items()
    }
    sentences = examples.corpus.sentences
    return np.array([keep[sentences[sentence][at].form] for sentence, at in examples.places])
