"""The models that a server offers. A process loads each when it is first asked for."""

import asyncio
import multiprocessing
import signal
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from lemmata.analyzer import Analyzer
from lemmata.app.schemas import refusal
from lemmata.auto import AUTO
from lemmata.document import Tag
from lemmata.errors import ModelError, SetupError
from lemmata.formats.table import Table
from lemmata.lemmas.detection import LanguageDetector, tags_of
from lemmata.loading import OpenModel, runnable_engines
from lemmata.model.folder import ModelFolder
from lemmata.protocols import Search
from lemmata.runtime.hardware import Hardware
from lemmata.runtime.memory import collect_rarely
from lemmata.runtime.parallel import follow_parent

_WARM_UP = "Ez egy próba, das ist nur ein Test, e nos dá 12 xyzzyek."

_Given = TypeVar("_Given")
_Loaded = TypeVar("_Loaded")

Analyzers = dict[str, Analyzer]  # of one model, by engine, the default first


@dataclass(frozen=True)
class ModelLoader:
    """Loads models with the server's hardware and lexicon."""

    hardware: Hardware
    lexicon: Table | None = None

    def load(self, folder: ModelFolder) -> Analyzers:
        """Load each of a model's engines, and run it once."""
        model = OpenModel(folder, self.hardware, Search(), self.lexicon, shared_lexicon=True)
        analyzers = {engine: model.analyzer(engine) for engine in runnable_engines(folder)}
        if not analyzers:
            raise ModelError(f"model '{folder.name}' has no engine that this Lemmata runs")
        for analyzer in analyzers.values():
            analyzer.analyze(_WARM_UP).to_dict()
        collect_rarely()
        return analyzers

    def check(self, folders: Sequence[ModelFolder]) -> None:
        """Load and run the models in a process of their own, whose end frees their memory."""
        if not folders:
            return
        context = multiprocessing.get_context("spawn")
        try:
            with ProcessPoolExecutor(1, context, _follow_server) as pool:
                list(pool.map(self._load_and_drop, folders))
        except BrokenProcessPool:
            raise SetupError("the process that checks the models was killed") from None

    def _load_and_drop(self, folder: ModelFolder) -> None:
        self.load(folder)


class ModelPool:
    """The offered models, and the analyzers of those that are loaded. It lives on the event loop.

    `folders` has every model by name, the default first, whether it is loaded or not.
    """

    def __init__(
        self, folders: Sequence[ModelFolder], load: Callable[[ModelFolder], Analyzers]
    ) -> None:
        self.folders = {folder.name: folder for folder in folders}
        self._load = load
        self._loads: dict[Hashable, asyncio.Task[Any]] = {}
        self._engines = {folder.name: runnable_engines(folder) for folder in folders}

    async def analyzers(self, name: str) -> Analyzers:
        """Return a model's analyzers."""
        return await self._loaded(name, self._load, self.folders[name])

    async def detector(self) -> LanguageDetector:
        """Return what finds a text's model among the offered ones."""
        return await self._loaded(LanguageDetector, LanguageDetector, [*self.folders.values()])

    async def tags(self) -> list[Tag]:
        """Return the tags of all offered models."""
        return await self._loaded(tags_of, tags_of, [*self.folders.values()])

    def named(self, model: str | None, engine: str | None) -> str | None:
        """Return the one model that a request can get, or None if its texts decide.

        A model or an engine that is not offered is refused with 422.
        """
        names = list(self.folders)
        if model in self.folders:
            names = [model]
        else:
            _chosen("model", model, [AUTO, *names])
        _chosen("engine", engine, list(dict.fromkeys(e for n in names for e in self._engines[n])))
        return names[0] if len(names) == 1 else None

    async def pick(self, model: str, engine: str | None) -> Analyzer:
        """Return a model's analyzer, or refuse the request with 422 if it lacks the engine."""
        engine = _chosen("engine", engine, self._engines[model], f" for the model '{model}'")
        return (await self.analyzers(model))[engine]

    async def _loaded(
        self, key: Hashable, load: Callable[[_Given], _Loaded], given: _Given
    ) -> _Loaded:
        """Return `load(given)`. The first caller with a key starts a thread for it."""

        async def load_in_thread() -> _Loaded:
            try:
                return await asyncio.to_thread(load, given)
            except Exception:
                del self._loads[key]  # so that the next request tries again
                raise

        if key not in self._loads:
            self._loads[key] = asyncio.create_task(load_in_thread())
        task: asyncio.Task[_Loaded] = self._loads[key]
        return await asyncio.shield(task)


def _follow_server() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    follow_parent()


def _chosen(field: str, given: str | None, offered: list[str], case: str = "") -> str:
    if given is not None and given not in offered:
        raise refusal(422, f"{field}{case} must be one of: {', '.join(offered)}", "body", field)
    return given or offered[0]
