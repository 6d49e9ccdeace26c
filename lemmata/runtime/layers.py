"""Torch layers of our own, which `export` can turn into int8."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class Dropout(nn.Module):
    """Zeroes values at random in training, and draws only a byte for each.

    On a CPU, torch's own spends a sixth of a small network's training on random numbers.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self._dropped = min(round(256 * rate), 255)

    def forward(self, values: Tensor) -> Tensor:
        """Drop values, and scale the others up to keep the mean."""
        if not (self.training and self._dropped):
            return values
        draws = values.new_empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.uint8)[: values.numel()].view(values.shape) >= self._dropped
        return values * (kept.to(values.dtype) * (256 / (256 - self._dropped)))


class PartialLinear(nn.Linear):
    """Is a linear layer of which some outputs can be computed alone."""

    def forward(self, input: Tensor, outputs: Tensor | None = None) -> Tensor:
        """Map [rows, width] to [rows, `outputs`], or else to all outputs."""
        if outputs is None:
            return super().forward(input)
        return nn.functional.linear(input, self.weight[outputs], self.bias[outputs])


class _Split(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, rows: Tensor, sizes: Tensor, _n_parts: int) -> Sequence[Tensor]:
        return torch.split(rows, sizes.tolist())

    @staticmethod
    def symbolic(graph: Any, rows: Any, sizes: Any, n_parts: int) -> Any:
        return graph.op("Split", rows, sizes, outputs=n_parts)


def split_rows(rows: Tensor, sizes: Tensor, n_parts: int) -> Sequence[Tensor]:
    """Do as `torch.split` does, which would be exported with the sizes of its example."""
    parts: Sequence[Tensor] = _Split.apply(rows, sizes, n_parts)  # type: ignore[no-untyped-call]
    return parts


class BiLstm(nn.Module):
    """Runs one bidirectional LSTM layer, whose `width` counts both directions."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_width, width // 2, bidirectional=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Map [time, batch, input] to outputs [time, batch, width], last h and c [batch, width]."""
        packed = pack_padded_sequence(inputs, lengths.cpu(), enforce_sorted=False)
        outputs, (h, c) = self.lstm(packed)
        outputs, _ = pad_packed_sequence(outputs, total_length=len(inputs))
        return outputs, h.transpose(0, 1).flatten(1), c.transpose(0, 1).flatten(1)


class SentenceLstm(nn.Module):
    """Runs a bidirectional LSTM layer that keeps its width.

    It gives no final state, so it needs no packing, and trains with torch's fused LSTM.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, width // 2)
        self.backwards = nn.LSTM(width, width // 2)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Map [time, batch, width] to the same shape. Outputs in the padding mean nothing."""
        n_times, n_rows = inputs.shape[:2]
        times = torch.arange(n_times, device=inputs.device).unsqueeze(1)
        rows = torch.arange(n_rows, device=inputs.device)
        mirror = ((lengths - 1 - times) % n_times * n_rows + rows).flatten()

        def mirrored(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view_as(values)

        backwards = mirrored(self.backwards(mirrored(inputs))[0])
        return torch.cat([self.forwards(inputs)[0], backwards], dim=2)
