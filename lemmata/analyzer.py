"""The pipeline from text to Document."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, chain, islice, pairwise, repeat
from typing import NamedTuple, TypeVar

from lemmata.document import ABSENT, Alternative, Choice, Document, Sentence, Tag, Word
from lemmata.errors import InputError
from lemmata.formats.normalization import normalized_forms
from lemmata.formats.tags import brackets, parse_feats
from lemmata.lemmas.lemmatizer import Lemmatizer
from lemmata.lemmas.lexicon import Lexicon
from lemmata.model.folder import ModelFolder
from lemmata.protocols import Engine
from lemmata.runtime.memory import collector_paused
from lemmata.runtime.runner import BatchTooLargeError
from lemmata.text.segmenter import Segment, Segmenter

_BATCH_WORDS = {"cpu": 4096, "cuda": 32_768}  # an engine gets about this many words at a time

WINDOW_WORDS, _CONTEXT_WORDS = 300, 20
MAX_SENTENCE_WORDS = 250_000
_Item = TypeVar("_Item")


class Analyzer:
    """Gives the words of a text their lemmas and tags. `load` makes one; threads may share it."""

    def __init__(
        self,
        folder: ModelFolder,
        engine: str,
        device: str,
        backend: Engine,
        lemmatizer: Lemmatizer,
        segmenter: Segmenter,
        lexicon: Lexicon | None,
    ) -> None:
        self.model = folder.name
        self.engine = engine
        self.device = device
        self.batch_words = _BATCH_WORDS[device]
        self.card = folder.card
        self.lemmatizer = lemmatizer
        self.corpus = lemmatizer.corpus
        self.segmenter = segmenter
        self.backend = backend
        self._lexicon = lexicon

    def analyze(self, text: str, *, lines: bool = False, alternatives: int = 0) -> Document:
        """Analyze raw text. With `lines`, each line is one sentence."""
        sentences = self.annotate(self.segments(text, lines), alternatives)
        return Document(self.model, self.engine, list(sentences))

    def analyze_tokens(
        self, sentences: Iterable[Sequence[str]], *, alternatives: int = 0
    ) -> Document:
        """Analyze sentences of given words. None is split, merged or changed."""
        segments = Segment.of_sentences(_checked_tokens(sentences))
        return Document(self.model, self.engine, list(self.annotate(segments, alternatives)))

    def pipe(
        self, texts: Iterable[str], *, lines: bool = False, alternatives: int = 0
    ) -> Iterator[Document]:
        """Yield a Document for each text, in order. Short texts are batched, which is faster."""
        if isinstance(texts, str):
            raise InputError("pipe takes many texts; give one to analyze")
        segmented = (list(self.segments(text, lines)) for text in texts)
        for batch in batches(
            segmented, lambda found: sum(len(s.forms) for s in found), self.batch_words
        ):
            sentences = self.annotate((s for segments in batch for s in segments), alternatives)
            for segments in batch:
                yield Document(self.model, self.engine, list(islice(sentences, len(segments))))

    def segments(self, text: str, lines: bool = False) -> Iterator[Segment]:
        """Cut raw text into sentences of words, without analyzing them."""
        if not isinstance(text, str):
            raise InputError(f"text must be a string, not {type(text).__name__}")
        if lines:
            return self.segmenter.lines(io.StringIO(text, newline=""))
        return self.segmenter.text(text)

    def annotate(self, segments: Iterable[Segment], alternatives: int = 0) -> Iterator[Sentence]:
        """Yield the analyzed sentence of each segment, holding only a batch at a time."""
        if alternatives < 0:
            raise InputError(f"alternatives must be 0 or more, not {alternatives}")
        for batch in batches(segments, lambda segment: len(segment.forms), self.batch_words):
            with collector_paused():
                found = self._batch_choices([segment.forms for segment in batch], alternatives > 1)
                sentences = list(map(make_sentence, batch, found, repeat(alternatives)))
                del found
            # Let go of each as it leaves, or the collector would keep walking through them.
            sentences.reverse()
            while sentences:
                yield sentences.pop()

    def choices(
        self,
        sentences: Iterable[_Item],
        forms_of: Callable[[_Item], Sequence[str]],
        ranked: bool = False,
    ) -> Iterator[tuple[_Item, list[Choice]]]:
        """Yield each sentence, of whatever type, with the choices for its words."""
        for batch in batches(sentences, lambda sentence: len(forms_of(sentence)), self.batch_words):
            with collector_paused():
                found = self._batch_choices(list(map(forms_of, batch)), ranked)
            yield from zip(batch, found, strict=True)

    def _batch_choices(self, sentences: list[Sequence[str]], ranked: bool) -> list[list[Choice]]:
        if max(map(len, sentences)) <= WINDOW_WORDS:
            return self._analyzed(sentences, ranked)
        found: list[list[Choice]] = [[] for _ in sentences]
        cut = ((at, window) for at, forms in enumerate(sentences) for window in windows(forms))
        for batch in batches(cut, lambda pair: len(pair[1].forms), self.batch_words):
            analyzed = self._analyzed([window.forms for _, window in batch], ranked)
            for (at, window), choices in zip(batch, analyzed, strict=True):
                found[at] += choices[window.own]
        return found

    def _analyzed(self, sentences: list[Sequence[str]], ranked: bool) -> list[list[Choice]]:
        typed = list(map(normalized_forms, sentences))
        standard = list(map(self.lemmatizer.speller.respelled, typed))
        found = self._run(standard, ranked or self._lexicon is not None)
        starts = list(accumulate(map(len, typed), initial=0))
        for start, forms, respelled in zip(starts, typed, standard, strict=False):
            for at, form in enumerate(forms if respelled is not forms else ()):
                if respelled[at] is not form:  # `known` is said of the form as it was typed
                    known = bool(self.corpus.rows(form))
                    found[start + at] = Choice(found[start + at].ranking, known)
        if self._lexicon:
            found = self._lexicon.apply(found, list(chain.from_iterable(typed)))
        return [found[first:after] for first, after in pairwise(starts)]

    def _run(self, sentences: list[Sequence[str]], ranked: bool) -> list[Choice]:
        while True:
            with suppress(BatchTooLargeError):  # the runner has halved its batches
                return self.backend.analyze(sentences, ranked)


class Window(NamedTuple):
    """A part of a sentence, with some words on each side for its context."""

    forms: Sequence[str]
    own: slice  # of `forms`


def windows(forms: Sequence[str]) -> Iterator[Window]:
    """Cut a sentence into windows of at most `WINDOW_WORDS`, which bounds an engine's memory."""
    if len(forms) > MAX_SENTENCE_WORDS:
        raise InputError(
            f"a sentence has over {MAX_SENTENCE_WORDS:,} words: part it with blank lines, "
            "or take each line as a sentence"
        )
    step = WINDOW_WORDS if len(forms) <= WINDOW_WORDS else WINDOW_WORDS - 2 * _CONTEXT_WORDS
    for start in range(0, len(forms), step):
        first = max(0, start - _CONTEXT_WORDS)
        own = slice(start - first, start - first + step)
        yield Window(forms[first : start + step + _CONTEXT_WORDS], own)


def batches(
    items: Iterable[_Item], n_words: Callable[[_Item], int], limit: int
) -> Iterator[list[_Item]]:
    """Group items into lists that each end once they have `limit` words."""
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += n_words(item) or 1
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def make_sentence(segment: Segment, choices: Sequence[Choice], alternatives: int) -> Sentence:
    """Make the result of a sentence from its words' choices."""
    words = []
    for form, (start, end), (ranking, known) in zip(
        segment.forms, segment.spans, choices, strict=True
    ):
        (lemma, tag), probability = ranking[0]
        tags, upos, xpos, feats = _fields(tag)
        confidence = (probability * 1e4 + 0.5) // 1 / 1e4  # `round` takes four times as long
        word = Word(form, lemma, [*tags], upos, xpos, {**feats}, start, end, confidence, known)
        if alternatives:
            word.alternatives = []
            for (lemma, tag), probability in ranking[:alternatives]:
                tags, upos, xpos, feats = _fields(tag)
                rounded = (probability * 1e4 + 0.5) // 1 / 1e4
                word.alternatives.append(
                    Alternative(lemma, [*tags], upos, xpos, {**feats}, rounded)
                )
        words.append(word)
    return Sentence(segment.text, segment.start, segment.start + len(segment.text), words)


def _checked_tokens(sentences: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    for index, tokens in enumerate(sentences):
        if not isinstance(tokens, list | tuple):
            raise InputError('tokens must be a list of sentences, as in [["A", "kutya"]]')
        for position, token in enumerate(tokens):
            if not (isinstance(token, str) and token):
                raise InputError(f"tokens[{index}][{position}] must be a string, and not empty")
        yield tokens


@lru_cache(maxsize=16384)
def _fields(tag: Tag) -> tuple[tuple[str, ...], str | None, str | None, dict[str, str]]:
    upos = None if tag.upos == ABSENT else tag.upos
    xpos = None if tag.xpos == ABSENT else tag.xpos
    return brackets(tag), upos, xpos, parse_feats(tag.feats)
