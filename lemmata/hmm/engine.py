"""Tags a sentence by a forward and a backward pass over a beam of state pairs."""

import math
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple, Self

from lemmata.document import Analysis, Choice
from lemmata.hmm.states import BOUNDARY
from lemmata.hmm.transitions import TRANSITIONS_FILE, Transitions
from lemmata.lemmas.candidates import (
    MAX_WORD_CHARS,
    CandidateGenerator,
    Candidates,
    initial_capitals,
)
from lemmata.lemmas.choosing import choose
from lemmata.protocols import Resources

# Chosen on NerKor's and Bosque's dev sets.
_BEAM = 6
_BEAM_RATIO = 1e-3  # a pair this much less likely than the best is dropped
_MIN_STATE_RATIO = 1e-3  # and so is a state that the form itself makes this much less likely

_Pair = int  # the last two states, as a key of the bigram table
_Arc = tuple[_Pair, _Pair, float]


class _Emissions(NamedTuple):
    """What a form says of its state: P(state | form), which is P(form | state) up to P(state)."""

    candidates: Candidates
    states: list[tuple[int, float]]
    analyses: list[tuple[Analysis, int, float]]  # with their state, and log P(lemma | state)


class HmmEngine:
    def __init__(
        self, transitions: Transitions, generator: CandidateGenerator, beam: int | None = None
    ) -> None:
        self._generator = generator
        self._beam = beam or _BEAM
        self._states = transitions.states
        self._base = len(transitions.states.classes)
        self._unigram = float(transitions.weights[0])
        self._lifts = transitions.lifts()
        self._cached = lru_cache(maxsize=generator.n_cached // 2)(self._compute_emissions)

    @classmethod
    def load(cls, resources: Resources) -> Self:
        """Open the engine of a model folder."""
        folder, generator, _, search, _ = resources
        transitions = Transitions.from_bytes(
            folder.read(TRANSITIONS_FILE), generator.dictionary.tags
        )
        return cls(transitions, generator, search.beam)

    def analyze(self, sentences: Sequence[Sequence[str]], ranked: bool = False) -> list[Choice]:
        choices = []
        for forms in sentences:
            words = list(map(self._emissions, forms, initial_capitals(forms)))
            for word, marginal in zip(words, self._marginals(words), strict=True):
                scores = [
                    (analysis, math.log(marginal[its_state]) + log_share)
                    for analysis, its_state, log_share in word.analyses
                    if its_state in marginal
                ]
                choices.append(choose(word.candidates, scores))
        return choices

    def _emissions(self, form: str, initial: bool) -> _Emissions:
        compute = self._cached if len(form) <= MAX_WORD_CHARS else self._compute_emissions
        return compute(form, initial)

    def _compute_emissions(self, form: str, initial: bool) -> _Emissions:
        candidates = self._generator.candidates(form, initial)
        states: dict[int, float] = {}
        analyses = []
        for analysis, log_prior in candidates.log_priors.items():
            its_state = self._states.of(form, analysis.tag, initial)
            states[its_state] = states.get(its_state, 0.0) + math.exp(log_prior)
            analyses.append((analysis, its_state, log_prior))
        least = _MIN_STATE_RATIO * max(states.values())
        return _Emissions(
            candidates,
            [(s, probability) for s, probability in states.items() if probability >= least],
            [
                (a, s, log_prior - math.log(states[s]))
                for a, s, log_prior in analyses
                if states[s] >= least
            ],
        )

    def _marginals(self, words: list[_Emissions]) -> list[dict[int, float]]:
        """For each word, the probabilities of its states given the whole sentence."""
        base = self._base
        steps = self._forward([*(word.states for word in words), [(BOUNDARY, 1.0)]])
        last = steps[-1][0]
        total = sum(last.values())
        posterior = {pair: weight / total for pair, weight in last.items()}
        marginals = []
        for forward, arcs in reversed(steps[1:]):
            # A pair's probability goes back along its arcs, in the shares that they brought it.
            earlier: dict[_Pair, float] = {}
            for source, pair, weight in arcs:
                if pair in posterior and (flow := posterior[pair] * weight / forward[pair]):
                    earlier[source] = earlier.get(source, 0.0) + flow
            posterior = earlier
            marginal: dict[int, float] = {}
            for pair, probability in posterior.items():
                marginal[pair % base] = marginal.get(pair % base, 0.0) + probability
            marginals.append(marginal)
        return marginals[::-1]

    def _forward(
        self, columns: list[list[tuple[int, float]]]
    ) -> list[tuple[dict[_Pair, float], list[_Arc]]]:
        """For each position, the weight of each pair and the arcs that it is the sum of."""
        base, unigram = self._base, self._unigram
        classes = self._states.classes
        bigram, trigram, class_bigram, class_trigram = (table.get for table in self._lifts)
        beam = [(BOUNDARY * base + BOUNDARY, 1.0)]
        steps = []
        for states in columns:
            forward: dict[_Pair, float] = {}
            arcs = []
            for source, reached in beam:
                first, second = divmod(source, base)
                pair_key, triple_key = second * base, source * base
                class_pair_key = classes[second] * base
                class_triple_key = (classes[first] * base + classes[second]) * base
                for next_state, probability in states:
                    pair = pair_key + next_state
                    lift = (
                        unigram
                        + bigram(pair, 0.0)
                        + trigram(triple_key + next_state, 0.0)
                        + class_bigram(class_pair_key + classes[next_state], 0.0)
                        + class_trigram(class_triple_key + classes[next_state], 0.0)
                    )
                    weight = reached * probability * lift
                    forward[pair] = forward.get(pair, 0.0) + weight
                    arcs.append((source, pair, weight))
            steps.append((forward, arcs))
            ranked = sorted(forward.items(), key=itemgetter(1), reverse=True)[: self._beam]
            best = ranked[0][1]
            beam = [
                (pair, weight / best) for pair, weight in ranked if weight >= _BEAM_RATIO * best
            ]
        return steps
