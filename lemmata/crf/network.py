"""The sentence network. Each public method is a part that a `Runner` runs."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from lemmata.crf.chain import FORBIDDEN
from lemmata.crf.labels import Label, Labels
from lemmata.crf.settings import CrfSettings
from lemmata.crf.words import WordEncoder
from lemmata.runtime.layers import Dropout, PartialLinear, SentenceLstm, split_rows

STATE_WIDTH = 128


def restriction_mask(label: Label) -> Tensor:
    """Return [categories + 1, values], to be added to scores. The last row forbids nothing."""
    permitted = np.pad(label.permitted, ((0, 1), (0, 0)), constant_values=True)
    return torch.from_numpy(~permitted) * FORBIDDEN


class CrfNetwork(nn.Module):
    """Scores categories and tags, with one bi-LSTM pass over a sentence."""

    def __init__(self, settings: CrfSettings, sizes: Mapping[str, int], labels: Labels) -> None:
        super().__init__()
        width = settings.width
        self.encoder = WordEncoder(settings, sizes, len(labels.tags))
        self.layers = nn.ModuleList(SentenceLstm(width) for _ in range(settings.layers))
        self.dropout = Dropout(settings.dropout)
        self.state = nn.Linear(width, STATE_WIDTH)
        self.categories = nn.Linear(width, labels.category.n_values)

        chained = [labels.category, *(labels.features if settings.labels == "features" else [])]
        # Flat, so that they are stored as they are: the chains run in NumPy.
        self.transitions = nn.ParameterList(torch.zeros(label.n_states**2) for label in chained)
        n_outputs = sum(label.n_values for label in chained[1:]) or len(labels.tags)
        self.outputs = PartialLinear(STATE_WIDTH, n_outputs)
        self.groups = list(map(torch.from_numpy, labels.groups(settings.restriction != "none")))

    def embed(self, ids: Tensor) -> tuple[Tensor]:
        """Map the forms' ids [forms, columns] to their vectors [forms, width]."""
        return (self.encoder(ids),)

    def read(self, vectors: Tensor, lengths: Tensor, *_: Tensor) -> tuple[Tensor, Tensor]:
        """Map [time, sentences, width] to states [time * sentences, state] and category scores."""
        for layer in self.layers:
            vectors = vectors + layer(self.dropout(vectors), lengths)
        vectors = self.dropout(vectors)
        return self.state(vectors).tanh().flatten(0, 1), self.categories(vectors)

    def score(self, states: Tensor) -> tuple[Tensor]:
        """Score every whole tag, or the values of every feature side by side."""
        return (self.outputs(states),)

    def restrict(self, states: Tensor, sizes: Tensor) -> tuple[Tensor]:
        """Return the probabilities of each state's tags, all in one vector.

        The first `sizes[0]` states choose among the first of `Labels.groups`, and so on. No other
        tag is scored, which would take several times as long.
        """
        parts = split_rows(states, sizes, len(self.groups)) if len(self.groups) > 1 else [states]
        scores = map(self.outputs, parts, self.groups)
        return (torch.cat([part.float().softmax(dim=1).reshape(-1) for part in scores]),)

    def input_bounds(self) -> dict[nn.Module, float]:
        """Return the layers' largest absolute inputs. Each residual layer adds 1."""
        bounds = {layer: depth + 1.0 for depth, layer in enumerate(self.layers)}
        return bounds | dict.fromkeys((self.state, self.categories), len(self.layers) + 1.0)
