"""Writes an encoder's vectors of whole words: python -m recipes.en.vectors ENCODER OUT.vec"""

import sys
from pathlib import Path

from transformers import AutoModel, AutoTokenizer

_WORD_START = "Ġ"  # in RoBERTa's vocabulary, whose order is that of frequency
_SCALE = 100  # whole numbers keep the file small


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    matrix = AutoModel.from_pretrained(sys.argv[1]).get_input_embeddings().weight.detach()
    vocabulary = AutoTokenizer.from_pretrained(sys.argv[1]).get_vocab()
    rows: dict[str, int] = {}
    for piece in sorted(vocabulary, key=vocabulary.get):
        word = piece.removeprefix(_WORD_START)
        is_whole = word != piece and word.isascii() and word.isalpha()
        if is_whole and (word.islower() or word.lower() not in rows):
            rows[word.lower()] = vocabulary[piece]
    with Path(sys.argv[2]).open("w", encoding="utf-8") as file:
        for word, row in rows.items():
            print(
                word, " ".join(map(str, (_SCALE * matrix[row]).round().int().tolist())), file=file
            )


if __name__ == "__main__":
    main()
