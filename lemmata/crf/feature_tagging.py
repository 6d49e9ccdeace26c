"""The restricted-CRF paper's decoder, with a CRF for each feature (`labels = "features"`)."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lemmata.crf.bias import TINY
from lemmata.crf.chain import FORBIDDEN, Floats, Ints
from lemmata.crf.labels import Label
from lemmata.crf.tagging import Encoded, Tagged, Tagger, peaks
from lemmata.runtime.softmax import softmax_rows

_DISAGREEMENT = 1e3  # more than any difference in log-probability


class FeatureTagger(Tagger):
    """Decodes each feature by itself. Their values need not make a tag that the corpus has, so a
    word gets the tag that agrees with most of them."""

    def _decode(self, encoded: Encoded, marginals: Floats, floor: float) -> Tagged:
        parts = zip(*self._decoded(encoded, marginals, floor), strict=True)
        return Tagged._make(map(np.concatenate, parts))

    def _decoded(self, encoded: Encoded, marginals: Floats, floor: float) -> Iterator[Tagged]:
        labels, n_tags = self._labels, len(self._labels.tags)
        categories = self._category_chain.viterbi(encoded.category_scores, encoded.mask).ravel()
        decoded = [(labels.category, categories, marginals), *self._features(encoded, categories)]
        words = np.flatnonzero(encoded.mask)
        size = self._runner.batch_size  # read once, since another thread may halve it
        for start in range(0, len(words), size):
            places = words[start : start + size]
            logs: Any = sum(np.log(p[places] + TINY)[:, label.values] for label, _, p in decoded)
            misses: Any = sum(values[places, None] != label.values for label, values, _ in decoded)
            if self._settings.restriction != "none":
                misses += len(decoded) * (categories[places, None] != labels.category.values)
            shares = softmax_rows(logs) + TINY
            for row, place in enumerate(places.tolist()):
                if bias := encoded.biases.get(place):
                    bias.apply(shares[row], labels.whole_tag.values)
                    misses[row] += 2 * len(decoded) * (bias.dense(n_tags) <= FORBIDDEN)
            # The decoded tag changes places with the likeliest, so that it is ranked first.
            rows, best = np.arange(len(places)), shares.argmax(axis=1)
            chosen = (np.log(shares + TINY) - _DISAGREEMENT * misses).argmax(axis=1)
            shares[rows, chosen], shares[rows, best] = shares[rows, best], shares[rows, chosen]
            widths, floors = np.full(len(places), n_tags), np.full(len(places), floor)
            rows, found = peaks(shares.ravel(), rows * n_tags, widths, floors)
            yield Tagged(places[rows], found % n_tags, shares.take(found))

    def _features(self, encoded: Encoded, categories: Ints) -> Iterator[tuple[Label, Ints, Floats]]:
        """Yield each feature with its decoded values [places] and marginals [places, values]."""
        labels = self._labels
        (scores,) = self._runner.fetch("score", encoded.states)
        ends = np.cumsum([label.n_values for label in labels.features])
        by_label = np.split(scores * self._sharpness, ends[:-1], axis=1)
        for label, chain, own in zip(labels.features, self._feature_chains, by_label, strict=True):
            permitted = label.permitted[categories]
            if self._settings.trains_masked:
                own = own + FORBIDDEN * ~permitted
                for place, bias in encoded.biases.items():
                    allowed = bias.dense(len(labels.tags))
                    allowed += FORBIDDEN * (labels.category.values != categories[place])
                    best = np.full(label.n_values, FORBIDDEN)
                    np.maximum.at(best, label.values, allowed)
                    own[place] += best
            own = own.reshape(*encoded.mask.shape, -1)
            shares = chain.marginals(own, encoded.mask).reshape(permitted.shape)
            if self._settings.restriction == "simple":
                yield label, ((shares + TINY) * permitted).argmax(axis=1), shares
            else:
                yield label, chain.viterbi(own, encoded.mask).ravel(), shares
