"""The pipeline from text to Document, and the table of engines."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from lemmata.corpus.gold import normalize
from lemmata.corpus.tags import brackets, parse_feats
from lemmata.crf.engine import CrfEngine
from lemmata.document import ABSENT, Alternative, Analysis, Document, Sentence, Word
from lemmata.engine import Engine, Search
from lemmata.errors import InputError
from lemmata.hmm.engine import HmmEngine
from lemmata.hybrid import HybridEngine
from lemmata.lexicon.advice import Advice
from lemmata.lexicon.candidates import CandidateGenerator
from lemmata.lexicon.choosing import Choice, obey_lexicon
from lemmata.lexicon.dictionary import DICTIONARY_FILE, Dictionary
from lemmata.lexicon.table import Table
from lemmata.nmt.engine import Seq2SeqEngine
from lemmata.runtime.folder import ModelFolder
from lemmata.runtime.runner import Hardware
from lemmata.text.contractions import Splitter
from lemmata.text.language import load_language
from lemmata.text.segmenter import Segment, Segmenter
from lemmata.transformer.engine import load_transformer

ENGINES: dict[str, Callable[[ModelFolder, CandidateGenerator, Hardware, Search], Engine]] = {
    "hybrid": HybridEngine.load,
    "crf": CrfEngine.load,
    "seq2seq": Seq2SeqEngine.load,
    "hmm": HmmEngine.load,
    "transformer": load_transformer,
}
DECODINGS = ("grounded", "free")

_BATCH_WORDS = 8192  # an engine gets about this many words at a time

_Item = TypeVar("_Item")
_Path = str | os.PathLike[str]


def load(
    model: _Path = "hu",
    engine: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    lexicon: _Path | None = None,
    *,
    analyser: _Path | None = None,
    decoding: str = "grounded",
    beam: int | None = None,
) -> "Analyzer":
    """Opens a bundled model or a model folder. docs/library.md describes the arguments."""
    if decoding not in DECODINGS:
        raise InputError(f"decoding must be one of {', '.join(DECODINGS)}, not '{decoding}'")
    hardware = Hardware(device, threads)
    search = Search(free=decoding == "free", beam=beam)
    folder = ModelFolder.open(model)
    engines = [name for name in folder.card.engines if name in ENGINES]
    if search.free and "seq2seq" in engines:
        engine = engine or "seq2seq"
    engine = engine or next(iter(engines), folder.card.engines[0])
    if engine not in engines:
        raise InputError(
            f"model '{folder.name}' has no engine '{engine}' that this Lemmata runs "
            f"(it has: {', '.join(engines) or 'none'})"
        )
    table = Table(Path(lexicon)) if lexicon is not None else None
    dictionary = Dictionary.from_bytes(folder.read(DICTIONARY_FILE))
    advice = Advice(Path(analyser), dictionary) if analyser is not None else None
    loaded = ENGINES[engine](folder, CandidateGenerator(dictionary, advice), hardware, search)
    return Analyzer(folder, engine, loaded, dictionary, table)


class Analyzer:
    """Made by `load`. Threads may share one."""

    def __init__(
        self,
        folder: ModelFolder,
        engine_name: str,
        engine: Engine,
        dictionary: Dictionary,
        lexicon: Table | None,
    ) -> None:
        self.model = folder.name
        self.engine = engine_name
        self.card = folder.card
        self.dictionary = dictionary
        language = load_language(folder.card.language)
        self.segmenter = Segmenter(language, Splitter.load(folder, language, dictionary))
        self.backend = engine
        self._lexicon = lexicon

    def analyze(self, text: str, *, lines: bool = False, alternatives: int = 0) -> Document:
        """With `lines`, each line is one sentence."""
        return next(self.pipe([text], lines=lines, alternatives=alternatives))

    def analyze_tokens(
        self, sentences: Iterable[Sequence[str]], *, alternatives: int = 0
    ) -> Document:
        """Given tokens are words: none is split, merged or changed."""
        segments = Segment.of_sentences(_checked_tokens(sentences))
        return Document(self.model, self.engine, list(self.annotate(segments, alternatives)))

    def pipe(
        self, texts: Iterable[str], *, lines: bool = False, alternatives: int = 0
    ) -> Iterator[Document]:
        """A Document for each text, in order. Short texts are batched, which is faster."""
        if isinstance(texts, str):
            raise InputError("pipe takes many texts; give one to analyze")
        segmented = (self._segments(text, lines) for text in texts)
        for batch in _batches(segmented, lambda found: sum(len(s.forms) for s in found)):
            sentences = self.annotate((s for segments in batch for s in segments), alternatives)
            for segments in batch:
                yield Document(self.model, self.engine, list(islice(sentences, len(segments))))

    def annotate(self, segments: Iterable[Segment], alternatives: int = 0) -> Iterator[Sentence]:
        """Streams: only a batch of the segments is held at a time."""
        if alternatives < 0:
            raise InputError(f"alternatives must be 0 or more, not {alternatives}")
        for segment, choices in self.choices(segments, lambda segment: segment.forms):
            words = [
                _word(form, span, choice, alternatives)
                for form, span, choice in zip(segment.forms, segment.spans, choices, strict=True)
            ]
            yield Sentence(segment.text, segment.start, segment.start + len(segment.text), words)

    def choices(
        self, sentences: Iterable[_Item], forms_of: Callable[[_Item], Sequence[str]]
    ) -> Iterator[tuple[_Item, list[Choice]]]:
        """Each sentence, of whatever type, with the ranked analyses of its words."""
        for batch in _batches(sentences, lambda sentence: len(forms_of(sentence))):
            normalized = [list(map(normalize, forms_of(sentence))) for sentence in batch]
            found = iter(self.backend.analyze(normalized))
            for sentence, forms in zip(batch, normalized, strict=True):
                choices = list(islice(found, len(forms)))
                if lexicon := self._lexicon:
                    pairs = zip(choices, forms, strict=True)
                    choices = [obey_lexicon(choice, form, lexicon) for choice, form in pairs]
                yield sentence, choices

    def _segments(self, text: str, lines: bool) -> list[Segment]:
        if not isinstance(text, str):
            raise InputError(f"text must be a string, not {type(text).__name__}")
        if lines:
            return list(self.segmenter.lines(io.StringIO(text, newline="")))
        return self.segmenter.sentences(text)


def _batches(items: Iterable[_Item], n_words: Callable[[_Item], int]) -> Iterator[list[_Item]]:
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += n_words(item) or 1
        if size >= _BATCH_WORDS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _checked_tokens(sentences: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    for index, tokens in enumerate(sentences):
        if not isinstance(tokens, list | tuple):
            raise InputError('tokens must be a list of sentences, as in [["A", "kutya"]]')
        for position, token in enumerate(tokens):
            if not (isinstance(token, str) and token):
                raise InputError(f"tokens[{index}][{position}] must be a string, and not empty")
        yield tokens


def _fields(analysis: Analysis) -> tuple[str, list[str], str | None, str | None, dict[str, str]]:
    lemma, tag = analysis
    upos = None if tag.upos == ABSENT else tag.upos
    xpos = None if tag.xpos == ABSENT else tag.xpos
    return lemma, list(brackets(tag)), upos, xpos, parse_feats(tag.feats)


def _word(form: str, span: tuple[int, int], choice: Choice, n_alternatives: int) -> Word:
    best, confidence = choice.ranking[0]
    word = Word(form, *_fields(best), *span, round(confidence, 4), choice.known)
    if n_alternatives:
        ranking = choice.ranking[:n_alternatives]
        word.alternatives = [Alternative(*_fields(a), round(p, 4)) for a, p in ranking]
    return word
