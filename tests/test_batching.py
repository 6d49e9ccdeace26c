import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lemmata.runtime.batching import length_batches, length_mask, pad
from lemmata.runtime.softmax import softmax, softmax_rows


@given(st.lists(st.integers(0, 9)), st.integers(1, 5), st.booleans())
def test_batches_hold_each_index_once_in_order_of_length(lengths, size, longest_first):
    batches = list(length_batches(lengths, size, longest_first))
    order = [index for batch in batches for index in batch]
    assert sorted(order) == list(range(len(lengths)))
    assert [lengths[index] for index in order] == sorted(lengths, reverse=longest_first)
    assert batches == list(length_batches(lengths, lambda b, _: len(b) == size, longest_first))


@given(st.lists(st.lists(st.integers(1, 9)), min_size=1))
def test_padding_keeps_each_row_under_the_mask(rows):
    padded, lengths = pad(rows, 0)
    assert [row[row > 0].tolist() for row in padded] == rows
    assert (length_mask(lengths) == (padded.T > 0)).all()


@given(st.lists(st.floats(-1e4, 1e4), min_size=1))
def test_softmax_shares_out_its_total(scores):
    assert sum(softmax(scores, 0.5)) == pytest.approx(0.5)
    assert softmax(scores) == pytest.approx(softmax_rows(np.array([scores]))[0])
