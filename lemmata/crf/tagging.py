"""From the network's states to each word's likely tags, under one of the four restrictions."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmata.crf.bias import Bias
from lemmata.crf.chain import FORBIDDEN, Chain, Floats, Ints
from lemmata.crf.labels import Labels
from lemmata.crf.settings import CrfSettings
from lemmata.runtime.runner import Runner, Tensor, peaks

_TINY = 1e-30
_DISAGREEMENT = 1e3  # more than any difference in log-probability


class Read(NamedTuple):
    """A padded batch of sentences. A word's place is `time * n_sentences + sentence`."""

    states: Tensor  # [places, state]
    category_scores: Floats  # [time, sentences, categories]
    inside: NDArray[np.bool_]  # [time, sentences]
    biases: dict[int, Bias]  # for some places


class Tagged(NamedTuple):
    """Columns of one length. Each word has at least one row."""

    places: Ints
    tags: Ints
    probabilities: Floats


class Tagger:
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

    def tag(self, read: Read, floor: float) -> Iterator[Tagged]:
        """Leaves out tags under the probability `floor`, but for a category's likeliest."""
        scores = read.category_scores * self._sharpness
        by_place = scores.reshape(-1, scores.shape[2])
        for place, bias in read.biases.items():
            by_place[place] += bias.by_category
        marginals = self._category_chain.marginals(scores, read.inside).reshape(by_place.shape)
        if self._settings.labels == "tags":
            return self._by_whole_tags(read, marginals, floor)
        return self._by_features(read, scores, marginals, floor)

    def _by_whole_tags(self, read: Read, marginals: Floats, floor: float) -> Iterator[Tagged]:
        """P(tag) = P(category | sentence) * P(tag | category, state)"""
        inside = read.inside.ravel()
        shares: Floats
        if self._settings.restriction == "none":
            places = np.flatnonzero(inside)
            categories, shares = np.full(len(places), marginals.shape[1]), np.ones(len(places))
        else:
            # The less sure its category, the less likely a word's best tag may be.
            least = floor * marginals.max(axis=1, keepdims=True) ** 2
            places, categories = ((marginals >= least) & inside[:, None]).nonzero()
            shares = marginals[places, categories]
        runner, size = self._runner, self._runner.batch_size
        # Only the few rows with a bias come back from the runner whole.
        groups: list[tuple[Any, bool]] = [(slice(None), False)]
        if read.biases:
            is_biased = np.zeros(len(inside), dtype=bool)
            is_biased[list(read.biases)] = True
            groups = [(is_biased[places] == biased, biased) for biased in (False, True)]
        for chosen, biased in groups:
            columns = places[chosen], categories[chosen], shares[chosen]
            for start in range(0, len(columns[0]), size):
                its_places, its_categories, its_shares = (x[start : start + size] for x in columns)
                states = runner.rows(read.states, its_places, self._sharpness)  # and so the scores
                (given,) = runner.run("restrict", states, its_categories)
                if biased:
                    given = _biased(runner.to_numpy(given), its_places, read)
                rows, tags, values = (peaks if biased else runner.peaks)(given, floor / its_shares)
                yield Tagged(its_places[rows], tags, values * its_shares[rows])

    def _by_features(
        self, read: Read, category_scores: Floats, marginals: Floats, floor: float
    ) -> Iterator[Tagged]:
        """A CRF for each feature. Their values need not make a tag that the corpus has, so the
        word gets the tag that agrees with most of them."""
        labels, restriction = self._labels, self._settings.restriction
        categories = self._category_chain.viterbi(category_scores, read.inside).ravel()
        decoded = [(labels.category, categories, marginals)]
        (scores,) = self._runner.fetch("score", read.states)
        ends = np.cumsum([label.n_values for label in labels.features])
        by_label = np.split(scores * self._sharpness, ends[:-1], axis=1)
        for label, chain, its in zip(labels.features, self._feature_chains, by_label, strict=True):
            permitted = label.permitted[categories]
            if self._settings.trains_masked:
                its = its + FORBIDDEN * ~permitted
                for place, bias in read.biases.items():
                    allowed = bias.dense(len(labels.tags))
                    allowed += FORBIDDEN * (labels.category.values != categories[place])
                    best = np.full(label.n_values, FORBIDDEN)
                    np.maximum.at(best, label.values, allowed)
                    its[place] += best
            its = its.reshape(*read.inside.shape, -1)
            shares = chain.marginals(its, read.inside).reshape(permitted.shape)
            if restriction == "simple":
                values = ((shares + _TINY) * permitted).argmax(axis=1)
            else:
                values = chain.viterbi(its, read.inside).ravel()
            decoded.append((label, values, shares))

        words = np.flatnonzero(read.inside)
        for start in range(0, len(words), self._runner.batch_size):
            places = words[start : start + self._runner.batch_size]
            logs = sum(np.log(p[places] + _TINY)[:, x.values] for x, _, p in decoded)
            misses: Any = sum(values[places, None] != x.values for x, values, _ in decoded)
            if restriction != "none":
                misses += len(decoded) * (categories[places, None] != labels.category.values)
            given = _normalized(np.exp(logs - np.max(logs, axis=1, keepdims=True)))
            given = _biased(given + _TINY, places, read)
            for row, place in enumerate(places.tolist()):
                if its_bias := read.biases.get(place):
                    misses[row] += (
                        2 * len(decoded) * (its_bias.dense(len(labels.tags)) <= FORBIDDEN)
                    )
            # The decoded tag changes places with the likeliest, so that it is ranked first.
            rows, likeliest = np.arange(len(places)), given.argmax(axis=1)
            chosen = (np.log(given + _TINY) - _DISAGREEMENT * misses).argmax(axis=1)
            given[rows, chosen], given[rows, likeliest] = (
                given[rows, likeliest],
                given[rows, chosen],
            )
            rows, tags, values = peaks(given, np.full(len(places), floor))
            yield Tagged(places[rows], tags, values)


def _normalized(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def _biased(given: Floats, places: Ints, read: Read) -> Floats:
    for row, place in enumerate(places.tolist()) if read.biases else ():
        if bias := read.biases.get(place):
            named = (given[row, bias.tags] + _TINY) * np.exp(bias.odds)
            given[row] *= math.exp(bias.others)
            given[row, bias.tags] = named
            given[row] /= given[row].sum() or 1
    return given
