"""Analyzes whole sentences: word vectors, one pass of the network, tags, then lemmas."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, Self

import numpy as np

from lemmata.crf.bias import Biaser
from lemmata.crf.cache import TypeCache, Types
from lemmata.crf.chain import Ints
from lemmata.crf.features import Tables
from lemmata.crf.labels import Labels
from lemmata.crf.lemmas import Lemmatizer
from lemmata.crf.settings import Calibration, CrfSettings
from lemmata.crf.tagging import Read, Tagged, Tagger
from lemmata.document import Analysis, Choice
from lemmata.lemmas.candidates import CandidateGenerator
from lemmata.protocols import Resources
from lemmata.runtime.opening import open_runner
from lemmata.runtime.runner import Runner
from lemmata.runtime.weights import WEIGHTS_NAME, load_vectors

TABLES_NAME = "tables.npz"
MIN_PROBABILITY = 0.05  # of the tags that are worked out for every word
_MIN_ALTERNATIVE = 1e-4
_UNBEATABLE = 0.5
_MIN_FILL = 0.7  # of its place in a padded batch, for a sentence
_SECOND = itemgetter(1)


class Context:
    """What a network reads beside the words' vectors. For `crf`, nothing."""

    def inputs(self, sentences: Sequence[Sequence[str]]) -> Sequence[Ints]:
        return ()

    def size(self, forms: Sequence[str]) -> int:
        """Sentences of like size are batched together."""
        return len(forms)


def graph_files(settings: CrfSettings) -> dict[str, str]:
    parts = ("embed", "read", "restrict" if settings.labels == "tags" else "score", "rules")
    return {part: f"crf/{part}.onnx" for part in parts}


class CrfEngine:
    def __init__(
        self,
        runner: Runner,
        settings: CrfSettings,
        calibration: Calibration,
        tables: Tables,
        weights: bytes,
        generator: CandidateGenerator,
        context: Context | None = None,
    ) -> None:
        self._tags = generator.dictionary.tags
        labels = Labels(self._tags)
        transitions = load_vectors(weights, "transitions.")
        self._tagger_at = partial(Tagger, runner, settings, labels, transitions)
        self.calibrate(calibration)
        lemmatizer = Lemmatizer(runner, tables, generator, settings.hints)
        biaser = Biaser(generator, labels, by_rules=settings.restriction == "rules")
        empty = Types(0, settings.width, len(self._tags))
        self._cache = TypeCache(runner, tables, lemmatizer, biaser, empty)
        self._runner = runner
        self._context = context or Context()

    @classmethod
    def load(cls, resources: Resources) -> Self:
        """Open the engine of a model folder."""
        folder, generator, hardware, _, _ = resources
        settings = folder.settings("crf", CrfSettings)
        tables = Tables.from_bytes(folder.read(f"crf/{TABLES_NAME}"))
        weights = folder.read(f"crf/{WEIGHTS_NAME}")

        def network() -> Any:
            from lemmata.crf.network import CrfNetwork

            return CrfNetwork(settings, tables.sizes(), Labels(generator.dictionary.tags))

        runner = open_runner(hardware, folder, graph_files(settings), weights, network)
        calibration = folder.tuning("crf", Calibration)
        return cls(runner, settings, calibration, tables, weights, generator)

    def calibrate(self, calibration: Calibration) -> None:
        self._tagger = self._tagger_at(calibration.temperature)
        self._ceiling = calibration.ceiling

    def analyze(
        self,
        sentences: Sequence[Sequence[str]],
        ranked: bool = False,
        doubt: float = 0.0,
        rival_ratio: float = 1.0,
    ) -> list[Choice]:
        """`ranked` or not, a word whose confidence is under `doubt` gets those of its rivals
        that are `rival_ratio` times as likely, and have `MIN_PROBABILITY`."""
        forms = list(chain.from_iterable(sentences))
        if not forms:
            return []
        types, type_ids = self._cache.look_up(forms)
        floor = _MIN_ALTERNATIVE if ranked else MIN_PROBABILITY
        found = zip(*self._tag(sentences, types, type_ids, floor), strict=True)
        places, tag_ids, probabilities = map(np.concatenate, found)
        # A row for each likely tag of each word, the likeliest first.
        order = np.lexsort((tag_ids, -probabilities, places))
        places, tag_ids = places[order], tag_ids[order]
        probabilities = probabilities[order] * self._ceiling
        lemmas_of = partial(self._cache.lemmas, types, forms, type_ids)

        # Loops over all words are left to `map` and `zip`, which are several times as fast.
        best = places.searchsorted(np.arange(len(forms)))
        lemmas, shares, known, _ = zip(*lemmas_of(places[best], tag_ids[best]), strict=True)
        confidences = probabilities[best] * np.fromiter(shares, float, len(shares))
        tags = map(self._tags.__getitem__, tag_ids[best].tolist())
        analyses = map(tuple.__new__, repeat(Analysis), zip(lemmas, tags, strict=True))
        rankings: list[Any] = list(zip(zip(analyses, confidences.tolist(), strict=True)))

        is_rival = (confidences < max(doubt, _UNBEATABLE))[places]
        is_rival &= probabilities >= rival_ratio * confidences[places]
        rows = slice(None) if ranked else is_rival.nonzero()[0]
        places, tag_ids = places[rows], tag_ids[rows]
        rivals: defaultdict[int, list[tuple[Analysis, float]]] = defaultdict(list)
        for place, tag_id, probability, (lemma, share, _, others) in zip(
            places.tolist(),
            tag_ids.tolist(),
            probabilities[rows].tolist(),
            lemmas_of(places, tag_ids) if len(places) else (),
            strict=True,
        ):
            for its_lemma, its_share in ((lemma, share), *others):
                analysis = Analysis(its_lemma, self._tags[tag_id])
                rivals[place].append((analysis, probability * its_share))
        for place, ranking in rivals.items():
            rankings[place] = sorted(ranking, key=_SECOND, reverse=True)
        return list(map(tuple.__new__, repeat(Choice), zip(rankings, known, strict=True)))

    def _tag(
        self, sentences: Sequence[Sequence[str]], types: Types, type_ids: Ints, floor: float
    ) -> Iterator[Tagged]:
        """Here a place is a word's number in `sentences`."""
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        starts = lengths.cumsum() - lengths
        sizes = list(map(self._context.size, sentences))
        for group in _groups(sizes, 6 * self._runner.batch_size):
            its_lengths = lengths[group]
            times = np.arange(its_lengths.max())[:, None]
            inside = times < its_lengths
            numbers = (starts[group] + times) * inside
            ids = type_ids[numbers]
            context = self._context.inputs([sentences[at] for at in group])
            states, scores = self._runner.run("read", types.vectors(ids), its_lengths, *context)
            biased = (types.is_biased[ids] & inside).ravel().nonzero()[0].tolist()
            biases = {place: types.biases[ids.item(place)] for place in biased}
            read = Read(states, self._runner.to_numpy(scores), inside, biases)
            for places, tags, probabilities in self._tagger.tag(read, floor):
                yield Tagged(numbers.take(places), tags, probabilities)


def _groups(sizes: list[int], n_words: int) -> Iterator[list[int]]:
    """Sentences of like size, longest first, in groups of up to `n_words` with the padding."""
    group: list[int] = []
    for at in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        if group:
            padded = len(group) * (longest := sizes[group[0]])
            is_short = sizes[at] < _MIN_FILL * longest and 4 * padded > n_words
            if padded + longest > n_words or is_short:
                yield group
                group = []
        if sizes[at]:
            group.append(at)
    if group:
        yield group
