"""What runs on a Dask worker. Workers need Lemmata, but no file of the job's."""

import gzip
import logging
import pickle
import threading
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from distributed import WorkerPlugin, get_worker

from lemmata import __version__
from lemmata.analyzer import Analyzer
from lemmata.errors import SetupError
from lemmata.formats.writer import as_conllu
from lemmata.loading import load
from lemmata.model.folder import write_files
from lemmata.text.segmenter import Segment

ANALYSER_NAME = "analyser.tsv"
_LOADING = threading.Lock()


class Teacher(WorkerPlugin):
    """A model's files, which the scheduler hands to every worker, also to one that joins later."""

    def __init__(self, name: str, files: Mapping[str, bytes], engine: str, device: str) -> None:
        self.name = name
        self._files = files
        self._engine = engine
        self._device = device
        self._version = __version__
        self._analyzer: Analyzer | None = None

    def analyzer(self) -> Analyzer:
        """Return the model, which is loaded on first use."""
        with _LOADING:
            self._analyzer = self._analyzer or self._load()
            return self._analyzer

    def _load(self) -> Analyzer:
        if self._version != __version__:
            raise SetupError(f"a worker has Lemmata {__version__}; the job needs {self._version}")
        logging.getLogger("lemmata").setLevel(logging.ERROR)  # the driver has said it all
        with TemporaryDirectory(dir=get_worker().local_directory) as scratch:
            folder = Path(scratch)
            write_files(folder, self._files)
            analyser = folder / ANALYSER_NAME if ANALYSER_NAME in self._files else None
            return load(folder, self._engine, self._device, threads=1, analyser=analyser)


def label(sentences: bytes, teacher: str, shard: int, min_confidence: float) -> bytes:
    """Return a shard: gzipped CoNLL-U of the sentences whose every word is sure enough.

    The sentences come pickled, since Dask would look into every item of a list.
    """
    analyzer = cast(Teacher, get_worker().plugins[teacher]).analyzer()
    segments: list[Segment] = pickle.loads(sentences)
    text = "".join(
        as_conllu(sentence, f"{shard}-{number}")
        for number, sentence in enumerate(analyzer.annotate(segments), 1)
        if min(sentence.confidences(), default=1) >= min_confidence
    )
    return gzip.compress(text.encode(), compresslevel=5, mtime=0)
