"""Opens model folders as analyzers."""

import logging
import os
import threading
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal, overload

from lemmata.analyzer import Analyzer, BaseAnalyzer
from lemmata.auto import AUTO, AutoAnalyzer
from lemmata.engines import ENGINES
from lemmata.errors import InputError, reading_model
from lemmata.formats.table import Table
from lemmata.lemmas.detection import tags_of
from lemmata.lemmas.lemmatizer import Lemmatizer
from lemmata.lemmas.lexicon import Lexicon
from lemmata.migration import migrated
from lemmata.model.folder import ModelFolder, bundled_names
from lemmata.protocols import Engine, Resources, Search
from lemmata.results import SentenceBuilder
from lemmata.runtime.hardware import Hardware, may_have_cuda
from lemmata.runtime.memory import collector_paused
from lemmata.text.segmenter import Segmenter

DECODINGS = ("grounded", "free")
_N_UNPICKLED = 4  # analyzers that a process keeps for the next pickle with their settings

_Path = str | os.PathLike[str]
_Lexicon = _Path | Iterable[Sequence[str]] | None

logger = logging.getLogger(__name__)
_unpickling = threading.Lock()  # a Dask worker's threads all begin by unpickling the same


@overload
def load(  # type: ignore[overload-overlap]
    model: Literal["auto"], *settings: Any, **named: Any
) -> AutoAnalyzer: ...


@overload
def load(
    model: _Path = ...,
    engine: str | None = ...,
    device: str = ...,
    threads: int | None = ...,
    lexicon: _Lexicon = ...,
    *,
    analyser: _Path | None = ...,
    decoding: str = ...,
    beam: int | None = ...,
    encoding: str = ...,
) -> Analyzer: ...


def load(
    model: _Path = "hu",
    engine: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    lexicon: _Lexicon = None,
    *,
    analyser: _Path | None = None,
    decoding: str = "grounded",
    beam: int | None = None,
    encoding: str = "utf-8",
) -> BaseAnalyzer:
    """Open a bundled model or a model folder; with "auto", each text gets its language's model.

    docs/library.md describes the arguments.
    """
    if decoding not in DECODINGS:
        raise InputError(f"decoding must be one of {', '.join(DECODINGS)}, not '{decoding}'")
    hardware = Hardware(device, threads)
    search = Search(free=decoding == "free", beam=beam)
    folders = open_folders(model)
    _check_engine(folders, engine, search)
    table: Table | None
    if isinstance(lexicon, str | os.PathLike):
        table = Table.read(Path(lexicon), encoding)
    else:
        table = None if lexicon is None else Table.of_entries(lexicon)
    advice = None if analyser is None else Table.read(Path(analyser), encoding)

    # What a pickle holds. A lexicon goes by its entries, since other machines lack its path; an
    # analyser's table is too large for that.
    entries = table and tuple(
        (form, entry.lemma, entry.tags) for form, own in table.by_form.items() for entry in own
    )
    reopen = partial(
        _unpickled,
        model=model if model in (AUTO, *bundled_names()) else str(folders[0].path),
        engine=engine,
        device=device,
        threads=threads,
        lexicon=entries,
        analyser=analyser and os.path.abspath(analyser),
        decoding=decoding,
        beam=beam,
        encoding=encoding,
    )

    def open_analyzer(folder: ModelFolder) -> Analyzer:
        chosen = _engine_of(folder, engine, search)
        opened = OpenModel(folder, hardware, search, table, advice, shared_lexicon=model == AUTO)
        analyzer = opened.analyzer(chosen)
        analyzer.reopen = partial(reopen, folder.name)
        return analyzer

    if model != AUTO:
        return open_analyzer(folders[0])
    if table:
        check_shared_lexicon(table, folders)
    auto = AutoAnalyzer(folders, open_analyzer, on_gpu=device == "cuda")
    auto.reopen = reopen
    return auto


def open_folders(model: _Path) -> list[ModelFolder]:
    """Return the folders that `model` stands for: its own, or for "auto" all bundled ones."""
    return [ModelFolder.open(name) for name in (bundled_names() if model == AUTO else [model])]


def check_shared_lexicon(lexicon: Table, folders: Sequence[ModelFolder]) -> None:
    """Refuse an entry that can apply with none of the models, and name its row."""
    has_tags = any(entry.parts for entries in lexicon.by_form.values() for entry in entries)
    lexicon.resolved(tags_of(folders) if has_tags else [])


def _check_engine(folders: Sequence[ModelFolder], engine: str | None, search: Search) -> None:
    """Refuse an engine that none of the models has."""
    having = (folder for folder in folders if engine in runnable_engines(folder))
    _engine_of(next(having, folders[0]), engine, search)


def _engine_of(folder: ModelFolder, engine: str | None, search: Search) -> str:
    """Return the engine that was asked for, or else the model's best for this search."""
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
    return engine


def _unpickled(name: str | None = None, /, **settings: Any) -> BaseAnalyzer:
    """Load an analyzer, or its model `name`, unless this process has unpickled the same.

    Users' saved pickles call this function, so its name and its arguments must stay.
    """
    cards = tuple(folder.card.model_dump_json() for folder in open_folders(settings["model"]))
    advice_time = settings["analyser"] and os.path.getmtime(settings["analyser"])
    with _unpickling:
        analyzer = _load_once((cards, advice_time), **settings)
    return copy(analyzer.named(name) if name else analyzer)


@lru_cache(_N_UNPICKLED)
def _load_once(_version: object, **settings: Any) -> BaseAnalyzer:
    analyzer: BaseAnalyzer = load(**settings)
    return analyzer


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
        with collector_paused(), reading_model(f"folder {folder.path}"):
            folder, dictionary = migrated(folder)
            self._lemmatizer = Lemmatizer.load(folder, analyser, dictionary)
            corpus = self._lemmatizer.corpus
            forms = lexicon.by_form if lexicon else ()
            self._segmenter = Segmenter.load(folder, self._lemmatizer.sources, forms)
        self._builder = SentenceBuilder(self._lemmatizer.sources, self._lemmatizer.formation)
        self._folder, self._hardware, self._search = folder, hardware, search
        table = lexicon.resolved(corpus.tags, strict=not shared_lexicon) if lexicon else None
        self._lexicon = Lexicon(table, corpus) if table else None
        self._engines: dict[str, Engine] = {}

    def analyzer(self, engine: str) -> Analyzer:
        """Return the analyzer of one of the model's engines."""
        with collector_paused(), reading_model(f"folder {self._folder.path}"):
            backend = self._engine(engine)
        device = ENGINES[engine].device(self._folder, self._hardware)
        if self._hardware.device == "auto" and may_have_cuda():
            logger.info("%s %s runs on %s", self._folder.name, engine, device)
        parts = (backend, self._lemmatizer, self._segmenter, self._builder, self._lexicon)
        return Analyzer(self._folder, engine, device, *parts)

    def _engine(self, name: str) -> Engine:
        if name not in self._engines:
            spec = ENGINES[name]
            hardware = replace(self._hardware, device=spec.device(self._folder, self._hardware))
            resources = self._folder, self._lemmatizer, hardware, self._search, self._engine
            self._engines[name] = spec.load(Resources(*resources))
        return self._engines[name]
