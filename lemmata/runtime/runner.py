"""What a decoding loop needs of a network, wherever that runs."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from lemmata.errors import SetupError

Tensor = Any  # stays where the runner computes: a NumPy array, or a torch tensor on its device


class BatchTooLargeError(SetupError):
    """A runner ran out of memory and has lowered its `batch_size`, so its caller starts again."""


class Runner(Protocol):
    """Runs the methods of a network, and picks values out of their outputs."""

    batch_size: int

    def run(self, part: str, *inputs: Tensor) -> Sequence[Tensor]:
        """Call the network's method `part`. An input is a NumPy array or an earlier output."""

    def fetch(self, part: str, *inputs: Tensor) -> Sequence[NDArray[np.float32]]:
        """Do as `run` does, and return the outputs as NumPy arrays."""

    def to_numpy(self, tensor: Tensor) -> NDArray[np.float32]:
        """Return an output as a NumPy array."""

    def rows(self, matrix: Tensor, rows: Tensor, factor: float) -> Tensor:
        """Return `matrix[rows] * factor`."""

    def take(self, matrix: Tensor, rows: Tensor, columns: Tensor) -> NDArray[np.float32]:
        """Return `matrix[row, column]` for each pair."""

    def top(self, matrix: Tensor, k: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Return the columns of each row's `k` largest values, in any order, and those values."""
