"""Analyzes each word from its window: among its candidates, or freely as in the paper."""

import math
from collections.abc import Iterator, Sequence
from itertools import count, islice, repeat, takewhile
from operator import add, itemgetter
from typing import Any, NamedTuple, Self

from lemmata.bpe.lines import Ids, LineMaker
from lemmata.bpe.vocabulary import EOS, Vocabulary
from lemmata.choices import Choice, Choices
from lemmata.document import ABSENT, Analysis, Tag
from lemmata.lemmas.cache import FormCache
from lemmata.lemmas.lemmatizer import Lemmatizer
from lemmata.lemmas.priors import Priors, initial_capitals
from lemmata.nmt.search import Pruning, Windows
from lemmata.nmt.settings import Seq2SeqSettings
from lemmata.protocols import Resources, Search
from lemmata.runtime.batching import length_batches
from lemmata.runtime.opening import open_runner
from lemmata.runtime.runner import Runner
from lemmata.runtime.softmax import softmax
from lemmata.runtime.weights import WEIGHTS_NAME

BPE_FILE = "seq2seq/bpe.model"
WEIGHTS_FILE = f"seq2seq/{WEIGHTS_NAME}"
GRAPH_FILES = {"encode": "seq2seq/encode.onnx", "step": "seq2seq/step.onnx"}

# Chosen on NerKor's dev set.
_NETWORK_WEIGHT = 0.5  # under 1, because network and prior count the same evidence twice
_PRIOR_WEIGHT = 0.45  # relative to the network's log-probability
_PROPOSAL_LOG_PRIOR = -7.0  # of a tag that only free decoding thought of
_MARGIN = 8.0
_GROUNDED_BEAM = 4

_SORTED_BATCHES = 8  # windows are sorted by length this many batches at a time
_MAX_TAGS, _MIN_SHARE = 10, 1e-4  # of a word's candidates
_N_CACHED = 1 << 14


class Rivals(NamedTuple):
    """Analyses of one word of a sentence, for the network to score."""

    forms: Sequence[str]
    position: int
    analyses: Sequence[Analysis]


class _Candidates(NamedTuple):
    log_priors: dict[Analysis, float]
    priors: Priors


class Seq2SeqEngine:
    """Analyzes each word from its window, with an encoder and a decoder."""

    def __init__(
        self, runner: Runner, lines: LineMaker, lemmatizer: Lemmatizer, search: Search
    ) -> None:
        self._runner = runner
        self._lines = lines
        self._lemmatizer, self._corpus = lemmatizer, lemmatizer.corpus
        self._search = search
        self._tags = {ids: tag for tag, ids in lines.vocabulary.tag_ids.items()}
        self._upos = {f"[{tag.upos}]": tag.upos for tag in lines.vocabulary.tags}
        self._candidates = FormCache(self._list_candidates, _N_CACHED)
        self._parsed = FormCache(self._parse, _N_CACHED)

    @classmethod
    def load(cls, resources: Resources) -> Self:
        """Open the engine of a model folder."""
        folder, lemmatizer, hardware, search, _ = resources
        settings = folder.settings("seq2seq", Seq2SeqSettings)
        vocabulary = Vocabulary(folder.read(BPE_FILE), lemmatizer.corpus.tags)

        def network() -> Any:
            from lemmata.nmt.network import Seq2SeqNetwork

            return Seq2SeqNetwork(settings, len(vocabulary.symbols))

        runner = open_runner(hardware, folder, GRAPH_FILES, folder.read(WEIGHTS_FILE), network)
        lines = LineMaker(vocabulary, settings.window, settings.context_pieces)
        return cls(runner, lines, lemmatizer, search)

    def analyze(self, sentences: Sequence[Sequence[str]], ranked: bool = False) -> Choices:
        """Return a choice for each word, in order."""
        choices: dict[int, Choice] = {}
        words = self._words_in_doubt(sentences, choices)
        decide = self._decode_freely if self._search.free else self._score_candidates
        while pool := list(islice(words, _SORTED_BATCHES * self._runner.batch_size)):
            places, forms, candidates, sources = zip(*pool, strict=True)
            for batch, windows in self._encoded(sources, self._runner.batch_size):
                found = decide(windows, [(forms[at], candidates[at]) for at in batch])
                choices.update(zip(map(places.__getitem__, batch), found, strict=True))
        return Choices.of(map(choices.__getitem__, range(len(choices))))

    def log_probabilities(self, words: Sequence[Rivals], whole: bool = False) -> list[list[float]]:
        """Score each word's rivals by the network alone: `whole`, or up to where they part.

        The rest takes twice as long again, and for most rivals gains little on dev sets.
        """
        lines = self._lines
        sources = []
        for forms, position, _ in words:
            first = max(0, position - lines.window)
            window = list(map(lines.context, forms[first : position + lines.window + 1]))
            focus = lines.pieces(forms[position], forms[position])
            sources.append(lines.source(window, position - first, focus))
        found: list[list[float]] = [[] for _ in words]
        # Such words are few, so a full batch would be much padding, and set the peak of memory.
        for batch, windows in self._encoded(sources, -(-self._runner.batch_size // 2)):
            targets = [
                [(*lines.target(forms[position], *analysis), EOS) for analysis in analyses]
                for forms, position, analyses in map(words.__getitem__, batch)
            ]
            scores = iter(windows.score(targets, whole=whole))
            for at, rivals in zip(batch, targets, strict=True):
                found[at] += islice(scores, len(rivals))
        return found

    def _encoded(
        self, sources: Sequence[Sequence[int]], size: int
    ) -> Iterator[tuple[list[int], Windows]]:
        """Encode source lines in batches of like length, each with its places in `sources`."""
        for batch in length_batches(list(map(len, sources)), size):
            yield batch, Windows(self._runner, list(map(sources.__getitem__, batch)))

    def _words_in_doubt(
        self, sentences: Sequence[Sequence[str]], settled: dict[int, Choice]
    ) -> Iterator[tuple[int, str, _Candidates | None, list[int]]]:
        """Yield each word that needs the network, with its place and its source line.

        A word with one candidate goes straight to `settled`. Free decoding has no candidates.
        """
        first = 0
        for forms in sentences:
            sources = self._lines.sources(forms)
            if self._search.free:
                yield from zip(count(first), forms, repeat(None), sources)
            else:
                keys = zip(forms, initial_capitals(forms), strict=True)
                for place, key, source in zip(count(first), keys, sources):
                    candidates = self._candidates[key]
                    if len(candidates.log_priors) == 1:
                        settled[place] = _choice(candidates.priors, candidates.log_priors)
                    else:
                        yield place, key[0], candidates, source
            first += len(forms)

    def _list_candidates(self, key: tuple[str, bool]) -> _Candidates:
        priors = self._lemmatizer.priors.of[key]
        analyses = self._lemmatizer.analyses(key[0], islice(priors.shares.items(), _MAX_TAGS))
        least = _MIN_SHARE * analyses[0][1]
        return _Candidates({a: math.log(share) for a, share in analyses if share >= least}, priors)

    def _score_candidates(self, windows: Windows, words: list[tuple[str, Any]]) -> Iterator[Choice]:
        """An unseen form also gets the tag that free decoding gives it, but not the lemma."""
        priors = [candidates.log_priors for _, candidates in words]
        unseen = [at for at, (_, candidates) in enumerate(words) if not candidates.priors.n_seen]
        for at, (best, *_) in zip(unseen, windows.decode(unseen), strict=True):
            if tag := self._tags.get(self._split(best.symbols)[1]):
                added = self._lemmatizer.analyses(words[at][0], [(self._corpus.tag_ids[tag], 1.0)])
                priors[at] = {a: _PROPOSAL_LOG_PRIOR + math.log(p) for a, p in added} | priors[at]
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
            weights = {a: _NETWORK_WEIGHT * score for a, score in scored if score > -math.inf}
            yield _choice(candidates.priors, weights)

    def _decode_freely(self, windows: Windows, words: list[tuple[str, Any]]) -> Iterator[Choice]:
        decoded = windows.decode(range(len(words)), self._search.beam or 1)
        for (form, _), found in zip(words, decoded, strict=True):
            ranking = [(self._parsed[form, symbols], math.exp(log)) for symbols, log in found]
            yield Choice(ranking, form in self._corpus)

    def _parse(self, key: tuple[str, Ids]) -> Analysis:
        """Return what a freely decoded line says of a form."""
        lemma, tag_ids = self._split(key[1])
        tag = self._tags.get(tag_ids) or self._unseen_tag(tag_ids)
        return Analysis(lemma.strip() or str(key[0]), tag)

    def _split(self, decoded: Ids) -> tuple[str, Ids]:
        vocabulary = self._lines.vocabulary
        symbols = [symbol for symbol in decoded if symbol > EOS]
        pieces = list(takewhile(lambda symbol: symbol < vocabulary.n_pieces, symbols))
        rest = (symbol for symbol in symbols[len(pieces) :] if symbol > vocabulary.end)
        return vocabulary.decode(pieces), tuple(rest)

    def _unseen_tag(self, tag_ids: Ids) -> Tag:
        """Keep the brackets as they were decoded, up to the UPOS that follows them."""
        symbols = [self._lines.vocabulary.symbols[symbol] for symbol in tag_ids]
        at = next((i for i, symbol in enumerate(symbols) if symbol in self._upos), None)
        upos = ABSENT if at is None else self._upos[symbols[at]]
        return Tag(upos, "".join(symbols[: at or None]) or ABSENT, ABSENT)


def _choice(priors: Priors, log_weights: dict[Analysis, float]) -> Choice:
    shares = zip(log_weights, softmax(list(log_weights.values()), priors.coverage), strict=True)
    return Choice(sorted(shares, key=itemgetter(1), reverse=True), priors.n_seen > 0)
