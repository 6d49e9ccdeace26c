"""From an engine's scores to ranked analyses with probabilities, for every engine."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from lemmata.document import Analysis
from lemmata.lexicon.candidates import Candidates
from lemmata.lexicon.table import Table

# The share of a form's analyses that are not among its candidates is about
# _MISSED / (1 + the form's count) on NerKor's dev set.
_MISSED = 0.04


class Choice(NamedTuple):
    ranking: list[tuple[Analysis, float]]  # best first; its probability is the confidence
    known: bool


def choose(candidates: Candidates, scores: Mapping[Analysis, float]) -> Choice:
    """`scores` are log-weights, of one or more analyses of the form."""
    best = max(scores.values())
    weights = {analysis: math.exp(score - best) for analysis, score in scores.items()}
    scale = (1 - _MISSED / (1 + candidates.n_seen)) / sum(weights.values())
    return Choice(_ranked(weights, scale), known=candidates.n_seen > 0)


def obey_lexicon(choice: Choice, form: str, lexicon: Table) -> Choice:
    """An entry sets the lemma of every analysis whose tag it matches."""
    entries = lexicon.entries(form)
    if not entries:
        return choice
    merged: dict[Analysis, float] = {}
    for (lemma, tag), probability in choice.ranking:
        ordered = Analysis(next((e.lemma for e in entries if e.matches(tag)), lemma), tag)
        merged[ordered] = merged.get(ordered, 0.0) + probability
    return Choice(_ranked(merged), known=True)


def _ranked(weights: Mapping[Analysis, float], scale: float = 1.0) -> list[tuple[Analysis, float]]:
    return sorted(((a, weight * scale) for a, weight in weights.items()), key=lambda pair: -pair[1])
