"""Raw text to sentences of words, with offsets into the text as it came."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise, tee
from operator import itemgetter
from typing import NamedTuple, Self

from lemmata.formats.sentence import CorpusSentence
from lemmata.lemmas.dictionary import Dictionary
from lemmata.model.folder import ModelFolder
from lemmata.text.chunker import sentence_starts
from lemmata.text.cleaning import CleanText
from lemmata.text.contractions import Splitter
from lemmata.text.language import Language, load_language
from lemmata.text.tokenizer import Tokenizer

_BLOCK_CHARS = 1 << 16


class Segment(NamedTuple):
    """A sentence before its words are analyzed."""

    text: str
    start: int
    forms: Sequence[str]
    spans: Sequence[tuple[int, int]]

    @classmethod
    def of_sentences(cls, sentences: Iterable[Sequence[str]]) -> Iterator["Segment"]:
        """Given words stand as if they had all been sent with a space between them."""
        start = 0
        for forms in sentences:
            starts = list(accumulate((len(form) + 1 for form in forms), initial=start))
            spans = [(first, after - 1) for first, after in pairwise(starts)]
            yield cls(" ".join(forms), start, forms, spans)
            start = starts[-1]

    @classmethod
    def of_corpus(
        cls, corpus: Iterable[CorpusSentence]
    ) -> Iterator[tuple["Segment", CorpusSentence]]:
        """Each with the sentence that it was made from."""
        originals, copies = tee(corpus)
        return zip(cls.of_sentences(s.forms for s in copies), originals, strict=True)

    @classmethod
    def of_spans(
        cls,
        text: str,
        spans: Sequence[tuple[int, int]],
        offset: int,
        forms: list[str] | None = None,
    ) -> "Segment":
        """`text` itself begins at `offset`."""
        return cls(
            text[spans[0][0] : spans[-1][1]],
            offset + spans[0][0],
            forms or [text[start:end] for start, end in spans],
            [(offset + start, offset + end) for start, end in spans] if offset else spans,
        )

    def with_words(self, split: Mapping[int, Sequence[str]]) -> "Segment":
        """Puts the words of contractions in their tokens' places; they share its span."""
        forms: list[str] = []
        spans: list[tuple[int, int]] = []
        done = 0
        for at, words in split.items():
            forms += (*self.forms[done:at], *words)
            spans += (*self.spans[done:at], *[self.spans[at]] * len(words))
            done = at + 1
        return Segment(
            self.text, self.start, [*forms, *self.forms[done:]], [*spans, *self.spans[done:]]
        )

    def tokens(self) -> list[tuple[str, list[str]]]:
        """Each token as it is written, with its words."""
        return [
            (self.text[start - self.start : end - self.start], [form for _, form in words])
            for (start, end), words in groupby(
                zip(self.spans, self.forms, strict=True), itemgetter(0)
            )
        ]


class Segmenter:
    def __init__(self, language: Language, splitter: Splitter | None = None) -> None:
        self._language = language
        self.splitter = splitter
        self._tokenizer = Tokenizer(self._language)

    @classmethod
    def load(cls, folder: ModelFolder, dictionary: Dictionary, lexicon: Collection[str]) -> Self:
        """Open a model's segmenter. `lexicon` has the forms of the user's lexicon."""
        language = load_language(folder.card.language)
        return cls(language, Splitter.load(folder, language, dictionary))

    def sentences(self, text: str, offset: int = 0, *, whole: bool = False) -> list[Segment]:
        """With `whole`, the text is taken as one sentence."""
        clean = CleanText(text)
        tokens = self._tokenizer.tokenize(clean.text)
        if not tokens.forms:
            return []
        starts = [0] if whole else sentence_starts(clean.text, tokens, self._language)
        spans = clean.original_spans(tokens.spans)
        segments = []
        for first, after in pairwise([*starts, len(spans)]):
            forms = tokens.forms[first:after]
            as_written = forms if clean.text is text else None
            segment = Segment.of_spans(text, spans[first:after], offset, as_written)
            split = self.splitter.split(forms) if self.splitter else None
            segments.append(segment.with_words(split) if split else segment)
        return segments

    def text(self, text: str) -> Iterator[Segment]:
        """`sentences`, a block at a time."""
        if len(text) < _BLOCK_CHARS:
            return iter(self.sentences(text))
        return self.stream(text[at : at + _BLOCK_CHARS] for at in range(0, len(text), _BLOCK_CHARS))

    def stream(self, parts: Iterable[str]) -> Iterator[Segment]:
        """The sentences of a text that comes in parts, cut anywhere."""
        held: list[str] = []
        offset = size = 0
        enough = _BLOCK_CHARS
        for part in parts:
            held.append(part)
            size += len(part)
            if size >= enough:
                text = "".join(held)
                segments = self.sentences(text, offset)
                n_done = _n_settled(text, offset, segments)
                yield from segments[:n_done]
                used = segments[n_done].start - offset if n_done else 0
                held, offset, size = [text[used:]], offset + used, len(text) - used
                enough = 2 * size + _BLOCK_CHARS  # doubling keeps an endless sentence linear
        yield from self.sentences("".join(held), offset)

    def lines(self, lines: Iterable[str], *, tokenized: bool = False) -> Iterator[Segment]:
        """A sentence a line; `tokenized` ones are cut at white space only."""
        offset = 0
        for line in lines:
            if not tokenized:
                yield from self.sentences(line, offset, whole=True)
            elif spans := [match.span() for match in re.finditer(r"\S+", line)]:
                yield Segment.of_spans(line, spans, offset)
            offset += len(line)


def _n_settled(text: str, offset: int, segments: list[Segment]) -> int:
    """The last sentence may go on, and the cut may be all that made it a new one. The rest of
    their line is kept back too, if it began in sight, since dialogue is followed along a line."""
    latest = max(0, len(segments) - 2)
    line_starts = (
        at for at in range(latest, 0, -1) if text[segments[at].start - offset - 1] == "\n"
    )
    return next(line_starts, latest)
