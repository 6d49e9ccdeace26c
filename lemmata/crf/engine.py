"""Analyzes whole sentences: word vectors, one pass of the network, tags, then lemmas."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any, Self, cast

import numpy as np

from lemmata.choices import Choices
from lemmata.crf.bias import FormBiases
from lemmata.crf.cache import FormTable, FormVectors
from lemmata.crf.chain import Ints
from lemmata.crf.feature_tagging import FeatureTagger
from lemmata.crf.features import Tables
from lemmata.crf.labels import Labels
from lemmata.crf.migration import WholeTagRunner
from lemmata.crf.settings import Calibration, CrfSettings
from lemmata.crf.tagging import Encoded, Tagged, Tagger
from lemmata.document import VERBS
from lemmata.lemmas.lemmatizer import Lemmatizer
from lemmata.protocols import Resources
from lemmata.runtime.batching import length_batches, length_mask
from lemmata.runtime.opening import open_runner
from lemmata.runtime.runner import Runner
from lemmata.runtime.weights import WEIGHTS_NAME, load_vectors

TABLES_NAME = "tables.npz"
MIN_PROBABILITY = 0.05  # of the tags that are worked out for every word
_MIN_ALTERNATIVE = 1e-4
_MIN_FILL = 0.7  # of its place in a padded batch, for a sentence
_MAX_QUERY_WORDS = 3  # the network has seen few such sentences, so the words' own odds count too
_FIRST = itemgetter(0)


class Context:
    """Makes what a network reads beside the words' vectors. For `crf`, that is nothing."""

    def inputs(self, sentences: Sequence[Sequence[str]]) -> Sequence[Ints]:
        """Return the further inputs for a batch."""
        return ()

    def size(self, forms: Sequence[str]) -> int:
        """Return a sentence's size. Sentences of like size are batched together."""
        return len(forms)


def graph_files(settings: CrfSettings) -> dict[str, str]:
    """Return the file of each of the network's parts."""
    parts = ("embed", "read", "restrict" if settings.labels == "tags" else "score")
    return {part: f"crf/{part}.onnx" for part in parts}


class CrfEngine:
    """Tags a sentence with a bi-LSTM and a restricted CRF, and asks the lemmatizer for lemmas."""

    def __init__(
        self,
        runner: Runner,
        settings: CrfSettings,
        calibration: Calibration,
        tables: Tables,
        weights: bytes,
        lemmatizer: Lemmatizer,
        context: Context | None = None,
    ) -> None:
        self.lemmatizer, self._tags = lemmatizer, lemmatizer.corpus.tags
        self._is_verb = np.array([tag.upos in VERBS for tag in self._tags])
        labels = Labels(self._tags)
        transitions = load_vectors(weights, "transitions.")
        tagger = Tagger if settings.labels == "tags" else FeatureTagger
        self._tagger_at = partial(tagger, runner, settings, labels, transitions)
        self.calibrate(calibration)
        self._biases = biases = FormBiases(
            lemmatizer, labels, by_rules=settings.restriction == "rules"
        )
        self._forms = FormVectors(runner, tables, lemmatizer.corpus, biases, settings.width)
        self._runner = runner
        self._context = context or Context()

    @classmethod
    def load(cls, resources: Resources) -> Self:
        """Open the engine of a model folder."""
        folder, lemmatizer, hardware, _, _ = resources
        settings = folder.settings("crf", CrfSettings)
        tables = Tables.from_bytes(folder.read(f"crf/{TABLES_NAME}"))
        weights = folder.read(f"crf/{WEIGHTS_NAME}")

        def network() -> Any:
            from lemmata.crf.network import CrfNetwork

            return CrfNetwork(settings, tables.sizes(), Labels(lemmatizer.corpus.tags))

        runner = open_runner(hardware, folder, graph_files(settings), weights, network)
        if folder.card.format == 1 and not hardware.uses_cuda:
            runner = cast(Runner, WholeTagRunner(runner, Labels(lemmatizer.corpus.tags), settings))
        calibration = folder.tuning("crf", Calibration)
        return cls(runner, settings, calibration, tables, weights, lemmatizer)

    def calibrate(self, calibration: Calibration) -> None:
        """Set how the network's scores become confidences."""
        self._tagger = self._tagger_at(calibration.temperature)
        self._calibration = calibration

    def analyze(
        self,
        sentences: Sequence[Sequence[str]],
        ranked: bool = False,
        threshold: float = 0.0,
        rival_ratio: float = 1.0,
    ) -> Choices:
        """Return a choice for each word, in order.

        `ranked` or not, a homograph gets all of its tags that have `MIN_PROBABILITY`. A word whose
        confidence is under `threshold` gets those of them that are `rival_ratio` times as likely,
        and any other those that could win.
        """
        forms = list(chain.from_iterable(sentences))
        if not forms:
            return Choices()
        table, rows = self._forms.look_up(forms)
        floor = _MIN_ALTERNATIVE if ranked else MIN_PROBABILITY
        tagged = zip(*self._tag(sentences, table, rows, floor), strict=True)
        places, tag_ids, probabilities = map(np.concatenate, tagged)
        # A row for each likely tag of each word, the likeliest first.
        order = np.lexsort((-probabilities, places))
        places, tag_ids = places[order], tag_ids[order]
        probabilities = probabilities[order] * self._calibration.ceiling

        # Loops over all words are left to `map` and `zip`, which are several times as fast.
        best = places.searchsorted(np.arange(len(forms)))
        best_tags = tag_ids[best].tolist()
        found = map(self.lemmatizer.lemmas.__getitem__, zip(forms, best_tags, strict=True))
        lemmas, shares = zip(*map(_FIRST, found), strict=True)
        confidences = probabilities[best] * (best_shares := np.fromiter(shares, float, len(shares)))
        tags = list(map(self._tags.__getitem__, best_tags))
        known = table.is_known[rows].tolist()
        choices = Choices(list(lemmas), tags, confidences.tolist(), known, [None] * len(forms))

        if not ranked:
            is_unsure = confidences < threshold
            least = np.where(is_unsure, rival_ratio, 1.0) * confidences
            for at in np.flatnonzero((best_shares < 1) & self._is_verb[best_tags]).tolist():
                least[at] *= not self.lemmatizer.is_homograph[forms[at]]
            is_listed = probabilities >= least[places]
            # Most words have no rival, and need no ranking.
            has_rival_lemma = (least == 0) | (is_unsure & (best_shares < 1))
            is_listed &= ((np.bincount(places, is_listed) > 1) | has_rival_lemma)[places]
            places, tag_ids = places[is_listed], tag_ids[is_listed]
            probabilities = probabilities[is_listed]
        likely_tags: dict[int, list[tuple[int, float]]] = {}
        likely = zip(tag_ids.tolist(), probabilities.tolist(), strict=True)
        for place, tag in zip(places.tolist(), likely, strict=True):
            likely_tags.setdefault(place, []).append(tag)
        for place, own in likely_tags.items():
            choices.rank(place, self.lemmatizer.analyses(forms[place], own))
        return choices

    def _tag(
        self, sentences: Sequence[Sequence[str]], table: FormTable, rows: Ints, floor: float
    ) -> Iterator[Tagged]:
        """Yield the words' likely tags. Here a place is a word's number in `sentences`."""
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        starts = lengths.cumsum() - lengths
        sizes = list(map(self._context.size, sentences))
        max_words = 6 * self._runner.batch_size  # with the padding

        def is_full(batch: list[int], index: int) -> bool:
            padded = len(batch) * (longest := sizes[batch[0]])
            is_short = sizes[index] < _MIN_FILL * longest and 4 * padded > max_words
            return padded + longest > max_words or is_short

        for batch in length_batches(sizes, is_full, longest_first=True):
            if not (batch := [index for index in batch if sizes[index]]):
                continue
            mask = length_mask(lengths[batch])
            numbers = (starts[batch] + np.arange(len(mask))[:, None]) * mask
            ids = rows[numbers]
            context = self._context.inputs([sentences[index] for index in batch])
            states, scores = self._runner.run("read", table.vectors(ids), lengths[batch], *context)
            listed = self._calibration.dictionary_weight * table.category_odds.take(ids, axis=0)
            for column in np.flatnonzero(lengths[batch] <= _MAX_QUERY_WORDS).tolist():
                forms = sentences[batch[column]]
                odds = np.array([self._biases.alone[form, len(forms) == 1] for form in forms])
                listed[: len(forms), column] = odds * self._calibration.query_weight / len(forms)
            biased = (table.is_biased[ids] & mask).ravel().nonzero()[0].tolist()
            biases = {place: table.biases[ids.item(place)] for place in biased}
            encoded = Encoded(states, self._runner.to_numpy(scores) + listed, mask, biases)
            places, tags, probabilities = self._tagger.tag(encoded, floor)
            yield Tagged(numbers.take(places), tags, probabilities)
