"""Pretrained word vectors, from fastText's text format."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmata.crf.spelling import plain
from lemmata.errors import InputError
from lemmata.formats.files import line_error, read_lines
from lemmata.formats.normalization import normalize

MAX_VECTORS = 60_000


class Vectors(NamedTuple):
    """Holds pretrained vectors, a row for each word."""

    words: list[str]
    matrix: NDArray[np.float32]  # [words, width]


def read_vectors(path: Path, width: int) -> Vectors:
    """Read the file's first words, which are its commonest, along `width` principal axes."""
    rows: dict[str, NDArray[np.float32]] = {}
    n_values = 0
    for number, line in read_lines(path):
        word, *values = line.strip(" \t\r\n").split(" ")
        is_header = not rows and len(values) == 1 and (word + values[0]).isdecimal()
        if is_header or not word:
            continue
        n_values = n_values or len(values)
        try:
            row = np.array(values, dtype=np.float32)
        except ValueError:
            row = np.zeros(0, dtype=np.float32)
        if not (0 < len(row) == n_values and np.isfinite(row).all()):
            raise line_error(path, number, f"expected a word and {n_values or 'its'} numbers")
        rows.setdefault(plain(normalize(word)), row)
        if len(rows) == MAX_VECTORS:
            break
    if not rows:
        raise InputError(f"{path} holds no vectors")
    matrix = np.stack(list(rows.values()))
    matrix -= matrix.mean(axis=0)
    axes = np.linalg.eigh(matrix.T @ matrix).eigenvectors[:, ::-1][:, :width]
    reduced = np.pad(matrix @ axes, ((0, 0), (0, width - axes.shape[1])))
    return Vectors(list(rows), reduced / (3 * reduced.std() + 1e-8))
