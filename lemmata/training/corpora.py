"""Finds the files to train and to tune on, and keeps what is scored out of training."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from lemmata.errors import InputError
from lemmata.formats.gold import GoldCorpus
from lemmata.formats.normalization import normalize
from lemmata.formats.reader import corpus_files, read_corpus
from lemmata.formats.sentence import CorpusSentence

_SPLITS = {"train": "train", "dev": "dev", "devel": "dev", "test": "test"}
_UD_NAME = re.compile(r"([a-z]{2,3})_\w+-ud-")  # fi_tdt-ud-train.conllu
_MIN_COPIED_WORDS = 8  # a shorter sentence, such as `Thank you.`, recurs by itself

logger = logging.getLogger(__name__)


class HeldOut:
    """Recognizes the sentences of a dev set in other corpora, whatever their files are called."""

    def __init__(self, sentences: Iterable[CorpusSentence]) -> None:
        keys = list(map(_key, sentences))
        self._sentences, self._neighbours = set(keys), set(pairwise(keys))
        self.n_removed = 0

    def removed_from(self, sentences: Iterable[CorpusSentence]) -> Iterator[CorpusSentence]:
        """Yield all but the dev set's sentences. A short one must also have its neighbour there."""
        keyed = chain(((_key(sentence), sentence) for sentence in sentences), [((), None)])
        before: tuple[str, ...] = ()
        for (key, sentence), (after, _) in pairwise(keyed):
            is_in_place = not self._neighbours.isdisjoint([(before, key), (key, after)])
            if is_in_place or (len(key) >= _MIN_COPIED_WORDS and key in self._sentences):
                self.n_removed += 1
            elif sentence:
                yield sentence
            before = key


class Corpora(NamedTuple):
    """Holds the gold data of one training run."""

    train: GoldCorpus
    dev: GoldCorpus | None = None
    dev_sentences: Sequence[CorpusSentence] = ()  # as the files have them, for scoring


def split_files(
    train_paths: Sequence[Path], dev_paths: Sequence[Path]
) -> tuple[list[Path], list[Path]]:
    """Return the train and the dev files. A treebank's folder gives both."""
    train_files = [file for path in train_paths for file in _files(path, "train")]
    dev_files = [file for path in dev_paths for file in _files(path, "dev")]
    if not dev_paths:
        dev_files = [file for path in train_paths for file in _treebank(path).get("dev", [])]
    for split, files in (("train", train_files), ("dev", dev_files)):
        if files and any(map(_treebank, [*train_paths, *dev_paths])):
            logger.info("%s: %s", split, ", ".join(map(str, files)))
    return train_files, dev_files


def read_corpora(train_paths: Sequence[Path], dev_paths: Sequence[Path], encoding: str) -> Corpora:
    """Read each file once, and leave the dev set's sentences out of the training data."""
    train_files, dev_files = split_files(train_paths, dev_paths)
    if not dev_files:
        return Corpora(GoldCorpus.read(train_files, encoding))
    dev_sentences = list(read_corpus(dev_files, encoding))
    dev = GoldCorpus.of(dev_sentences, dev_files)
    held_out = HeldOut(dev_sentences)
    # A file named on both sides is not opened again, since it may be a pipe.
    scored = {file.resolve() for file in dev_files}
    others = [file for file in train_files if file.resolve() not in scored]
    sentences = held_out.removed_from(read_corpus(others, encoding))
    if (first := next(sentences, None)) is None:
        train = GoldCorpus.read(train_files, encoding)
        logger.warning("--dev holds all of the training data, so nothing is tuned or scored")
        return Corpora(train)
    train = GoldCorpus.of(chain([first], sentences), others)
    if held_out.n_removed:
        logger.info("%d training sentences are in the dev set, and left out", held_out.n_removed)
    return Corpora(train, dev, dev_sentences)


def implied_language(train_paths: Sequence[Path]) -> str | None:
    """Return the language in UD's file names, or `und` for a treebank that names none."""
    names = (file.name for path in train_paths for file in _files(path, "train"))
    languages = {found[1] for found in map(_UD_NAME.match, names) if found}
    if not languages and any(map(_treebank, train_paths)):
        return "und"
    return languages.pop() if len(languages) == 1 else None


def _files(path: Path, split: str) -> list[Path]:
    """Return the files of one split, if `path` is a treebank's folder, or else all of them."""
    splits = _treebank(path)
    if not splits or (split == "dev" and len(splits) == 1):
        return corpus_files(path)
    # Beside train files, those of no split may be the sources of all three.
    if files := splits.get(split) or splits.get(""):
        return files
    raise InputError(f"{path} holds no {split} file: name the files to use with --{split}")


def _treebank(path: Path) -> dict[str, list[Path]]:
    """Sort a folder's files by the split that their paths name, if some are for dev or test."""
    splits: dict[str, list[Path]] = {}
    for file in corpus_files(path) if path.is_dir() else ():
        words = re.findall("[a-z]+", str(file.relative_to(path)).lower())
        split = next((_SPLITS[word] for word in reversed(words) if word in _SPLITS), "")
        splits.setdefault(split, []).append(file)
    return splits if splits.keys() & {"dev", "test"} else {}


def _key(sentence: CorpusSentence) -> tuple[str, ...]:
    return tuple(map(normalize, sentence.forms))
