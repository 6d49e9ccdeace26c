"""One vocabulary for source and target: OpenNMT's specials, BPE pieces, markers, then tags."""

import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence

import sentencepiece

from lemmata.document import Tag
from lemmata.errors import reading_model
from lemmata.formats.tags import target_symbols

UNK, PAD, BOS, EOS = range(4)  # OpenNMT's ids
_N_RESERVED = 4 + 256  # the specials, then a piece for each byte
_MAX_LEARNED_CHARS = 100
_WORD_START = "\u2581"

# These are always spelled in bytes. No piece holds `[`, so none can be mistaken for a marker or
# a tag. White space and U+FFE8 are separators to OpenNMT; sentencepiece cannot carry the rest.
_AS_BYTES = re.compile("([\\[\\s\0\uffe8\u2581\u2585\ud800-\udfff])")


class Vocabulary:
    """Maps text and tags to the network's ids, and back."""

    def __init__(self, bpe_model: bytes, tags: Sequence[Tag]) -> None:
        self.bpe_model = bpe_model
        self.tags = list(tags)
        with reading_model("bpe.model"):
            self._bpe = sentencepiece.SentencePieceProcessor()
            self._bpe.load_from_serialized_proto(bpe_model)
        pieces: list[str] = self._bpe.id_to_piece(list(range(self._bpe.get_piece_size())))
        self.n_pieces = len(pieces)
        self.begin, self.end = self.n_pieces, self.n_pieces + 1

        sequences = target_symbols(self.tags)
        tag_symbols = sorted({symbol for sequence in sequences for symbol in sequence})
        self.symbols = list(dict.fromkeys([*pieces, "[Beg]", "[End]", *tag_symbols]))
        self._ids = {symbol: index for index, symbol in enumerate(self.symbols)}
        self.tag_ids = {
            tag: tuple(self._ids[symbol] for symbol in sequence)
            for tag, sequence in zip(self.tags, sequences, strict=True)
        }
        self._first_byte = self._ids["<0x00>"]

    @classmethod
    def train(cls, counts: Mapping[str, int], tags: Sequence[Tag], n_pieces: int) -> "Vocabulary":
        """Learn at most `n_pieces` pieces from the counts of forms and lemmas."""
        parts: Counter[str] = Counter({_WORD_START: 1})
        for text, count in counts.items():
            first, *rest = _AS_BYTES.split(text[:_MAX_LEARNED_CHARS])[::2]
            for part in (_WORD_START + first, *filter(None, rest)):
                parts[part] += count
        n_characters = len(set().union(*parts))
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(f"{part}\t{count}" for part, count in sorted(parts.items())),
            input_format="tsv",
            model_writer=model,
            model_type="bpe",
            vocab_size=max(n_pieces, _N_RESERVED + n_characters),
            hard_vocab_limit=False,
            character_coverage=0.99995,
            byte_fallback=True,
            normalization_rule_name="identity",
            remove_extra_whitespaces=False,
            add_dummy_prefix=False,
            unk_id=UNK,
            pad_id=PAD,
            bos_id=BOS,
            eos_id=EOS,
            pad_piece="<blank>",
            num_threads=1,
            minloglevel=2,
        )
        return cls(model.getvalue(), tags)

    def encode(self, text: str) -> list[int]:
        """Return the pieces of one token. Only the first carries the word-start mark."""
        first, *rest = _AS_BYTES.split(text)
        ids: list[int] = self._bpe.encode(_WORD_START + first)
        for special, plain in zip(rest[::2], rest[1::2], strict=True):
            ids += [self._first_byte + byte for byte in special.encode("utf-8", "surrogatepass")]
            ids += self._bpe.encode(plain)
        return ids

    def decode(self, ids: Sequence[int]) -> str:
        """Return the text that `encode` gave these ids. Bytes that spell nothing give U+FFFD."""
        data = b"".join(
            bytes([index - self._first_byte])
            if self._bpe.is_byte(index)
            else self.symbols[index].replace(_WORD_START, " ").encode()
            for index in ids
        ).removeprefix(b" ")
        try:
            return data.decode("utf-8", "surrogatepass")
        except UnicodeDecodeError:
            return data.decode("utf-8", "replace")

    def splits(self) -> dict[int, list[tuple[int, int]]]:
        """Return, for each merged piece, the pairs of pieces that spell it."""
        splits = {}
        for index in range(_N_RESERVED, self.n_pieces):
            piece = self.symbols[index]
            halves = [(piece[:cut], piece[cut:]) for cut in range(1, len(piece))]
            splits[index] = [
                (self._ids[left], self._ids[right])
                for left, right in halves
                if left in self._ids and right in self._ids
            ]
        return splits

    def line(self, ids: Sequence[int]) -> str:
        """Spell ids as a line of OpenNMT's text files."""
        return " ".join(self.symbols[index] for index in ids)
