"""Analyzes whole sentences: word vectors, one pass of the network, tags, then lemmas."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, Self

import numpy as np

from lemmata.crf.cache import TypeCache
from lemmata.crf.chain import Ints
from lemmata.crf.features import Tables
from lemmata.crf.labels import Labels
from lemmata.crf.lemmas import Lemmas, Lemmatizer, WordType, vectors_of
from lemmata.crf.settings import Calibration, CrfSettings
from lemmata.crf.tagging import Read, Tagged, Tagger
from lemmata.document import Analysis
from lemmata.engine import Search
from lemmata.lexicon.candidates import CandidateGenerator
from lemmata.lexicon.choosing import Choice, Ranking
from lemmata.runtime.folder import ModelFolder
from lemmata.runtime.runner import Hardware, Runner, open_runner
from lemmata.runtime.weights import WEIGHTS_NAME, load_vectors

TABLES_NAME = "tables.npz"
MIN_PROBABILITY = 0.01  # of the tags that are worked out for every word
_MIN_ALTERNATIVE = 1e-4
_UNBEATABLE = 0.5
_FIRST, _SECOND = itemgetter(0), itemgetter(1)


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
        tags = generator.dictionary.tags
        transitions = load_vectors(weights, "transitions.")
        self._tagger_at = partial(Tagger, runner, settings, Labels(tags), transitions)
        self.calibrate(calibration)
        self._lemmatizer = Lemmatizer(runner, tables, generator)
        by_rules = settings.restriction == "rules"
        self._cache = TypeCache(runner, tables, self._lemmatizer, generator, by_rules)
        self._runner = runner
        self._context = context or Context()
        self._n_tags = len(tags)

    @classmethod
    def load(
        cls, folder: ModelFolder, generator: CandidateGenerator, hardware: Hardware, search: Search
    ) -> Self:
        search.refuse_free()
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
        numbers = {form: number for number, form in enumerate(dict.fromkeys(forms))}
        types = self._cache.types(list(numbers))
        type_ids = np.fromiter(map(numbers.__getitem__, forms), np.int64, len(forms))
        floor = _MIN_ALTERNATIVE if ranked else MIN_PROBABILITY
        found = zip(*self._tag(sentences, types, type_ids, floor), strict=True)
        places, tag_ids, probabilities = map(np.concatenate, found)
        order = np.lexsort((tag_ids, -probabilities, places))
        places = places[order]
        starts = places.searchsorted(np.arange(len(forms) + 1))
        # A row for each likely tag of each word, with the form and the tag as one number.
        readings = type_ids[places] * self._n_tags + tag_ids[order]
        probabilities = probabilities[order] * self._ceiling

        # Loops over all words are left to `map` and `zip`, which are several times as fast.
        best = list(map(_FIRST, self._lemmas(types, readings[starts[:-1]].tolist())))
        confidences = probabilities[starts[:-1]] * np.fromiter(map(_SECOND, best), float, len(best))
        rankings: list[Ranking] = list(
            zip(zip(map(_FIRST, best), confidences.tolist(), strict=True))
        )

        is_rival = (confidences < max(doubt, _UNBEATABLE))[places]
        is_rival &= probabilities >= rival_ratio * confidences[places]
        rows = slice(None) if ranked else np.flatnonzero(is_rival)
        rivals: defaultdict[int, list[tuple[Analysis, float]]] = defaultdict(list)
        for place, probability, lemmas in zip(
            places[rows].tolist(),
            probabilities[rows].tolist(),
            self._lemmas(types, readings[rows].tolist()),
            strict=True,
        ):
            rivals[place] += [(analysis, probability * share) for analysis, share in lemmas]
        for place, ranking in rivals.items():
            rankings[place] = sorted(ranking, key=_SECOND, reverse=True)
        known = np.array([bool(word.attested) for word in types])[type_ids].tolist()
        return list(map(tuple.__new__, repeat(Choice), zip(rankings, known, strict=True)))

    def _lemmas(self, types: list[WordType], readings: list[int]) -> Iterator[Lemmas]:
        found: dict[int, Any] = dict.fromkeys(readings)
        missing = {}
        for reading in found:
            number, tag = divmod(reading, self._n_tags)
            if (lemmas := types[number].lemmas.get(tag)) is None:
                missing[reading] = types[number], tag
            found[reading] = lemmas
        self._lemmatizer.fill(list(missing.values()))
        found.update((reading, word.lemmas[tag]) for reading, (word, tag) in missing.items())
        return map(found.__getitem__, readings)

    def _tag(
        self,
        sentences: Sequence[Sequence[str]],
        types: list[WordType],
        type_ids: Ints,
        floor: float,
    ) -> Iterator[Tagged]:
        """Here a place is a word's number in `sentences`."""
        vectors = vectors_of(types)
        has_bias = np.array([word.bias is not None for word in types])
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        starts = lengths.cumsum() - lengths
        sizes = np.fromiter(map(self._context.size, sentences), np.int64, len(sentences))
        for group in _groups(sizes, 6 * self._runner.batch_size):
            times = np.arange(lengths[group].max())[:, None]
            inside = times < lengths[group]
            numbers = (starts[group] + times) * inside
            ids = type_ids[numbers]
            context = self._context.inputs([sentences[at] for at in group])
            states, scores = self._runner.fetch("read", vectors[ids], lengths[group], *context)
            biased = np.flatnonzero(has_bias[ids] & inside)
            biases = {
                place: bias.dense(self._n_tags)
                for place, its in zip(biased.tolist(), ids.flat[biased].tolist(), strict=True)
                if (bias := types[its].bias)
            }
            for tagged in self._tagger.tag(Read(states, scores, inside, biases), floor):
                yield tagged._replace(places=numbers.ravel()[tagged.places])


def _groups(lengths: Ints, n_words: int) -> Iterator[Ints]:
    """Sentences of like length, longest first, in groups of about `n_words` with the padding."""
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    while len(order):
        size = max(1, n_words // lengths[order[0]])
        yield order[:size]
        order = order[size:]
