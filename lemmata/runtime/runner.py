"""What a decoding loop needs of a network, wherever that runs."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from lemmata.errors import InputError, SetupError, require_extra
from lemmata.runtime.folder import ModelFolder
from lemmata.runtime.weights import dequantize, load_weights

DEVICES = ("auto", "cpu", "cuda")
_MAX_DEFAULT_THREADS = 4  # the matrices are too small to keep more busy

Tensor = Any  # stays where the runner computes: a NumPy array, or a torch tensor on its device


class Runner(Protocol):
    batch_size: int

    def run(self, part: str, *inputs: Tensor) -> Sequence[Tensor]:
        """Calls the network's method `part`. An input is a NumPy array or an earlier output."""

    def fetch(self, part: str, *inputs: Tensor) -> Sequence[NDArray[np.float32]]:
        """`run`, with the outputs as NumPy arrays."""

    def take(self, matrix: Tensor, rows: Sequence[int], columns: Sequence[int]) -> list[float]:
        """`matrix[row, column]` for each pair."""

    def top(self, matrix: Tensor, k: int) -> NDArray[np.int64]:
        """The columns of the `k` largest values in each row, in any order."""


@dataclass(frozen=True)
class Hardware:
    device: str = "auto"
    threads: int | None = None
    torch_device: ClassVar[str] = "cuda"

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise InputError(f"device must be one of {', '.join(DEVICES)}, not '{self.device}'")
        if self.threads is not None and self.threads < 1:
            raise InputError(f"threads must be at least 1, not {self.threads}")
        if self.device == "cuda":
            require_extra("gpu", "device 'cuda'")
            if not _has_cuda():
                raise SetupError("device 'cuda' was asked for, but torch finds no CUDA GPU")

    @property
    def uses_cuda(self) -> bool:
        return self.device == "cuda" or (self.device == "auto" and _has_cuda())

    @property
    def n_threads(self) -> int:
        return self.threads or min(usable_cores(), _MAX_DEFAULT_THREADS)


def open_runner(
    hardware: Hardware,
    folder: ModelFolder,
    graph_files: Mapping[str, str],
    weights: bytes,
    make_network: Callable[[], Any],
) -> Runner:
    """Imports only the library that is needed, since each takes long to load."""
    if hardware.uses_cuda:
        from lemmata.runtime.torch_runner import TorchRunner, set_weights

        network = make_network()
        set_weights(network, dequantize(load_weights(weights)))
        return TorchRunner(network, hardware.torch_device)
    from lemmata.runtime.onnx_runner import OnnxRunner

    graphs = {part: folder.read(name) for part, name in graph_files.items()}
    return OnnxRunner(graphs, weights, hardware.n_threads)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _has_cuda() -> bool:
    # Importing torch takes seconds, so look for NVIDIA's driver (Linux, WSL, Windows) first.
    driver = ("/dev/nvidiactl", "/dev/dxg", os.path.expandvars(r"%SystemRoot%\System32\nvcuda.dll"))
    if not (any(map(os.path.exists, driver)) and find_spec("torch")):
        return False
    import torch

    return torch.cuda.is_available()
