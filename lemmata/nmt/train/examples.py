"""A gold corpus as (source, target) examples."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from lemmata.bpe.lines import Ids, LineMaker
from lemmata.bpe.vocabulary import Vocabulary
from lemmata.formats.gold import GoldCorpus
from lemmata.nmt.settings import Seq2SeqSettings

Example = tuple[Sequence[int], Sequence[int]]


def learn_lines(corpus: GoldCorpus, settings: Seq2SeqSettings) -> LineMaker:
    """Learn the BPE model that forms and lemmas share, and return a `LineMaker` for it."""
    counts: Counter[str] = Counter()
    for word, count in corpus.counts.items():
        counts[word.form] += count
        counts[word.lemma] += count
    vocabulary = Vocabulary.train(counts, corpus.tags(), settings.bpe_pieces)
    return LineMaker(vocabulary, settings.window, settings.context_pieces)


class Examples:
    """Makes one example for each word of `corpus` whose tag is in the vocabulary."""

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

    def example(self, index: int, resplit: Callable[[Ids], Sequence[int]] = tuple) -> Example:
        """Return one word's source and target. `resplit` may change the focus word's pieces."""
        sentence, position = self.places[index]
        word = self.corpus.sentences[sentence][position]
        focus = resplit(self._focus[word.form])
        return self.lines.source(self._contexts[sentence], position, focus), self._targets[word]
