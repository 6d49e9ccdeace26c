"""Tags a sentence by a forward and a backward pass over a beam of state pairs."""

from collections.abc import Collection, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from lemmata.hmm.states import BOUNDARY
from lemmata.hmm.transitions import Transitions
from lemmata.lemmas.cache import FormCache
from lemmata.lemmas.priors import Priors, TagPriors, initial_capitals

# Chosen on NerKor's and Bosque's dev sets.
_BEAM = 6
_BEAM_RATIO = 1e-3  # a pair this much less likely than the best is dropped
_MIN_STATE_RATIO = 1e-3  # and so is a state that the form itself makes this much less likely

_Pair = int  # the last two states, as a key of the bigram table
_Arc = tuple[_Pair, _Pair, float]


class _Emissions(NamedTuple):
    """What a form says of its state: P(state | form), which is P(form | state) up to P(state)."""

    priors: Priors
    states: list[tuple[int, float]]
    tags: dict[int, int]  # of each state


class HmmTagger:
    """Gives the words of a sentence their tags' probabilities."""

    def __init__(
        self,
        transitions: Transitions,
        priors: TagPriors,
        beam: int | None = None,
        middles: Collection[str] | None = None,
    ) -> None:
        """With `middles`, it takes far less memory, but tags only those between two neighbours."""
        self._priors = priors
        self._beam = beam or _BEAM
        self._states = transitions.states
        self._base = len(transitions.states.classes)
        self._unigram = float(transitions.weights[0])
        self._emissions = FormCache(self._compute_emissions, priors.n_cached)
        states = [state for form in middles or () for state in self._emissions[form, False].tags]
        self._lifts = transitions.lifts(None if middles is None else states)

    def tag(self, forms: Sequence[str]) -> Iterator[tuple[Priors, list[tuple[int, float]]]]:
        """Yield each word's priors, and its tags with their probabilities, likeliest first."""
        words = [self._emissions[key] for key in zip(forms, initial_capitals(forms), strict=True)]
        for word, marginal in zip(words, self._marginals(words), strict=True):
            tags = [(word.tags[state], probability) for state, probability in marginal.items()]
            yield word.priors, sorted(tags, key=itemgetter(1), reverse=True)

    def _compute_emissions(self, key: tuple[str, bool]) -> _Emissions:
        priors, tags = self._priors.of[key], self._priors.corpus.tags
        least = _MIN_STATE_RATIO * max(priors.shares.values())
        tag_ids = {
            self._states.of(key[0], tags[tag_id], key[1]): tag_id
            for tag_id, share in priors.shares.items()
            if share >= least
        }
        states = [(state, priors.shares[tag_id]) for state, tag_id in tag_ids.items()]
        return _Emissions(priors, states, tag_ids)

    def _marginals(self, words: list[_Emissions]) -> list[dict[int, float]]:
        """Return for each word the probabilities of its states given the whole sentence."""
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
        """Return for each position the weight of each pair and the arcs that it is the sum of."""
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
