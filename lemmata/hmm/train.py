"""Counts trigrams, and weighs the estimates by deleted interpolation (Brants 2000)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from lemmata.formats.gold import ANY_TAG, GoldCorpus, GoldWord
from lemmata.hmm.states import BOUNDARY, States
from lemmata.hmm.transitions import TRANSITIONS_FILE, Transitions, ngrams
from lemmata.lemmas.priors import initial_capitals
from lemmata.protocols import Start, TrainingRun

_OWN_STATE_COUNT = 80  # a form that has a tag this often gets a state of its own for it
_EM_ROUNDS = 20
_OPEN = -1  # in place of the state of a word that is not annotated

_Trigrams = Counter[tuple[int, int, int]]


def train_hmm(run: TrainingRun) -> dict[str, bytes]:
    """Count the transitions, and return the engine's file."""
    data = run.data
    synthetic = data.synthetic.sentences() if data.synthetic else ()
    transitions = learn_transitions(data.gold, synthetic, data.synthetic_weight)
    return {TRANSITIONS_FILE: transitions.to_bytes()}


def adapt_hmm(run: TrainingRun, start: Start) -> dict[str, bytes]:
    """Add the corrections' trigrams to a model's own, and return the engine's file."""
    data, tags = run.data, run.data.gold.tags()
    old = Transitions.from_bytes(start.folder.read(TRANSITIONS_FILE), start.old_tags)
    tag_ids = {tag: number for number, tag in enumerate(tags)}

    def translated(form: str, tag_id: int) -> int:
        return tag_ids[start.translate(GoldWord(form, form, tags[tag_id])).tag]

    own = [(form, translated(form, tag_id)) for form, tag_id in old.states.own]
    states = States(tags, list(dict.fromkeys(own)))
    # Each old state's new number, in the order of `States`.
    numbers = [BOUNDARY]
    for tag_id in range(len(start.old_tags)):
        numbers += [2 * translated("", tag_id) + 1, 2 * translated("", tag_id) + 2]
    numbers += [states.of(form, tags[tag_id], initial=True) for form, tag_id in own]
    counts: defaultdict[tuple[int, ...], float] = defaultdict(float)
    for trigram, count in zip(np.array(numbers)[old.trigrams].tolist(), old.counts, strict=True):
        counts[tuple(trigram)] += count
    gold = _count(data.gold.sentences, states)
    extra = _count(data.synthetic.sentences() if data.synthetic else (), states)
    scale = data.synthetic_weight * data.gold.counts.total() / max(1, extra.total())
    for trigram in sorted(gold.keys() | extra.keys()):
        counts[trigram] += start.weight * gold[trigram] + scale * extra[trigram]
    new = Transitions(states, np.array(list(counts)), np.array(list(counts.values())), old.weights)
    return {TRANSITIONS_FILE: new.to_bytes()}


def learn_transitions(
    corpus: GoldCorpus, synthetic: Iterable[Sequence[GoldWord]] = (), weight: float = 0.0
) -> Transitions:
    """All of `synthetic` together counts `weight` times as much as `corpus`."""
    states = _learn_states(corpus)
    gold, extra = _count(corpus.sentences, states), _count(synthetic, states)
    scale = weight * gold.total() / max(1, extra.total())
    trigrams = sorted(gold.keys() | extra.keys())
    return Transitions(
        states,
        np.array(trigrams, dtype=np.int64),
        np.array([gold[trigram] + scale * extra[trigram] for trigram in trigrams], np.float64),
        _interpolation_weights(gold, states),
    )


def _learn_states(corpus: GoldCorpus) -> States:
    tag_ids = {tag: index for index, tag in enumerate(corpus.tags())}
    counts: Counter[tuple[str, int]] = Counter()
    for word, n in corpus.counts.items():
        if not word.form[0].isupper():
            counts[word.form.lower(), tag_ids[word.tag]] += n
    return States(
        list(tag_ids), sorted(pair for pair, n in counts.items() if n >= _OWN_STATE_COUNT)
    )


def _count(sentences: Iterable[Sequence[GoldWord]], states: States) -> _Trigrams:
    """Count the trigrams of the sentences whose tags are known, except across an open tag."""
    counts: _Trigrams = Counter()
    for words in sentences:
        if all(word.tag in states.tag_ids or word.tag == ANY_TAG for word in words):
            initials = initial_capitals([word.form for word in words])
            inner = (
                _OPEN if w.tag == ANY_TAG else states.of(w.form, w.tag, initial)
                for w, initial in zip(words, initials, strict=True)
            )
            path = [BOUNDARY, BOUNDARY, *inner, BOUNDARY]
            trigrams = zip(path, path[1:], path[2:], strict=False)
            counts.update(trigram for trigram in trigrams if _OPEN not in trigram)
    return counts


def _interpolation_weights(gold: _Trigrams, states: States) -> NDArray[np.float64]:
    """Each trigram is deleted in turn, and votes for the estimates as well as they predict it."""
    trigrams, counts = np.array(list(gold)), np.array(list(gold.values()), np.float64)

    def without_it(part: NDArray[np.int64], whole: NDArray[np.int64]) -> NDArray[np.float64]:
        return (_totals(part, counts) - 1) / np.maximum(_totals(whole, counts) - 1, 1)

    # A class's estimate is shared out among its states; for the others this factor is 1.
    predictions = 1e-12 + np.array(
        [
            without_it(keys, keys[:, :-1]) * without_it(trigrams[:, 2:], keys[:, -1:])
            for keys in ngrams(trigrams, states)
        ]
    )
    weights = np.ones(len(predictions))
    for _ in range(_EM_ROUNDS):
        shares = weights[:, None] * predictions
        # One vote each to begin with, so that no sequence is impossible after a tiny corpus.
        votes = 1 + (shares / shares.sum(axis=0) * counts).sum(axis=1)
        weights = votes / votes.sum()
    return weights


def _totals(keys: NDArray[np.int64], counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each row of `keys`, the sum of `counts` over the rows that equal it."""
    if not keys.shape[1]:
        return np.full_like(counts, counts.sum())
    flat = np.ravel_multi_index(tuple(keys.T), tuple(keys.max(axis=0) + 1))
    _, groups = np.unique(flat, return_inverse=True)
    return np.bincount(groups, counts).astype(np.float64)[groups]
