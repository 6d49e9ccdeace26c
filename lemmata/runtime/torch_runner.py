"""Runs a torch network on a device, and keeps its state there between calls."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from lemmata.errors import SetupError, first_line
from lemmata.runtime.hardware import Hardware, usable_cores
from lemmata.runtime.runner import BatchTooLargeError, Tensor
from lemmata.runtime.weights import Weights

_CPU_BATCH, _GPU_BATCH = 128, 8192
_CALLS_TO_GROW = 1000  # that must succeed before a halved batch is doubled again
# torch.AcceleratorError is a RuntimeError, as CUDA's errors were before torch had that class.
_GPU_ERROR = re.compile("CUDA|cuDNN|CUBLAS|CUDNN")
_OUT_OF_MEMORY = re.compile("out of memory|ALLOC_FAILED")

logger = logging.getLogger(__name__)


def set_weights(network: torch.nn.Module, weights: Weights) -> None:
    """Copy floats into a network, by the names of `named_parameters`, which lists ties once."""
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            parameter.copy_(torch.from_numpy(weights[name]))


class _GpuMemoryError(SetupError):
    """The GPU is out of memory."""


@contextmanager
def _gpu_errors(advice: str) -> Iterator[None]:
    """Turn torch's errors of the GPU into one line that ends with `advice`."""
    try:
        yield
    except RuntimeError as error:
        is_gpu = isinstance(error, getattr(torch, "AcceleratorError", ()))
        is_gpu = is_gpu or bool(_GPU_ERROR.search(str(error)))
        if isinstance(error, torch.OutOfMemoryError) or (
            is_gpu and _OUT_OF_MEMORY.search(str(error))
        ):
            raise _GpuMemoryError(f"the GPU is out of memory: {advice}") from None
        if is_gpu:
            raise SetupError(f"the GPU failed ({first_line(error)}): {advice}") from None
        raise


@contextmanager
def training_on(hardware: Hardware) -> Iterator[str]:
    """Set torch up for training, and yield the device's name. GPU errors become `SetupError`."""
    torch.set_num_threads(hardware.threads or usable_cores())
    torch.set_flush_denormal(True)  # arithmetic on denormal numbers is slow on many CPUs
    try:
        with _gpu_errors("repeat the command to resume, on a free GPU or with --device cpu"):
            yield hardware.torch_device if hardware.uses_cuda else "cpu"
    finally:
        torch.set_flush_denormal(False)


def has_native_bfloat16(device: str) -> bool:
    """Tell whether `device` is a CPU with bfloat16, which is slow where it is emulated."""
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)()
    return device == "cpu" and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))


class TorchRunner:
    """Implements `Runner` with torch, and halves its batches when memory runs out."""

    def __init__(self, network: torch.nn.Module, device: str, precision: str = "float32") -> None:
        self.batch_size = self._full_size = _CPU_BATCH if device == "cpu" else _GPU_BATCH
        self._device = device
        self._precision = getattr(torch, precision)
        self._n_calls, self._calls_to_grow = 0, _CALLS_TO_GROW
        with _gpu_errors("use the device 'cpu'"):
            self._network = network.to(device, self._precision).eval()

    @contextmanager
    def _computing(self) -> Iterator[None]:
        try:
            with _gpu_errors("use the device 'cpu'"), torch.inference_mode():
                yield
        except _GpuMemoryError:
            self._n_calls = 0
            if self.batch_size == 1:
                self.batch_size = self._full_size  # smaller batches were no cure
                raise SetupError("the GPU is out of memory, even for a batch of one") from None
            self.batch_size //= 2
            logger.warning("the GPU is out of memory: trying batches of %d", self.batch_size)
            raise BatchTooLargeError("the GPU is out of memory") from None

    def _grow(self) -> None:
        """Double a halved batch now and then. The waits double too, so that retries end."""
        self._n_calls += 1
        if self.batch_size < self._full_size and self._n_calls >= self._calls_to_grow:
            self.batch_size *= 2
            self._n_calls = 0
            self._calls_to_grow *= 2

    def _tensor(self, given: Tensor) -> torch.Tensor:
        return torch.as_tensor(given, device=self._device)

    def run(self, part: str, *inputs: Tensor) -> Sequence[Tensor]:
        """Call the network's method `part`, and leave the outputs on the device."""
        with self._computing():
            tensors = (
                x.to(dtype=self._precision) if x.is_floating_point() else x
                for x in map(self._tensor, inputs)
            )
            outputs: Sequence[Tensor] = getattr(self._network, part)(*tensors)
        self._grow()
        return outputs

    def fetch(self, part: str, *inputs: Tensor) -> Sequence[NDArray[np.float32]]:
        """Call the network's method `part`, and return NumPy arrays."""
        return list(map(self.to_numpy, self.run(part, *inputs)))

    def to_numpy(self, tensor: Tensor) -> NDArray[np.float32]:
        """Copy a tensor from the device, in float32."""
        with _gpu_errors("use the device 'cpu'"):  # a kernel's error may show only here
            values: NDArray[np.float32] = tensor.cpu().float().numpy()
        return values

    def rows(self, matrix: Tensor, rows: Tensor, factor: float) -> Tensor:
        """Return `matrix[rows] * factor`."""
        with self._computing():
            return matrix[self._tensor(rows)] * factor

    def take(self, matrix: Tensor, rows: Tensor, columns: Tensor) -> NDArray[np.float32]:
        """Return `matrix[row, column]` for each pair."""
        with self._computing():
            places = self._tensor(np.stack([rows, columns]))
            return self.to_numpy(matrix[places[0], places[1]])

    def top(self, matrix: Tensor, k: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Return the columns of each row's `k` largest values, and those values."""
        with self._computing():
            values, columns = matrix.max(dim=1, keepdim=True) if k == 1 else matrix.topk(k)
            return columns.cpu().numpy(), self.to_numpy(values)
