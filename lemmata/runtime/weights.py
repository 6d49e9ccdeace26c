"""A network's weights in int8, stored once for ONNX Runtime and torch alike."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmata.errors import reading_model

Weights = Mapping[str, NDArray[Any]]

WEIGHTS_NAME = "weights.npz"
SCALE_SUFFIX = ".scale"
# On x86 processors without VNNI, int8 products are summed in pairs in 16 bits. They overflow
# with larger weights, and the same model would give other answers on other machines.
_LARGEST = 63


def quantize(weights: Weights) -> Weights:
    """Turn each matrix into int8 with a scale for each row. Vectors stay as they are."""
    quantized = dict(weights)
    for name, array in weights.items():
        if array.ndim == 2:
            scale = np.maximum(np.abs(array).max(axis=1), 1e-8) / _LARGEST
            quantized[name] = np.round(array / scale[:, None]).astype(np.int8)
            quantized[name + SCALE_SUFFIX] = scale.astype(np.float32)
    return quantized


def dequantize(weights: Weights) -> Weights:
    """Turn quantized weights back into floats."""
    return {
        name: array * weights[name + SCALE_SUFFIX][:, None] if array.ndim == 2 else array
        for name, array in weights.items()
        if not name.endswith(SCALE_SUFFIX)
    }


def dump_weights(weights: Weights) -> bytes:
    """Write an uncompressed .npz, in which an ONNX graph can address each array."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **weights)
    return buffer.getvalue()


def load_weights(data: bytes) -> Weights:
    """Read the arrays of an .npz file."""
    with reading_model(WEIGHTS_NAME), np.load(io.BytesIO(data), allow_pickle=False) as archive:
        return dict(archive)


def load_vectors(data: bytes, prefix: str) -> list[NDArray[np.float32]]:
    """Read the unquantized arrays `prefix` + 0, 1, 2..., and none of the others."""
    with reading_model(WEIGHTS_NAME), np.load(io.BytesIO(data), allow_pickle=False) as archive:
        n_found = sum(name.startswith(prefix) for name in archive.files)
        return [archive[f"{prefix}{number}"] for number in range(n_found)]
