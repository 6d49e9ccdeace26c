"""Fits the ranker's weights on words that the lemmatizer has not been shown."""

from collections.abc import Mapping, Sequence

import numpy as np

from lemmata.lemmas.ranker import DEFAULT_WEIGHTS, Evidence
from lemmata.lemmas.train.optimizer import minimize

_PENALTY = 1.0  # on the squared distance from the default weights
_N_STEPS = 200

Example = tuple[Mapping[str, Evidence], str]  # the proposals, and the right lemma


def fit_ranker(examples: Sequence[Example]) -> Evidence:
    """Return the weights under which the right lemmas are likeliest."""
    examples = [(found, lemma) for found, lemma in examples if len(found) > 1 and lemma in found]
    if not examples:
        return DEFAULT_WEIGHTS
    rows = [evidence for found, _ in examples for evidence in found.values()]
    names = sorted(set(DEFAULT_WEIGHTS).union(*rows))
    values = np.array([[evidence.get(name, 0) for name in names] for evidence in rows], np.float32)
    is_right = np.array([other == lemma for found, lemma in examples for other in found])
    sizes = np.array([len(found) for found, _ in examples])
    starts = sizes.cumsum() - sizes
    defaults = np.array([DEFAULT_WEIGHTS.get(name, 0) for name in names], np.float32)

    def gradient(weights: np.ndarray) -> np.ndarray:
        scores = values @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
        shares = odds / np.add.reduceat(odds, starts).repeat(sizes)
        total: np.ndarray = (shares - is_right) @ values + _PENALTY * (weights - defaults)
        return total

    weights = minimize(gradient, defaults, _N_STEPS, 0.15).tolist()
    return {name: round(weight, 3) for name, weight in zip(names, weights, strict=True)}
