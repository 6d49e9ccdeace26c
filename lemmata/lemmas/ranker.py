"""Weighs the evidence for each of a form's lemmas: a log-linear model, fitted by `train`."""

from collections.abc import Iterable, Mapping
from operator import itemgetter

from lemmata.runtime.softmax import softmax

Evidence = dict[str, float]  # the values of one lemma's features
Lemmas = tuple[tuple[str, float], ...]  # likeliest first, each with its probability

_MIN_SHARE = 0.004

# `steps` says what each feature means. A corpus that is too small to fit them, and a model of
# format 1, get these: the means of the weights that were fitted for the bundled models.
DEFAULT_WEIGHTS: Evidence = {
    "advised": 8.0,
    "edit in category": 0.6,
    "edit in tag": 0.3,
    "edit share": 0.7,
    "head": 1.5,
    "head after word": -0.1,
    "head length": 0.1,
    "head with tag": 0.4,
    "kept": 1.0,
    "kept attested": 0.1,
    "kept name": 1.5,
    "lemma begins alike": -1.7,
    "lemma in corpus": 0.5,
    "lemma is form": -0.8,
    "lemma listed": 0.6,
    "lemma's forms": 0.4,
    "lemma's frequency": 0.2,
    "listed": 1.1,
    "listed and right": 1.7,
    "listed as name": -0.2,
    "listed in category": -0.1,
    "listed in this case": 1.9,
    "listed with other tags": 3.1,
    "listed with tag": 0.8,
    "new word": -1.3,
    "seen": 1.8,
    "seen in another category": 1.7,
    "seen often": 1.2,
    "seen share": -0.1,
    "seen with tag": 1.3,
}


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
