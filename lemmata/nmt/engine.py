"""Analyzes each word from its window: among its candidates, or freely as in the paper."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, islice, repeat, takewhile
from operator import add
from typing import Any, NamedTuple, Self

from lemmata.bpe.lines import Ids, LineMaker
from lemmata.bpe.vocabulary import EOS, Vocabulary
from lemmata.document import ABSENT, Analysis, Choice, Tag
from lemmata.lemmas.candidates import (
    MAX_WORD_CHARS,
    CandidateGenerator,
    Candidates,
    initial_capitals,
)
from lemmata.lemmas.choosing import choose
from lemmata.nmt.search import Pruning, Windows
from lemmata.nmt.settings import Seq2SeqSettings
from lemmata.protocols import Resources, Search
from lemmata.runtime.opening import open_runner
from lemmata.runtime.runner import Runner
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
        self._read_cached = lru_cache(maxsize=generator.n_cached)(self._read)

    @classmethod
    def load(cls, resources: Resources) -> Self:
        """Open the engine of a model folder."""
        folder, generator, hardware, search, _ = resources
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
        decide = self._decode_freely if self._search.free else self._score_candidates
        while pool := list(islice(words, _SORTED_BATCHES * self._runner.batch_size)):
            places, forms, candidates, sources = zip(*pool, strict=True)
            for batch, windows in self._encoded(sources, self._runner.batch_size):
                found = decide(windows, [(forms[at], candidates[at]) for at in batch])
                choices.update(zip(map(places.__getitem__, batch), found, strict=True))
        return list(map(choices.__getitem__, range(len(choices))))

    def log_probabilities(self, questions: Sequence[Question]) -> list[list[float]]:
        """What the network alone makes of each question's analyses, up to where they part.
        The rest of each would take twice as long again, and gains little on dev sets."""
        lines = self._lines
        sources = []
        for forms, position, _ in questions:
            first = max(0, position - lines.window)
            read = self._generator.usual_case(forms[first : position + lines.window + 1])
            focus = lines.pieces(read[position - first], forms[position])
            sources.append(lines.source(list(map(lines.context, read)), position - first, focus))
        found: list[list[float]] = [[] for _ in questions]
        # Questions are few, so a full batch would be much padding, and set the peak of memory.
        for batch, windows in self._encoded(sources, -(-self._runner.batch_size // 2)):
            targets = [
                [(*lines.target(forms[position], *analysis), EOS) for analysis in analyses]
                for forms, position, analyses in map(questions.__getitem__, batch)
            ]
            scores = iter(windows.score(targets, whole=False))
            for at, its in zip(batch, targets, strict=True):
                found[at] += islice(scores, len(its))
        return found

    def _encoded(
        self, sources: Sequence[Sequence[int]], size: int
    ) -> Iterator[tuple[list[int], Windows]]:
        """In batches of like length, each with its places in `sources`."""
        order = sorted(range(len(sources)), key=list(map(len, sources)).__getitem__)
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            yield batch, Windows(self._runner, list(map(sources.__getitem__, batch)))

    def _words_in_doubt(
        self, sentences: Sequence[Sequence[str]], settled: dict[int, Choice]
    ) -> Iterator[tuple[int, str, Candidates | None, list[int]]]:
        """Each with its place and its source line. A word with one candidate needs no network,
        and goes straight to `settled`. Free decoding has no use for candidates."""
        first = 0
        for forms in sentences:
            sources = self._lines.sources(self._generator.usual_case(forms), forms)
            if self._search.free:
                yield from zip(count(first), forms, repeat(None), sources)
            else:
                found = map(self._generator.candidates, forms, initial_capitals(forms))
                for place, form, its, source in zip(count(first), forms, found, sources):
                    if len(its.log_priors) == 1:
                        settled[place] = choose(its, [*its.log_priors.items()])
                    else:
                        yield place, form, its, source
            first += len(forms)

    def _score_candidates(self, windows: Windows, words: list[tuple[str, Any]]) -> Iterator[Choice]:
        priors = [candidates.log_priors for _, candidates in words]
        unseen = [window for window, (_, candidates) in enumerate(words) if not candidates.n_seen]
        for window, (best, *_) in zip(unseen, windows.decode(unseen), strict=True):
            lemma, tag_ids = self._split(best.symbols)
            tag = self._tags.get(tag_ids)
            if (
                tag
                and (proposal := Analysis(lemma, tag)) not in priors[window]
                and self._generator.is_grounded(words[window][0], lemma)
            ):
                priors[window] = {**priors[window], proposal: _PROPOSAL_LOG_PRIOR}

        by_symbols = [
            {(*self._lines.target(form, *analysis), EOS): analysis for analysis in prior}
            for (form, _), prior in zip(words, priors, strict=True)
        ]
        bonuses = [
            _PRIOR_WEIGHT * prior[analysis]
            for prior, analyses in zip(priors, by_symbols, strict=True)
            for analysis in analyses.values()
        ]
        pruning = Pruning(self._search.beam or _GROUNDED_BEAM, _MARGIN, bonuses)
        scores = map(add, windows.score(list(map(list, by_symbols)), pruning), bonuses)
        for (_, candidates), analyses in zip(words, by_symbols, strict=True):
            scored = zip(analyses.values(), scores, strict=False)
            yield choose(candidates, [(a, _NETWORK_WEIGHT * x) for a, x in scored if x > -math.inf])

    def _decode_freely(self, windows: Windows, words: list[tuple[str, Any]]) -> Iterator[Choice]:
        decoded = windows.decode(range(len(words)), self._search.beam or 1)
        for (form, _), found in zip(words, decoded, strict=True):
            read = self._read_cached if len(form) <= MAX_WORD_CHARS else self._read
            ranking = []
            for symbols, log_probability in found:
                analysis, known = read(form, symbols)
                ranking.append((analysis, math.exp(log_probability)))
            yield Choice(ranking, known)

    def _read(self, form: str, symbols: Ids) -> tuple[Analysis, bool]:
        """What a freely decoded line says, and whether the corpus has the form."""
        lemma, tag_ids = self._split(symbols)
        tag = self._tags.get(tag_ids) or self._unseen_tag(tag_ids)
        return Analysis(lemma.strip() or form, tag), bool(self._generator.dictionary.rows(form))

    def _split(self, decoded: Ids) -> tuple[str, Ids]:
        vocabulary = self._lines.vocabulary
        symbols = [symbol for symbol in decoded if symbol > EOS]
        pieces = list(takewhile(lambda symbol: symbol < vocabulary.n_pieces, symbols))
        rest = (symbol for symbol in symbols[len(pieces) :] if symbol > vocabulary.end)
        return vocabulary.decode(pieces), tuple(rest)

    def _unseen_tag(self, tag_ids: Ids) -> Tag:
        """Keeps the brackets as they were decoded, up to the UPOS that follows them."""
        symbols = [self._lines.vocabulary.symbols[symbol] for symbol in tag_ids]
        at = next((i for i, symbol in enumerate(symbols) if symbol in self._upos), None)
        upos = ABSENT if at is None else self._upos[symbols[at]]
        return Tag(upos, "".join(symbols[: at or None]) or ABSENT, ABSENT)
