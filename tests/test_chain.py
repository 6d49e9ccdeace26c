"""The linear-chain CRF, against a sum over every path."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lemmata.crf.chain import FORBIDDEN, Chain
from lemmata.crf.train.losses import chain_loss

cases = st.tuples(
    st.integers(0, 10**6), st.integers(1, 3), st.lists(st.integers(1, 6), min_size=1, max_size=3)
)


def made(seed, n_values, lengths):
    rng = np.random.default_rng(seed)
    scores = 2 * rng.standard_normal((max(lengths), len(lengths), n_values))
    scores[:, :, 1:] += FORBIDDEN * (rng.random(scores[:, :, 1:].shape) < 0.2)
    mask = np.arange(max(lengths))[:, None] < lengths
    return scores, rng.standard_normal((n_values + 1, n_values + 1)), mask


def every_path(scores, transitions):
    """Each path through one sentence, with its probability."""
    paths = list(product(range(scores.shape[1]), repeat=len(scores)))
    totals = np.array(
        [
            scores[range(len(path)), path].sum()
            + sum(transitions[step] for step in pairwise((-1, *path, -1)))
            for path in paths
        ]
    )
    return np.array(paths), np.exp(totals - np.logaddexp.reduce(totals))


@given(cases)
def test_marginals_viterbi_and_loss_equal_brute_force(case):
    scores, transitions, mask = made(*case)
    chain = Chain(transitions)
    marginals, best = chain.marginals(scores, mask), chain.viterbi(scores, mask)
    expected_loss = 0.0
    for sentence, length in enumerate(case[2]):
        paths, probabilities = every_path(scores[:length, sentence], transitions)
        assert best[:length, sentence].tolist() == paths[probabilities.argmax()].tolist()
        for time, value in product(range(length), range(case[1])):
            summed = probabilities[paths[:, time] == value].sum()
            assert marginals[time, sentence, value] == pytest.approx(summed, abs=1e-9)
        expected_loss -= np.log(probabilities.max())
    tensors = map(torch.tensor, (scores, transitions.ravel().astype(np.float32), best, mask))
    assert chain_loss(*tensors).item() == pytest.approx(expected_loss, abs=1e-3)


def test_a_very_long_sentence_does_not_underflow():
    scores, transitions, mask = made(1, 3, [20_000, 2])
    marginals = Chain(10 * transitions).marginals(20 * scores, mask)
    assert np.allclose(marginals[mask].sum(axis=1), 1)


def test_without_transitions_each_word_stands_alone():
    scores, _, mask = made(2, 3, [4])
    chain = Chain(np.zeros((0, 0)))
    assert (chain.viterbi(scores, mask) == scores.argmax(axis=2)).all()
    assert np.allclose(chain.marginals(scores, mask), torch.tensor(scores).softmax(2))
