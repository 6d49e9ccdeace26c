"""A pretrained encoder adds what it makes of each word to the word's own vector."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer
from torch import Tensor, nn

from lemmata.crf.chain import Ints
from lemmata.crf.engine import Context
from lemmata.crf.labels import Labels
from lemmata.crf.network import CrfNetwork
from lemmata.crf.settings import CrfSettings
from lemmata.runtime.batching import length_mask, pad

_MAX_WORD_CHARS = 100
_MAX_WORD_PIECES = 8  # a longer word loses its middle
_MAX_PIECES = 250  # a longer sentence is read in several rows


class Pieces(Context):
    """Splits words into the encoder's pieces, for `TransformerNetwork.read`."""

    def __init__(self, tokenizer: Tokenizer, config: Any) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a user's `</s>` is text
        self._tokenizer = tokenizer
        self._padding = getattr(config, "pad_token_id", None) or 0
        frame = tokenizer.encode(["a"], is_pretokenized=True)
        own = [at for at, word in enumerate(frame.word_ids) if word is not None]
        self._before, self._after = frame.ids[: own[0]], frame.ids[own[-1] + 1 :]
        self._stand_in = frame.ids[own[0]]
        self._room = min(_MAX_PIECES, getattr(config, "max_position_embeddings", 512) - 4)

    def size(self, forms: Sequence[str]) -> int:
        """Return the number of pieces in a sentence."""
        return sum(map(len, self._split(forms)))

    def inputs(self, sentences: Sequence[Sequence[str]]) -> tuple[Ints, Ints, Ints]:
        """Return ids and mask [rows, pieces], and words' end pieces [time, sentences, 2]."""
        rows: list[list[int]] = []
        places = np.zeros((max(map(len, sentences)), len(sentences), 3), dtype=np.int64)
        for column, forms in enumerate(sentences):
            rows.append(list(self._before))
            for time, pieces in enumerate(self._split(forms)):
                if len(rows[-1]) + len(pieces) > self._room:
                    rows.append(list(self._before))
                places[time, column] = len(rows) - 1, len(rows[-1]), len(rows[-1]) + len(pieces) - 1
                rows[-1] += pieces
        ids, lengths = pad([row + self._after for row in rows], self._padding)
        mask = length_mask(lengths).T.astype(np.int64, order="C")
        return ids, mask, places[:, :, :1] * ids.shape[1] + places[:, :, 1:]

    def _split(self, forms: Sequence[str]) -> list[list[int]]:
        texts = [form[:_MAX_WORD_CHARS].encode(errors="replace").decode() for form in forms]
        encoded = self._tokenizer.encode(texts, is_pretokenized=True, add_special_tokens=False)
        words: list[list[int]] = [[] for _ in forms]
        for word, piece in zip(encoded.word_ids, encoded.ids, strict=True):
            words[word or 0].append(piece)
        for pieces in words:
            del pieces[_MAX_WORD_PIECES // 2 : -_MAX_WORD_PIECES // 2]
        return [pieces or [self._stand_in] for pieces in words]


class TransformerNetwork(CrfNetwork):
    """Extends `CrfNetwork` with a pretrained encoder."""

    def __init__(
        self, pretrained: Any, settings: CrfSettings, sizes: Mapping[str, int], labels: Labels
    ) -> None:
        super().__init__(settings, sizes, labels)
        self.pretrained = pretrained
        self.from_pieces = nn.Linear(2 * pretrained.config.hidden_size, settings.width)

    def read(self, vectors: Tensor, lengths: Tensor, *pieces: Tensor) -> tuple[Tensor, Tensor]:
        """Add the states of each word's first and last piece to its vector, and read on."""
        if not pieces:  # the head's own epochs
            return super().read(vectors, lengths)
        ids, mask, ends = pieces
        states = self.pretrained(input_ids=ids, attention_mask=mask).last_hidden_state
        words = self.dropout(states.flatten(0, 1)[ends].flatten(2))
        added = nn.functional.pad(
            self.from_pieces(words), (0, 0, 0, 0, 0, len(vectors) - len(ends))
        )
        return super().read(vectors + added.tanh(), lengths)
