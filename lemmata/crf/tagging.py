"""From the network's states to each word's likely tags, under one of the four restrictions."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmata.crf.chain import FORBIDDEN, Chain, Floats, Ints
from lemmata.crf.labels import Labels
from lemmata.crf.settings import CrfSettings
from lemmata.runtime.runner import Runner

_TINY = 1e-30
_DISAGREEMENT = 1e3  # more than any difference in log-probability


class Read(NamedTuple):
    """A padded batch of sentences. A word's place is `time * n_sentences + sentence`."""

    states: Floats  # [places, state]
    category_scores: Floats  # [time, sentences, categories]
    inside: NDArray[np.bool_]  # [time, sentences]
    biases: dict[int, Floats]  # for some places, what an analyser adds to each tag's score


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
            by_place[place] += np.where(self._labels.whole_tag.permitted, bias, -np.inf).max(axis=1)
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
            least = np.minimum(floor, marginals.max(axis=1, keepdims=True))
            likely = np.flatnonzero((marginals >= least) & inside[:, None])
            places, categories = np.divmod(likely, marginals.shape[1])
            shares = marginals[places, categories]
        for start in range(0, len(places), self._runner.batch_size):
            part = slice(start, start + self._runner.batch_size)
            states = read.states[places[part]] * self._sharpness  # which scales the scores
            (given,) = self._runner.fetch("restrict", states, categories[part])
            yield _likely(_biased(given, places[part], read), places[part], shares[part], floor)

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
                    allowed = bias + FORBIDDEN * (labels.category.values != categories[place])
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
                if place in read.biases:
                    misses[row] += 2 * len(decoded) * (read.biases[place] <= FORBIDDEN)
            # The decoded tag changes places with the likeliest, so that it is ranked first.
            rows, likeliest = np.arange(len(places)), given.argmax(axis=1)
            chosen = (np.log(given + _TINY) - _DISAGREEMENT * misses).argmax(axis=1)
            given[rows, chosen], given[rows, likeliest] = (
                given[rows, likeliest],
                given[rows, chosen],
            )
            yield _likely(given, places, np.ones(len(places)), floor)


def _normalized(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def _biased(given: Floats, places: Ints, read: Read) -> Floats:
    for row, place in enumerate(places.tolist()) if read.biases else ():
        if place in read.biases:
            weights = (given[row] + _TINY) * np.exp(read.biases[place], dtype=np.float64)
            given[row] = weights / weights.sum()
    return given


def _likely(given: Floats, places: Ints, shares: Floats, floor: float) -> Tagged:
    least = np.minimum((floor / shares).astype(given.dtype), given.max(axis=1))
    rows, tags = np.divmod(np.flatnonzero(given >= least[:, None]), given.shape[1])
    return Tagged(places[rows], tags, given[rows, tags] * shares[rows])
