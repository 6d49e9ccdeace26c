"""Analyzes each word from its window: among its candidates, or freely as in the paper."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import Any, NamedTuple, Self

from lemmata.bpe.lines import Ids, LineMaker
from lemmata.bpe.vocabulary import EOS, Vocabulary
from lemmata.document import ABSENT, Analysis, Tag
from lemmata.engine import Search
from lemmata.lexicon.candidates import CandidateGenerator, Candidates, initial_capitals
from lemmata.lexicon.choosing import Choice, choose
from lemmata.nmt.search import Decoded, Windows
from lemmata.nmt.settings import Seq2SeqSettings
from lemmata.runtime.folder import ModelFolder
from lemmata.runtime.runner import Hardware, Runner, open_runner
from lemmata.runtime.weights import WEIGHTS_NAME

BPE_FILE = "seq2seq/bpe.model"
WEIGHTS_FILE = f"seq2seq/{WEIGHTS_NAME}"
GRAPH_FILES = {"encode": "seq2seq/encode.onnx", "step": "seq2seq/step.onnx"}

# Chosen on NerKor's dev set.
_NETWORK_WEIGHT = 0.5  # under 1, because network and prior count the same evidence twice
_PRIOR_WEIGHT = 0.45  # relative to the network's log-probability
_PROPOSAL_LOG_PRIOR = -7.0  # of a grounded analysis that only free decoding thought of
_MARGIN = 8.0
_GROUNDED_BEAM = 4

_SORTED_BATCHES = 8  # windows are sorted by length this many batches at a time


class Question(NamedTuple):
    forms: Sequence[str]  # of a sentence
    position: int
    analyses: Sequence[Analysis]


class _Word(NamedTuple):
    place: int
    form: str
    candidates: Candidates
    source: list[int]


class Seq2SeqEngine:
    def __init__(
        self, runner: Runner, lines: LineMaker, generator: CandidateGenerator, search: Search
    ) -> None:
        self._runner = runner
        self._lines = lines
        self._generator = generator
        self._search = search
        self._tags = {ids: tag for tag, ids in lines.vocabulary.tag_ids.items()}
        self._upos = {f"[{tag.upos}]": tag.upos for tag in lines.vocabulary.tags}

    @classmethod
    def load(
        cls, folder: ModelFolder, generator: CandidateGenerator, hardware: Hardware, search: Search
    ) -> Self:
        settings = folder.settings("seq2seq", Seq2SeqSettings)
        vocabulary = Vocabulary(folder.read(BPE_FILE), generator.dictionary.tags)

        def network() -> Any:
            from lemmata.nmt.network import Seq2SeqNetwork

            return Seq2SeqNetwork(settings, len(vocabulary.symbols))

        runner = open_runner(hardware, folder, GRAPH_FILES, folder.read(WEIGHTS_FILE), network)
        lines = LineMaker(vocabulary, settings.window, settings.context_pieces)
        return cls(runner, lines, generator, search)

    def analyze(self, sentences: Sequence[Sequence[str]], ranked: bool = False) -> list[Choice]:
        choices: dict[int, Choice] = {}
        words = self._words_in_doubt(sentences, choices)
        size = self._runner.batch_size
        while pool := sorted(islice(words, _SORTED_BATCHES * size), key=lambda w: len(w.source)):
            for start in range(0, len(pool), size):
                batch = pool[start : start + size]
                windows = Windows(self._runner, [word.source for word in batch])
                decide = self._decode_freely if self._search.free else self._score_candidates
                for word, choice in zip(batch, decide(windows, batch), strict=True):
                    choices[word.place] = choice
        return [choices[index] for index in range(len(choices))]

    def log_probabilities(self, questions: Sequence[Question]) -> list[list[float]]:
        """What the network alone makes of each analysis of each question."""
        lines = self._lines
        sources = []
        for forms, position, _ in questions:
            first = max(0, position - lines.window)
            read = self._generator.usual_case(forms[first : position + lines.window + 1])
            focus = lines.pieces(read[position - first], forms[position])
            sources.append(lines.source(list(map(lines.context, read)), position - first, focus))
        targets = [
            [(*lines.target(forms[position], *analysis), EOS) for analysis in analyses]
            for forms, position, analyses in questions
        ]
        order = sorted(range(len(questions)), key=lambda at: len(sources[at]))
        found: dict[int, list[float]] = {}
        for start in range(0, len(order), self._runner.batch_size):
            batch = order[start : start + self._runner.batch_size]
            windows = Windows(self._runner, [sources[at] for at in batch])
            scored = windows.score_all([targets[at] for at in batch])
            found.update(zip(batch, scored, strict=True))
        return [found[at] for at in range(len(questions))]

    def _words_in_doubt(
        self, sentences: Sequence[Sequence[str]], settled: dict[int, Choice]
    ) -> Iterator[_Word]:
        """A word with one candidate needs no network, and goes straight to `settled`."""
        first = 0
        for forms in sentences:
            read = self._generator.usual_case(forms)
            contexts = [self._lines.context(form) for form in read]
            initials = initial_capitals(forms)
            for position, form in enumerate(forms):
                candidates = self._generator.candidates(form, initials[position])
                if len(candidates.log_priors) == 1 and not self._search.free:
                    settled[first + position] = choose(candidates, [*candidates.log_priors.items()])
                else:
                    source = self._lines.source(
                        contexts, position, self._lines.pieces(read[position], form)
                    )
                    yield _Word(first + position, form, candidates, source)
            first += len(forms)

    def _score_candidates(self, windows: Windows, words: list[_Word]) -> Iterator[Choice]:
        priors = [word.candidates.log_priors for word in words]
        unseen = [window for window, word in enumerate(words) if not word.candidates.n_seen]
        for window, (best, *_) in zip(unseen, windows.decode(unseen), strict=True):
            lemma, tag_ids = self._split(best)
            tag = self._tags.get(tag_ids)
            if (
                tag
                and (proposal := Analysis(lemma, tag)) not in priors[window]
                and self._generator.is_grounded(words[window].form, lemma)
            ):
                priors[window] = {**priors[window], proposal: _PROPOSAL_LOG_PRIOR}

        by_symbols = [
            {(*self._lines.target(word.form, *analysis), EOS): analysis for analysis in prior}
            for word, prior in zip(words, priors, strict=True)
        ]
        targets = {
            window: [(ids, _PRIOR_WEIGHT * priors[window][a]) for ids, a in analyses.items()]
            for window, analyses in enumerate(by_symbols)
        }
        scored = windows.score(targets, self._search.beam or _GROUNDED_BEAM, _MARGIN)
        for word, prior, analyses, found in zip(words, priors, by_symbols, scored, strict=True):
            scores = [
                (analyses[ids], _NETWORK_WEIGHT * (score + _PRIOR_WEIGHT * prior[analyses[ids]]))
                for ids, score in found
            ]
            yield choose(word.candidates, scores)

    def _decode_freely(self, windows: Windows, words: list[_Word]) -> Iterator[Choice]:
        decoded = windows.decode(range(len(words)), self._search.beam or 1)
        for word, found in zip(words, decoded, strict=True):
            ranking = []
            for hypothesis in found:
                lemma, tag_ids = self._split(hypothesis)
                tag = self._tags.get(tag_ids) or self._unseen_tag(tag_ids)
                probability = math.exp(hypothesis.log_probability)
                ranking.append((Analysis(lemma.strip() or word.form, tag), probability))
            yield Choice(ranking, known=word.candidates.n_seen > 0)

    def _split(self, decoded: Decoded) -> tuple[str, Ids]:
        vocabulary = self._lines.vocabulary
        symbols = [symbol for symbol in decoded.symbols if symbol > EOS]
        pieces = list(takewhile(lambda symbol: symbol < vocabulary.n_pieces, symbols))
        rest = (symbol for symbol in symbols[len(pieces) :] if symbol > vocabulary.end)
        return vocabulary.decode(pieces), tuple(rest)

    def _unseen_tag(self, tag_ids: Ids) -> Tag:
        """Keeps the brackets as they were decoded, up to the UPOS that follows them."""
        symbols = [self._lines.vocabulary.symbols[symbol] for symbol in tag_ids]
        at = next((i for i, symbol in enumerate(symbols) if symbol in self._upos), None)
        upos = ABSENT if at is None else self._upos[symbols[at]]
        return Tag(upos, "".join(symbols[: at or None]) or ABSENT, ABSENT)
