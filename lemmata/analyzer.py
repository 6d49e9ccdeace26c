"""The way from a text to its Document."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import accumulate, chain, islice, starmap
from operator import attrgetter
from typing import Any, Self, TypeVar

from lemmata.analyzed import Analyzed
from lemmata.choices import Choices
from lemmata.document import Document, Sentence
from lemmata.errors import InputError
from lemmata.formats.normalization import normalized_forms
from lemmata.formats.table import Table
from lemmata.lemmas.lemmatizer import Lemmatizer
from lemmata.lemmas.lexicon import Lexicon
from lemmata.model.folder import ModelFolder
from lemmata.protocols import Engine
from lemmata.results import SentenceBuilder
from lemmata.runtime.memory import collector_paused
from lemmata.runtime.runner import BatchTooLargeError
from lemmata.runtime.windows import batches, check_length, window_batches
from lemmata.text.segmenter import Segment, Segmenter

BATCH_WORDS = {"cpu": 16_000, "cuda": 32_768}  # an engine gets about this many words at a time
_START_WORDS = 300  # of given tokens, by which their model is chosen
_WORD_CHARS = 6  # with its space, roughly
_MADE_WORDS = 2000  # are made at a time, few enough to stay in the processor's cache
_FORMS = attrgetter("forms")

_Item = TypeVar("_Item")


class BaseAnalyzer(ABC):
    """Has the methods that `load`'s analyzers share, whether they have one model or several.

    Threads may share an analyzer. A pickle holds only its settings, and a copy shares its models.
    """

    model: str
    batch_words: int
    reopen: Callable[[], "BaseAnalyzer"] | None = None  # is pickled in its place; `load` sets it

    @abstractmethod
    def for_text(self, text: str) -> "Analyzer":
        """Return the analyzer of the model that a text gets."""

    @abstractmethod
    def named(self, model: str) -> "Analyzer":
        """Return the analyzer of one of the models that `for_text` may give."""

    def analyze(self, text: str, *, lines: bool = False, alternatives: int = 0) -> Document:
        """Analyze raw text. With `lines`, each line is one sentence."""
        own = self.for_text(_checked_text(text, "text"))
        sentences = _sentences(own.annotate(own.segments(text, lines), alternatives))
        return Document(own.model, own.engine, list(sentences))

    def analyze_tokens(
        self, sentences: Iterable[Sequence[str]], *, alternatives: int = 0
    ) -> Document:
        """Analyze sentences of given words. None is split, merged or changed."""
        checked = _checked_tokens(sentences)
        first = next(batches(checked, len, _START_WORDS), [])
        own = self.for_text(" ".join(islice(chain.from_iterable(first), _START_WORDS)))
        segments = Segment.of_sentences(chain(first, checked))
        made = _sentences(own.annotate(segments, alternatives))
        return Document(own.model, own.engine, list(made))

    def pipe(
        self, texts: Iterable[str], *, lines: bool = False, alternatives: int = 0
    ) -> Iterator[Document]:
        """Yield a Document for each text, in order. Short texts are batched, which is faster."""
        if isinstance(texts, str):
            raise InputError("pipe takes many texts; give one to analyze")

        def segmented(at: int, text: str) -> tuple[Analyzer, list[Segment]]:
            own = self.for_text(text)
            try:
                segments = list(own.segments(text, lines))
                for segment in segments:
                    check_length(len(segment.forms))
            except InputError as error:
                raise InputError(f"texts[{at}]: {error}") from None
            return own, segments

        checked = ((at, _checked_text(text, f"texts[{at}]")) for at, text in enumerate(texts))
        for batch in batches(checked, lambda pair: len(pair[1]) // _WORD_CHARS, self.batch_words):
            with collector_paused():
                documents = list(starmap(segmented, batch))
                pairs = [(own, segment) for own, segments in documents for segment in segments]
            sentences = _sentences(annotate_each(pairs, alternatives))
            for own, segments in documents:
                yield Document(own.model, own.engine, list(islice(sentences, len(segments))))

    def terms(self, text: str, parts: bool = False) -> list[str]:
        """Return a text's full lemmas in lower case, without punctuation and separated particles.

        With `parts`, a compound's parts follow it.
        """
        own = self.for_text(_checked_text(text, "text"))
        sentences = own.annotate(own.segments(text))
        return [term for sentence in sentences for term in sentence.terms(parts)]

    def __reduce__(self) -> tuple[Any, ...]:
        if self.reopen is None:
            raise TypeError("only an analyzer that `lemmata.load` made can be pickled")
        return self.reopen, ()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, _: object) -> Self:
        return copy(self)

    def __repr__(self) -> str:
        return f"<lemmata.{type(self).__name__} {self.model!r}>"


class Analyzer(BaseAnalyzer):
    """Gives the words of a text their lemmas and tags, by one model. `load` makes one."""

    def __init__(
        self,
        folder: ModelFolder,
        engine: str,
        device: str,
        backend: Engine,
        lemmatizer: Lemmatizer,
        segmenter: Segmenter,
        builder: SentenceBuilder,
        lexicon: Lexicon | None,
    ) -> None:
        self.model = folder.name
        self.engine = engine
        self.device = device
        self.batch_words = BATCH_WORDS[device]
        self.card = folder.card
        self.lemmatizer = lemmatizer
        self.corpus = lemmatizer.corpus
        self.segmenter = segmenter
        self.builder = builder
        self.backend = backend
        self._lexicons = [lexicon] if lexicon else []

    def for_text(self, text: str) -> Self:
        """Return this analyzer, since a model that was named is never overruled."""
        return self

    def named(self, model: str) -> Self:
        """Return this analyzer, which has only one model."""
        return self

    def with_lexicon(self, table: Table, *, strict: bool = True) -> Self:
        """Return an analyzer that obeys this lexicon last. `Table.resolved` explains `strict`."""
        twin = copy(self)
        twin.reopen = None
        twin.segmenter = self.segmenter.with_lexicon(table.by_form)
        resolved = table.resolved(self.corpus.tags, strict=strict)
        twin._lexicons = [*self._lexicons, Lexicon(resolved, self.corpus)]
        return twin

    def segments(self, text: str, lines: bool = False) -> Iterator[Segment]:
        """Cut raw text into sentences of words, without analyzing them."""
        if lines:
            return self.segmenter.lines(io.StringIO(text, newline=""))
        return self.segmenter.text(text)

    def annotate(self, segments: Iterable[Segment], alternatives: int = 0) -> Iterator[Analyzed]:
        """Yield the analyzed sentence of each segment, holding only a batch at a time."""
        if alternatives < 0:
            raise InputError(f"alternatives must be 0 or more, not {alternatives}")
        for segment, choices in self.choices(segments, _FORMS, alternatives > 1):
            yield self.builder.build(segment, choices, alternatives)

    def choices(
        self,
        sentences: Iterable[_Item],
        forms_of: Callable[[_Item], Sequence[str]],
        ranked: bool = False,
    ) -> Iterator[tuple[_Item, Choices]]:
        """Yield each sentence, of whatever type, with the choices for its words."""
        for batch in batches(sentences, lambda sentence: len(forms_of(sentence)), self.batch_words):
            with collector_paused():
                found = self._batch_choices(list(map(forms_of, batch)), ranked)
            yield from zip(batch, found, strict=True)

    def _batch_choices(self, sentences: list[Sequence[str]], ranked: bool) -> list[Choices]:
        found: dict[int, Choices] = {}
        for batch in window_batches(sentences, self.batch_words):
            choices, start = self._analyzed([window.forms for window in batch], ranked), 0
            for sentence, forms, own in batch:
                first, after, _ = own.indices(len(forms))
                part = choices.part(slice(start + first, start + after))
                if found.setdefault(sentence, part) is not part:
                    found[sentence] += part
                start += len(forms)
        return [found.get(at) or Choices() for at in range(len(sentences))]

    def _analyzed(self, sentences: list[Sequence[str]], ranked: bool) -> Choices:
        typed = list(map(normalized_forms, sentences))
        standard = list(map(self.lemmatizer.speller.respelled, typed))
        choices = self._run(standard, ranked or bool(self._lexicons))
        starts = accumulate(map(len, typed), initial=0)
        for start, forms, respelled in zip(starts, typed, standard, strict=False):
            for at, form in enumerate(forms if respelled is not forms else ()):
                if respelled[at] is not form:  # `known` is said of the form as it was typed
                    choices.known[start + at] = form in self.corpus
        self.lemmatizer.foreign_words.mark(choices, typed)
        for lexicon in self._lexicons:
            lexicon.apply(choices, list(chain.from_iterable(typed)))
        return choices

    def _run(self, sentences: list[Sequence[str]], ranked: bool) -> Choices:
        while True:
            with suppress(BatchTooLargeError):  # the runner has halved its batches
                return self.backend.analyze(sentences, ranked)


def annotate_each(
    pairs: Sequence[tuple[Analyzer, Segment]], alternatives: int
) -> Iterator[Analyzed]:
    """Yield each segment's sentence by its own analyzer. Those of one go through it together."""
    segments: dict[Analyzer, list[Segment]] = {}
    for analyzer, segment in pairs:
        segments.setdefault(analyzer, []).append(segment)
    sentences = {key: key.annotate(own, alternatives) for key, own in segments.items()}
    return (next(sentences[analyzer]) for analyzer, _ in pairs)


def _sentences(analyzed: Iterable[Analyzed]) -> Iterator[Sentence]:
    """Make the words of some sentences at a time, so that the collector seldom walks all others."""
    for batch in batches(analyzed, lambda sentence: len(sentence.forms), _MADE_WORDS):
        with collector_paused():
            sentences = list(map(Analyzed.sentence, batch))
        yield from sentences


def _checked_text(text: str, name: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"{name} must be a string, not {type(text).__name__}")
    return text


def _checked_tokens(sentences: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    for index, tokens in enumerate(sentences):
        if not isinstance(tokens, list | tuple):
            raise InputError('tokens must be a list of sentences, as in [["A", "kutya"]]')
        for position, token in enumerate(tokens):
            if not (isinstance(token, str) and token):
                raise InputError(f"tokens[{index}][{position}] must be a string, and not empty")
        yield tokens
