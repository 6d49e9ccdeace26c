"""Runs a torch network on a device, and keeps its state there between calls."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from lemmata.runtime.runner import Hardware, Tensor, usable_cores
from lemmata.runtime.weights import Weights


def set_weights(network: torch.nn.Module, weights: Weights) -> None:
    """`weights` are floats under the names of `named_parameters`, which lists a tied one once."""
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            parameter.copy_(torch.from_numpy(weights[name]))


@contextmanager
def training_on(hardware: Hardware) -> Iterator[str]:
    """Sets torch up for training, and yields the device's name."""
    torch.set_num_threads(hardware.threads or usable_cores())
    torch.set_flush_denormal(True)  # arithmetic on denormal numbers is slow on many CPUs
    try:
        yield hardware.torch_device if hardware.uses_cuda else "cpu"
    finally:
        torch.set_flush_denormal(False)


def has_native_bfloat16(device: str) -> bool:
    """Of a CPU. Elsewhere bfloat16 is emulated, and slower than float32."""
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)()
    return device == "cpu" and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))


class TorchRunner:
    def __init__(
        self, network: torch.nn.Module, device: str, precision: torch.dtype | None = None
    ) -> None:
        self.batch_size = 128 if device == "cpu" else 2048
        self._network = network.to(device, precision).eval()
        self._device = device
        self._precision = precision

    @torch.inference_mode()
    def run(self, part: str, *inputs: Tensor) -> Sequence[Tensor]:
        tensors = (torch.as_tensor(given, device=self._device) for given in inputs)
        tensors = (x.to(dtype=self._precision) if x.is_floating_point() else x for x in tensors)
        outputs: Sequence[Tensor] = getattr(self._network, part)(*tensors)
        return outputs

    def fetch(self, part: str, *inputs: Tensor) -> Sequence[NDArray[np.float32]]:
        return [output.float().cpu().numpy() for output in self.run(part, *inputs)]

    def take(self, matrix: Tensor, rows: Sequence[int], columns: Sequence[int]) -> list[float]:
        places = torch.tensor([rows, columns], device=self._device)
        values: list[float] = matrix[places[0], places[1]].tolist()
        return values

    def top(self, matrix: Tensor, k: int) -> NDArray[np.int64]:
        columns: NDArray[np.int64] = matrix.topk(k, dim=1).indices.cpu().numpy()
        return columns
