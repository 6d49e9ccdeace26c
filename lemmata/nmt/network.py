"""OpenNMT's bi-LSTM encoder and attentional LSTM decoder (Luong et al. 2015), for inference."""

import torch
from torch import Tensor, nn

from lemmata.bpe.vocabulary import PAD
from lemmata.nmt.settings import Seq2SeqSettings
from lemmata.runtime.layers import BiLstm


class LstmCell(nn.Module):
    """Takes one LSTM step, with linear layers that `export` can turn into int8."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.from_input = nn.Linear(input_width, 4 * width)
        self.from_hidden = nn.Linear(width, 4 * width)
        self._width = width

    def forward(self, inputs: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
        """Return the new h and c, each [hypotheses, width]."""
        gates = self.from_input(inputs) + self.from_hidden(h)
        i, f, g, o = gates.split([self._width] * 4, dim=1)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        return o.sigmoid() * c.tanh(), c


class Seq2SeqNetwork(nn.Module):
    """Encodes source lines, and decodes them a step at a time.

    A state is [2 * layers + 1, hypotheses, width]: each layer's h and c, then the input feed.
    """

    def __init__(self, settings: Seq2SeqSettings, n_symbols: int) -> None:
        super().__init__()
        width, embedding_width = settings.hidden_width, settings.embedding_width
        upper_widths = [width] * (settings.layers - 1)
        decoder_width = embedding_width + (width if settings.input_feed else 0)
        self._input_feed = settings.input_feed

        self.source_embedding = nn.Embedding(n_symbols, embedding_width)
        self.target_embedding = nn.Embedding(n_symbols, embedding_width)
        self.encoder = nn.ModuleList(BiLstm(n, width) for n in [embedding_width, *upper_widths])
        self.decoder = nn.ModuleList(LstmCell(n, width) for n in [decoder_width, *upper_widths])
        self.attention_in = nn.Linear(width, width, bias=False)
        self.attention_out = nn.Linear(2 * width, width, bias=False)
        self.generator = nn.Linear(width, n_symbols)
        if settings.tie_embeddings:
            self.generator.weight = self.target_embedding.weight = self.source_embedding.weight

    def encode(self, source: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Map ids [time, windows] to memory [windows, time, width], mask and first state."""
        outputs = self.source_embedding(source)
        state = []
        for layer in self.encoder:
            outputs, h, c = layer(outputs, lengths)
            state += [h, c]
        state.append(torch.zeros_like(state[0]))
        mask = (source.t() == PAD).to(state[0].dtype) * -1e4
        return outputs.permute(1, 0, 2), mask, torch.stack(state)

    def step(
        self,
        symbols: Tensor,
        parents: Tensor,
        windows: Tensor,
        memory: Tensor,
        mask: Tensor,
        state: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Return the next symbol's log-probabilities [hypotheses, symbols] and the new state.

        Hypothesis n adds `symbols[n]` to `state[:, parents[n]]` and reads `memory[windows[n]]`.
        """
        outputs = self.target_embedding(symbols)
        if self._input_feed:
            outputs = torch.cat([outputs, state[-1].index_select(0, parents)], dim=1)
        new_state = []
        for index, cell in enumerate(self.decoder):
            h, c = (state[2 * index + part].index_select(0, parents) for part in range(2))
            outputs, c = cell(outputs, h, c)
            new_state += [outputs, c]

        memory = memory.index_select(0, windows)
        scores = torch.bmm(memory, self.attention_in(outputs).unsqueeze(2)).flatten(1)
        weights = (scores + mask.index_select(0, windows)).softmax(dim=1)
        context = torch.bmm(weights.unsqueeze(1), memory).flatten(1)
        outputs = self.attention_out(torch.cat([context, outputs], dim=1)).tanh()
        scores = self.generator(outputs).log_softmax(dim=1, dtype=torch.float32)
        return scores, torch.stack([*new_state, outputs])

    def input_bounds(self) -> dict[nn.Module, float]:
        """Return the largest inputs of the layers that read embeddings. The others' are 1."""
        source, target = (
            max(1.0, embedding.weight.detach().abs().max().item())
            for embedding in (self.source_embedding, self.target_embedding)
        )
        return {self.encoder[0]: source, self.decoder[0].get_submodule("from_input"): target}
