"""Weighs the evidence for each of a form's lemmas: a log-linear model, fitted by `train`."""

from collections.abc import Iterable, Mapping
from operator import itemgetter

from lemmata.runtime.softmax import softmax

Evidence = dict[str, float]  # the values of one lemma's features
Lemmas = tuple[tuple[str, float], ...]  # likeliest first, each with its probability

_MIN_SHARE = 0.004

# `steps` says what each feature means. Fitting begins at these, and a model of format 1 has them.
# They are rounded from fits to the bundled models' corpora, with and without their dictionaries.
DEFAULT_WEIGHTS: Evidence = {
    "advised": 12.0,
    "seen": 3.0, "seen with tag": 1.0, "seen often": 1.0, "seen share": 0.3,
    "seen in another category": 1.2,
    "listed": 0.6, "listed with other tags": 2.0, "listed with tag": 1.0, "listed and right": 2.2,
    "listed in category": -0.7, "listed in this case": 1.5, "listed as name": -1.4,
    "listed lemma's frequency": 1.5, "listed lemma is form": -0.3,
    "uninflected": 2.5, "suffix after hyphen": 2.8,
    "head after word": 0.4, "head length": 0.5, "head with tag": 0.3,
    "edit odds": 1.3, "edit share": 1.2, "new word": -1.2,
    "kept attested": -0.6, "kept name": -0.2, "kept unknown": -0.9,
    "lemma's forms": 0.8, "lemma listed": 0.8, "guessed lemma is form": -0.4,
}  # fmt: skip


def rank(proposals: Mapping[str, Evidence], weights: Mapping[str, float]) -> Lemmas:
    """Return the lemmas that are not hopeless, with their probabilities."""
    if len(proposals) == 1:
        return ((next(iter(proposals)), 1.0),)
    scores = [
        sum([weights.get(name, 0.0) * value for name, value in evidence.items()])
        for evidence in proposals.values()
    ]
    return ranked(zip(proposals, softmax(scores), strict=True))


def ranked(shares: Iterable[tuple[str, float]]) -> Lemmas:
    """Sort lemmas by their probability, and leave out the hopeless ones."""
    best, *others = sorted(shares, key=itemgetter(1), reverse=True)
    return (best, *[pair for pair in others if pair[1] >= _MIN_SHARE])
