"""A model-labelled corpus, which is streamed and never held in memory."""

import hashlib
import random
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path

from lemmata.errors import InputError
from lemmata.formats.gold import GoldWord, gold_words
from lemmata.formats.reader import corpus_files, read_corpus
from lemmata.formats.sentence import CorpusSentence
from lemmata.workspace import JOB_NAME

MANIFEST_NAME = "manifest.json"


class SyntheticCorpus:
    """Reads the output of `lemmata synth`, or any corpus that stands in for it.

    `select` may leave sentences out of each pass.
    """

    def __init__(
        self,
        path: Path,
        select: Callable[[Iterator[CorpusSentence]], Iterable[CorpusSentence]] = iter,
    ) -> None:
        if (path / JOB_NAME).exists() and not (path / MANIFEST_NAME).exists():
            raise InputError(f"{path} is unfinished: repeat the synth command that began it")
        self.path = path
        self._select = select
        self._files = corpus_files(path)

    def checksum(self) -> str:
        """Return a digest of the corpus's files."""
        digest = hashlib.sha256()
        for path in self._files:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def sentences(self, rng: random.Random | None = None) -> Iterator[list[GoldWord]]:
        """Yield each sentence once. With `rng`, the files come in a random order."""
        files = rng.sample(self._files, len(self._files)) if rng else self._files
        return map(gold_words, self._select(read_corpus(files)))

    def endless(
        self, seed: int, is_usable: Callable[[list[GoldWord]], bool]
    ) -> Iterator[tuple[list[GoldWord], random.Random]]:
        """Yield the usable sentences over and over, each pass in another seeded order of files.

        `words, rng = next(corpus.endless(seed, is_usable))` also gives that pass's generator,
        for a caller that samples among the words.
        """
        for lap in count():
            rng = random.Random(f"{seed} synthetic {lap}")
            words = None
            for words in filter(is_usable, self.sentences(rng)):
                yield words, rng
            if words is None:
                raise InputError(f"no sentence in {self.path} has the tags of the gold corpus")
