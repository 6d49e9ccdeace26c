"""Groups sequences of like length into batches, and pads them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray


def length_batches(
    lengths: Sequence[float] | Sequence[tuple[int, ...]],
    limit: int | Callable[[list[int], int], bool],
    longest_first: bool = False,
) -> Iterator[list[int]]:
    """Yield the indices of `lengths` in order of length, cut into batches. Ties keep their order.

    `limit` is the number of items in a batch, as in `length_batches([3, 1, 2], 2)`, which yields
    [1, 2] and [0]. Or it is a function `is_full(batch, index)` that tells whether `index` must
    begin a new batch; the batch that it is given is never empty.
    """
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=longest_first)
    if isinstance(limit, int):
        yield from (order[start : start + limit] for start in range(0, len(order), limit))
        return
    batch: list[int] = []
    for index in order:
        if batch and limit(batch, index):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def length_mask(lengths: NDArray[np.int64], n_times: int = 0) -> NDArray[np.bool_]:
    """Return a mask [time, sequences] that is false in the padding.

    `length_mask(lengths)` is as long as the longest sequence, unless `n_times` says otherwise.
    """
    return np.arange(n_times or lengths.max())[:, None] < lengths


def pad(rows: Sequence[Sequence[int]], fill: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return `rows` as a matrix [rows, the longest's length], and their lengths.

    `pad([[5, 6], [7]], 0)` gives [[5, 6], [7, 0]] and [2, 1].
    """
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    mask = length_mask(lengths).T
    padded = np.full(mask.shape, fill, dtype=np.int64)
    padded[mask] = np.fromiter(chain.from_iterable(rows), np.int64)
    return padded, lengths
