"""From the network's states to each word's likely tags, under one of the four restrictions."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmata.crf.bias import Bias
from lemmata.crf.chain import Chain, Floats, Ints
from lemmata.crf.labels import Labels
from lemmata.crf.settings import CrfSettings
from lemmata.runtime.runner import Runner, Tensor, peaks

TINY = 1e-30


class Encoded(NamedTuple):
    """A padded batch, as encoded. A word's place is `time * sentences + sentence`."""

    states: Tensor  # [places, state]
    category_scores: Floats  # [time, sentences, categories]
    mask: NDArray[np.bool_]  # [time, sentences]
    biases: dict[int, Bias]  # for some places

    def biased(self, shares: Floats, places: Ints) -> Floats:
        """Apply the biases to the tags' probabilities [places, tags], in place."""
        for row, place in enumerate(places.tolist()) if self.biases else ():
            if bias := self.biases.get(place):
                named = (shares[row, bias.tags] + TINY) * math.exp(bias.odds)
                shares[row] *= math.exp(bias.others)
                shares[row, bias.tags] = named
                shares[row] /= shares[row].sum() or 1
        return shares


class Tagged(NamedTuple):
    """Likely tags, in columns of one length. Each word has at least one row."""

    places: Ints
    tags: Ints
    probabilities: Floats


class Tagger:
    """Decodes whole tags: P(tag) = P(category | sentence) * P(tag | category, state)."""

    def __init__(
        self,
        runner: Runner,
        settings: CrfSettings,
        labels: Labels,
        transitions: Sequence[Floats],
        temperature: float,
    ) -> None:
        self._runner = runner
        self._settings = settings
        self._labels = labels
        self._sharpness = 1 / temperature
        sides = (round(len(flat) ** 0.5) for flat in transitions)
        self._category_chain, *self._feature_chains = (
            Chain(flat.reshape(side, side) * self._sharpness)
            for flat, side in zip(transitions, sides, strict=True)
        )

    def tag(self, encoded: Encoded, floor: float) -> Iterator[Tagged]:
        """Yield the tags that reach the probability `floor`, and each category's likeliest."""
        scores = encoded.category_scores * self._sharpness
        by_place = scores.reshape(-1, scores.shape[2])
        for place, bias in encoded.biases.items():
            by_place[place] += bias.by_category
        marginals = self._category_chain.marginals(scores, encoded.mask).reshape(by_place.shape)
        return self._decode(encoded._replace(category_scores=scores), marginals, floor)

    def _decode(self, encoded: Encoded, marginals: Floats, floor: float) -> Iterator[Tagged]:
        mask = encoded.mask.ravel()
        shares: Floats
        if self._settings.restriction == "none":
            places = np.flatnonzero(mask)
            categories, shares = np.full(len(places), marginals.shape[1]), np.ones(len(places))
        else:
            # The less sure its category, the less likely a word's best tag may be.
            least = floor * marginals.max(axis=1, keepdims=True) ** 2
            places, categories = ((marginals >= least) & mask[:, None]).nonzero()
            shares = marginals[places, categories]
        runner, size = self._runner, self._runner.batch_size
        # Only the few rows with a bias come back from the runner whole.
        groups: list[tuple[Any, bool]] = [(slice(None), False)]
        if encoded.biases:
            has_bias = np.zeros(len(mask), dtype=bool)
            has_bias[list(encoded.biases)] = True
            groups = [(has_bias[places] == is_biased, is_biased) for is_biased in (False, True)]
        for chosen, is_biased in groups:
            columns = places[chosen], categories[chosen], shares[chosen]
            for start in range(0, len(columns[0]), size):
                words, category, share = (column[start : start + size] for column in columns)
                states = runner.rows(encoded.states, words, self._sharpness)  # and so the scores
                (given,) = runner.run("restrict", states, category)
                if is_biased:
                    given = encoded.biased(runner.to_numpy(given), words)
                rows, tags, values = (peaks if is_biased else runner.peaks)(given, floor / share)
                yield Tagged(words[rows], tags, values * share[rows])
