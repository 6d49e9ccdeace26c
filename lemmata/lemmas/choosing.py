"""From an engine's scores to ranked analyses with probabilities, for every engine."""

import math
from collections.abc import Sequence
from operator import itemgetter

from lemmata.document import Analysis, Choice
from lemmata.formats.table import Entry, Table
from lemmata.lemmas.candidates import Candidates

# The share of a form's analyses that are not among its candidates is about
# _MISSED / (1 + the form's count) on NerKor's dev set.
_MISSED = 0.04
_SECOND = itemgetter(1)


def choose(candidates: Candidates, scores: Sequence[tuple[Analysis, float]]) -> Choice:
    """`scores` are log-weights, of one or more analyses of the form."""
    covered = 1 - _MISSED / (1 + candidates.n_seen)
    if len(scores) == 1:
        return Choice([(scores[0][0], covered)], candidates.n_seen > 0)
    ranked = sorted(scores, key=_SECOND, reverse=True)
    weights = [math.exp(score - ranked[0][1]) for _, score in ranked]
    scale = covered / sum(weights)
    ranking = [(pair[0], weight * scale) for pair, weight in zip(ranked, weights, strict=True)]
    return Choice(ranking, candidates.n_seen > 0)


def obey_lexicon(choices: Sequence[Choice], forms: Sequence[str], lexicon: Table) -> list[Choice]:
    """An entry sets the lemma of every analysis whose tag it matches."""
    pairs = zip(choices, map(lexicon.entries, forms), strict=True)
    return [_obeying(choice, entries) if entries else choice for choice, entries in pairs]


def _obeying(choice: Choice, entries: Sequence[Entry]) -> Choice:
    merged: dict[Analysis, float] = {}
    for (lemma, tag), probability in choice.ranking:
        ordered = Analysis(next((e.lemma for e in entries if e.matches(tag)), lemma), tag)
        merged[ordered] = merged.get(ordered, 0.0) + probability
    return Choice(sorted(merged.items(), key=_SECOND, reverse=True), known=True)
