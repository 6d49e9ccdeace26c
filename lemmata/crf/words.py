"""The part of the network that turns a form's row of ids into a vector, without context."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from lemmata.crf import features
from lemmata.crf.settings import CrfSettings
from lemmata.runtime.layers import BiLstm, Dropout

HINT_WIDTH = 32
_AFFIX_WIDTH = 64
_CNN_FILTERS = 96


def embedding(n_ids: int, width: int) -> nn.Embedding:
    """Make an embedding layer with small initial weights."""
    layer = nn.Embedding(n_ids, width)
    nn.init.normal_(layer.weight, std=0.05)
    return layer


class CharacterCnn(nn.Module):
    """Encodes a form by max-pooling filters over its character trigrams."""

    def __init__(self, n_characters: int, width: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(n_characters, width)
        self.filters = nn.Linear(3 * width, _CNN_FILTERS)
        self.width = _CNN_FILTERS

    def forward(self, ids: Tensor) -> Tensor:
        """Map character ids [forms, characters] to [forms, width]."""
        letters = self.characters(ids).clamp(-3, 3) / 3
        windows = torch.cat([letters[:, :-2], letters[:, 1:-1], letters[:, 2:]], dim=2)
        pooled: Tensor = self.filters(windows).amax(dim=1)
        return pooled


class CharacterLstm(nn.Module):
    """Encodes a form as the last states of a bi-LSTM over its characters."""

    def __init__(self, n_characters: int, width: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(n_characters, width)
        self.width = 4 * width
        self.lstm = BiLstm(width, self.width)

    def forward(self, ids: Tensor) -> Tensor:
        """Map character ids [forms, characters] to [forms, width]."""
        lengths = (ids != features.PAD).sum(dim=1)
        last: Tensor = self.lstm(self.characters(ids.t()).tanh(), lengths)[1]
        return last


class WordEncoder(nn.Module):
    """Joins the vectors of a form's word, case, affixes, characters and hints into one."""

    def __init__(self, settings: CrfSettings, sizes: Mapping[str, int], n_tags: int) -> None:
        super().__init__()
        self.words = embedding(sizes["word"], settings.word_width)
        self.cases = embedding(sizes["case"], HINT_WIDTH)
        self.tags = embedding(n_tags + 1, HINT_WIDTH)
        width = settings.word_width + HINT_WIDTH
        self.vectors = self.affixes = self.characters = self.marks = self.entries = None
        if sizes["vector"] > 1:
            self.vectors = embedding(sizes["vector"], settings.word_width).requires_grad_(False)
            width += settings.word_width
        if settings.max_affixes:
            self.affixes = embedding(sizes["affix"], _AFFIX_WIDTH)
            width += _AFFIX_WIDTH
        if settings.characters != "none":
            kind = CharacterCnn if settings.characters == "cnn" else CharacterLstm
            self.characters = kind(sizes["character"], settings.character_width)
            width += self.characters.width
        if settings.hints:
            lengths = features.MAX_LENGTH + 1
            counts = torch.tensor([0, features.N_STRENGTHS, lengths, sizes["stem"], lengths])
            self.mark_offsets = nn.Buffer(counts.cumsum(0)[:-1], persistent=False)
            self.marks = embedding(int(counts.sum()), HINT_WIDTH)
            width += 7 * HINT_WIDTH
        if sizes["entry"] > 1:
            self.entries = embedding(sizes["entry"], HINT_WIDTH)
            width += 2 * HINT_WIDTH
        self.dropout = Dropout(settings.input_dropout)
        self.projection = nn.Linear(width, settings.width)

    def forward(self, ids: Tensor) -> Tensor:
        """Map [forms, columns] to [forms, width], between -1 and 1."""
        parts = [self.words(ids[:, features.WORD]), self.cases(ids[:, features.CASE])]
        if self.vectors:
            parts.append(self.vectors(ids[:, features.VECTOR]))
        if self.affixes:
            parts.append(self.affixes(ids[:, features.AFFIXES]).sum(dim=1))
        if self.characters:
            parts.append(self.characters(ids[:, features.CHARACTERS]))
        if self.marks:
            marks = [features.STRENGTH, features.HEAD_LENGTH, features.STEM, features.ENDING_LENGTH]
            parts.append(self.marks(ids[:, marks] + self.mark_offsets).sum(dim=1))
            tags = ids[:, features.OWN_TAGS.start : features.HEAD_TAGS.stop]
            parts.append(self.tags(tags).flatten(1))
        if self.entries:
            parts.append(self.entries(ids[:, [features.ENTRY, features.HEAD_ENTRY]]).flatten(1))
        vectors: Tensor = self.projection(self.dropout(torch.cat(parts, dim=1).tanh())).tanh()
        return vectors
