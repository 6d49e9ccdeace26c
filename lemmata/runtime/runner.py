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


Peaks = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.floating]]


class BatchTooLargeError(SetupError):
    """A runner ran out of memory and has lowered its `batch_size`, so its caller starts again."""


class Runner(Protocol):
    batch_size: int

    def run(self, part: str, *inputs: Tensor) -> Sequence[Tensor]:
        """Calls the network's method `part`. An input is a NumPy array or an earlier output."""

    def fetch(self, part: str, *inputs: Tensor) -> Sequence[NDArray[np.float32]]:
        """`run`, with the outputs as NumPy arrays."""

    def to_numpy(self, tensor: Tensor) -> NDArray[np.float32]: ...

    def rows(self, matrix: Tensor, rows: Tensor, factor: float) -> Tensor:
        """`matrix[rows] * factor`"""

    def take(self, matrix: Tensor, rows: Tensor, columns: Tensor) -> NDArray[np.float32]:
        """`matrix[row, column]` for each pair."""

    def top(self, matrix: Tensor, k: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The columns of the `k` largest values in each row, in any order, and those values."""

    def peaks(self, matrix: Tensor, floors: NDArray[np.floating]) -> Peaks:
        """As the function below."""


def peaks(matrix: NDArray[np.floating], floors: NDArray[np.floating]) -> Peaks:
    """The rows, columns and values of all that reach their row's floor, or are its largest."""
    least = np.minimum(floors.astype(matrix.dtype), matrix.max(axis=1))
    places = (matrix >= least[:, None]).ravel().nonzero()[0]
    return *np.divmod(places, matrix.shape[1]), matrix.take(places)


@dataclass(frozen=True)
class Hardware:
    device: str = "auto"
    threads: int | None = None
    # Tests and benchmarks change these and `has_gpu`, to run the GPU's code on a CPU.
    torch_device: ClassVar[str] = "cuda"
    precision: ClassVar[str] = "float16"

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise InputError(f"device must be one of {', '.join(DEVICES)}, not '{self.device}'")
        if self.threads is not None and self.threads < 1:
            raise InputError(f"threads must be at least 1, not {self.threads}")
        if self.device == "cuda":
            require_extra("gpu", "device 'cuda'")
            if not self.has_gpu():
                raise SetupError("device 'cuda' was asked for, but torch finds no CUDA GPU")

    def has_gpu(self) -> bool:
        if not may_have_cuda():
            return False
        import torch

        return torch.cuda.is_available()

    @property
    def uses_cuda(self) -> bool:
        return self.device == "cuda" or (self.device == "auto" and self.has_gpu())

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
        return TorchRunner(network, hardware.torch_device, hardware.precision)
    from lemmata.runtime.onnx_runner import OnnxRunner

    graphs = {part: folder.read(name) for part, name in graph_files.items()}
    return OnnxRunner(graphs, weights, hardware.n_threads)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def may_have_cuda() -> bool:
    """Importing torch takes seconds, so this looks for NVIDIA's driver (Linux, WSL, Windows)."""
    driver = ("/dev/nvidiactl", "/dev/dxg", os.path.expandvars(r"%SystemRoot%\System32\nvcuda.dll"))
    return any(map(os.path.exists, driver)) and find_spec("torch") is not None
