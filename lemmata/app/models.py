"""The models that a server offers. A process loads each when it is first asked for."""

import asyncio
import logging
import multiprocessing
import signal
from collections.abc import Callable, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import dataclass

from lemmata.analyzer import Analyzer
from lemmata.app.schemas import refusal
from lemmata.errors import LemmataError, ModelError, SetupError
from lemmata.formats.table import Table
from lemmata.loading import OpenModel, runnable_engines
from lemmata.model.folder import ModelFolder
from lemmata.protocols import Search
from lemmata.runtime.hardware import Hardware
from lemmata.runtime.memory import collect_rarely
from lemmata.runtime.parallel import follow_parent

_WARM_UP = "Ez egy próba, das ist nur ein Test, e nos dá 12 xyzzyek."

logger = logging.getLogger(__name__)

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
            analyzer.analyze(_WARM_UP)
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
        self._loads: dict[str, asyncio.Task[Analyzers]] = {}

    async def analyzers(self, name: str) -> Analyzers:
        """Return a model's analyzers. The first caller starts a thread to load them."""
        if name not in self._loads:
            self._loads[name] = asyncio.create_task(self._load_in_thread(name))
        return await asyncio.shield(self._loads[name])

    async def pick(self, model: str | None, engine: str | None) -> Analyzer:
        """Return the analyzer that a request names, or refuse the request with 422 or 503."""
        model = _chosen("model", model, list(self.folders))
        engine = _chosen("engine", engine, runnable_engines(self.folders[model]))
        try:
            return (await self.analyzers(model))[engine]
        except LemmataError as error:  # its folder has changed since the start, or a GPU is full
            logger.error("%s", error)
            raise refusal(503, f"model '{model}' could not be loaded", retry_after="10") from None

    async def _load_in_thread(self, name: str) -> Analyzers:
        try:
            return await asyncio.to_thread(self._load, self.folders[name])
        except Exception:
            del self._loads[name]  # so that the next request tries again
            raise


def _follow_server() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    follow_parent()


def _chosen(field: str, given: str | None, offered: list[str]) -> str:
    if given is not None and given not in offered:
        raise refusal(422, f"{field} must be one of: {', '.join(offered)}", "body", field)
    return given or offered[0]
