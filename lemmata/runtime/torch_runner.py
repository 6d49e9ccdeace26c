"""Runs a torch network on a device, and keeps its state there between calls."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from lemmata.runtime.runner import Tensor
from lemmata.runtime.weights import Weights


def set_weights(network: torch.nn.Module, weights: Weights) -> None:
    """`weights` are floats under the names of `named_parameters`, which lists a tied one once."""
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            parameter.copy_(torch.from_numpy(weights[name]))


class TorchRunner:
    batch_size = 2048

    def __init__(self, network: torch.nn.Module, device: str) -> None:
        self._network = network.to(device).eval()
        self._device = device

    @torch.inference_mode()
    def run(self, part: str, *inputs: Tensor) -> Sequence[Tensor]:
        tensors = (torch.as_tensor(given, device=self._device) for given in inputs)
        outputs: Sequence[Tensor] = getattr(self._network, part)(*tensors)
        return outputs

    def take(self, matrix: Tensor, rows: Sequence[int], columns: Sequence[int]) -> list[float]:
        places = torch.tensor([rows, columns], device=self._device)
        values: list[float] = matrix[places[0], places[1]].tolist()
        return values

    def top(self, matrix: Tensor, k: int) -> NDArray[np.int64]:
        columns: NDArray[np.int64] = matrix.topk(k, dim=1).indices.cpu().numpy()
        return columns
