"""From the network's states to each word's likely tags, under one of the four restrictions."""

from collections.abc import Sequence
from itertools import compress, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmata.crf.bias import Bias
from lemmata.crf.chain import Chain, Floats, Ints
from lemmata.crf.labels import Labels
from lemmata.crf.settings import CrfSettings
from lemmata.runtime.runner import Runner, Tensor


class Encoded(NamedTuple):
    """A padded batch, as encoded. A word's place is `time * sentences + sentence`."""

    states: Tensor  # [places, state]
    category_scores: Floats  # [time, sentences, categories]
    mask: NDArray[np.bool_]  # [time, sentences]
    biases: dict[int, Bias]  # for some places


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
        self._groups = labels.groups(settings.restriction != "none")
        self._widths = np.array(list(map(len, self._groups)))
        self._firsts = self._widths.cumsum() - self._widths  # of each group, in `_grouped_tags`
        self._grouped_tags = np.concatenate(self._groups)
        sides = (round(len(flat) ** 0.5) for flat in transitions)
        self._category_chain, *self._feature_chains = (
            Chain(flat.reshape(side, side) * self._sharpness)
            for flat, side in zip(transitions, sides, strict=True)
        )

    def tag(self, encoded: Encoded, floor: float) -> Tagged:
        """Return the tags that reach the probability `floor`, and each category's likeliest."""
        scores = encoded.category_scores * self._sharpness
        by_place = scores.reshape(-1, scores.shape[2])
        for place, bias in encoded.biases.items():
            by_place[place] += bias.by_category
        marginals = self._category_chain.marginals(scores, encoded.mask).reshape(by_place.shape)
        return self._decode(encoded._replace(category_scores=scores), marginals, floor)

    def _decode(self, encoded: Encoded, marginals: Floats, floor: float) -> Tagged:
        if self._settings.restriction == "none":
            marginals = np.ones((len(marginals), 1))
        # The less sure its category, the less likely a word's best tag may be.
        least = np.where(encoded.mask.ravel(), floor * marginals.max(axis=1) ** 2, np.inf)
        # A row for each likely group of each word, in the order of the groups.
        groups, places = (least <= marginals.T).nonzero()
        states = self._runner.rows(encoded.states, places, self._sharpness)  # and so the scores
        sizes = np.bincount(groups, minlength=len(self._groups))
        (given,) = self._runner.fetch("restrict", states, sizes)
        widths = self._widths[groups]
        starts = widths.cumsum() - widths
        if encoded.biases:
            for row in compress(count(), map(encoded.biases.__contains__, places.tolist())):
                own = given[starts[row] : starts[row] + widths[row]]
                encoded.biases[places.item(row)].apply(own, self._groups[groups[row]])
        shares = marginals[places, groups]
        rows, found = peaks(given, starts, widths, floor / shares)
        tags = self._grouped_tags[found + (self._firsts[groups] - starts)[rows]]
        return Tagged(places[rows], tags, given[found] * shares[rows])


def peaks(values: Floats, starts: Ints, widths: Ints, floors: Floats) -> tuple[Ints, Ints]:
    """Find the values that reach their row's floor, or are its largest, in rows of any widths.

    Return each one's row, and its place in `values`.
    """
    least = np.minimum(floors.astype(values.dtype), np.maximum.reduceat(values, starts))
    found = (values >= least.repeat(widths)).nonzero()[0]
    return starts.searchsorted(found, "right") - 1, found
