"""Opens a model folder as analyzers."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lemmata.analyzer import Analyzer
from lemmata.engines import ENGINES
from lemmata.errors import InputError, reading_model
from lemmata.formats.table import Table
from lemmata.lemmas.lemmatizer import Lemmatizer
from lemmata.lemmas.lexicon import Lexicon
from lemmata.migration import migrated
from lemmata.model.folder import ModelFolder
from lemmata.protocols import Engine, Resources, Search
from lemmata.runtime.hardware import Hardware, may_have_cuda
from lemmata.text.segmenter import Segmenter

DECODINGS = ("grounded", "free")

_Path = str | os.PathLike[str]

logger = logging.getLogger(__name__)


def load(
    model: _Path = "hu",
    engine: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    lexicon: _Path | Iterable[Sequence[str]] | None = None,
    *,
    analyser: _Path | None = None,
    decoding: str = "grounded",
    beam: int | None = None,
    encoding: str = "utf-8",
) -> Analyzer:
    """Open a bundled model or a model folder. docs/library.md describes the arguments."""
    if decoding not in DECODINGS:
        raise InputError(f"decoding must be one of {', '.join(DECODINGS)}, not '{decoding}'")
    hardware = Hardware(device, threads)
    search = Search(free=decoding == "free", beam=beam)
    folder = ModelFolder.open(model)
    engines = runnable_engines(folder)
    if search.free:
        engine = engine or next((name for name in engines if ENGINES[name].decodes_freely), None)
    engine = engine or next(iter(engines), folder.card.engines[0])
    if engine not in engines:
        raise InputError(
            f"model '{folder.name}' has no engine '{engine}' that this Lemmata runs "
            f"(it has: {', '.join(engines) or 'none'})"
        )
    if search.free and not ENGINES[engine].decodes_freely:
        able = " or ".join(name for name, spec in ENGINES.items() if spec.decodes_freely)
        raise InputError(f"free decoding needs the {able} engine")
    table: Table | None
    if isinstance(lexicon, str | os.PathLike):
        table = Table.read(Path(lexicon), encoding)
    else:
        table = None if lexicon is None else Table.of_entries(lexicon)
    advice = None if analyser is None else Table.read(Path(analyser), encoding)
    return OpenModel(folder, hardware, search, table, advice).analyzer(engine)


def runnable_engines(folder: ModelFolder) -> list[str]:
    """Return the model's engines that this Lemmata has, the default first."""
    return [name for name in folder.card.engines if name in ENGINES]


class OpenModel:
    """Makes the analyzers of one model, which share its lemmatizer, segmenter and networks."""

    def __init__(
        self,
        folder: ModelFolder,
        hardware: Hardware,
        search: Search,
        lexicon: Table | None = None,
        analyser: Table | None = None,
        *,
        shared_lexicon: bool = False,
    ) -> None:
        """An entry that fits no tag is an error, unless other models have the lexicon too."""
        with reading_model(f"folder {folder.path}"):
            folder, dictionary = migrated(folder)
            self._lemmatizer = Lemmatizer.load(folder, analyser, dictionary)
            corpus = self._lemmatizer.corpus
            forms = lexicon.by_form if lexicon else ()
            self._segmenter = Segmenter.load(folder, self._lemmatizer.sources, forms)
        self._folder, self._hardware, self._search = folder, hardware, search
        table = lexicon.resolved(corpus.tags, strict=not shared_lexicon) if lexicon else None
        self._lexicon = Lexicon(table, corpus) if table else None
        self._engines: dict[str, Engine] = {}

    def analyzer(self, engine: str) -> Analyzer:
        """Return the analyzer of one of the model's engines."""
        with reading_model(f"folder {self._folder.path}"):
            backend = self._engine(engine)
        device = ENGINES[engine].device(self._folder, self._hardware)
        if self._hardware.device == "auto" and may_have_cuda():
            logger.info("%s %s runs on %s", self._folder.name, engine, device)
        parts = (backend, self._lemmatizer, self._segmenter, self._lexicon)
        return Analyzer(self._folder, engine, device, *parts)

    def _engine(self, name: str) -> Engine:
        if name not in self._engines:
            spec = ENGINES[name]
            hardware = replace(self._hardware, device=spec.device(self._folder, self._hardware))
            resources = self._folder, self._lemmatizer, hardware, self._search, self._engine
            self._engines[name] = spec.load(Resources(*resources))
        return self._engines[name]
