"""Torch layers that `export` can turn into int8."""

from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class BiLstm(nn.Module):
    """One bidirectional layer; `width` counts both directions."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_width, width // 2, bidirectional=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """[time, batch, input] -> outputs [time, batch, width], last h and c [batch, width]."""
        packed = pack_padded_sequence(inputs, lengths.cpu(), enforce_sorted=False)
        outputs, (h, c) = self.lstm(packed)
        outputs, _ = pad_packed_sequence(outputs, total_length=len(inputs))
        return outputs, h.transpose(0, 1).flatten(1), c.transpose(0, 1).flatten(1)
