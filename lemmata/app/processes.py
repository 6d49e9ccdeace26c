"""Runs the server: one process, or several that share a socket."""

import asyncio
import logging
import multiprocessing
import os
import signal
import socket
import sys
from multiprocessing.connection import wait
from tempfile import TemporaryDirectory

from lemmata.analyzer import Analyzer
from lemmata.app.settings import ServerSettings
from lemmata.errors import InputError, LemmataError, SetupError
from lemmata.formats.table import Table
from lemmata.loading import OpenModel, runnable_engines
from lemmata.model.folder import ModelFolder, bundled_names
from lemmata.progress import log_to_stderr
from lemmata.protocols import Search
from lemmata.runtime.hardware import Hardware, usable_cores
from lemmata.runtime.memory import calm_collector
from lemmata.runtime.parallel import follow_parent

_BACKLOG = 2048
_GRACE_SECONDS = 120  # after SIGTERM, for clients that never take their answers
_WARM_UP = "Ez egy próba, das ist nur ein Test, e nos dá 12 xyzzyek."

logger = logging.getLogger(__name__)


def serve(settings: ServerSettings) -> None:
    """What can be checked quickly is checked before the port opens."""
    folders = [ModelFolder.open(name) for name in dict.fromkeys(settings.model or bundled_names())]
    names = [folder.name for folder in folders]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two models are named '{twice[0]}': rename one's folder")
    lexicon = Table.read(settings.lexicon, settings.encoding) if settings.lexicon else None
    n_workers = settings.workers or usable_cores()
    hardware = Hardware(settings.device, settings.threads or (1 if n_workers > 1 else None))
    host = settings.host
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, settings.port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise SetupError(f"cannot listen on {host} port {settings.port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    shown = f"[{host}]" if ":" in host else host
    logger.info("listening on http://%s:%d", shown, listener.getsockname()[1])
    worker = _Worker(settings, folders, lexicon, hardware, listener)
    with listener:
        if n_workers == 1:
            worker.run()
        else:
            _supervise(worker, n_workers)


class _Worker:
    def __init__(
        self,
        settings: ServerSettings,
        folders: list[ModelFolder],
        lexicon: Table | None,
        hardware: Hardware,
        listener: socket.socket,
    ) -> None:
        self._settings, self._folders, self._lexicon = settings, folders, lexicon
        self._hardware, self._listener = hardware, listener

    def run(self) -> None:
        # uvicorn raises the signal again once it has finished, which would make a clean stop fail.
        signal.signal(signal.SIGTERM, lambda *_: None)
        # Not uvloop: under overload it kept new connections waiting for seconds.
        asyncio.run(self._serve())

    def run_as_child(self) -> None:
        log_to_stderr()
        follow_parent()
        try:
            self.run()
        except LemmataError as error:
            sys.exit(f"lemmata: {error}")
        except KeyboardInterrupt:
            pass

    async def _serve(self) -> None:
        import uvicorn

        from lemmata.app.server import create_app
        from lemmata.app.service import Service

        service = Service(self._settings)
        config = uvicorn.Config(
            create_app(service),
            access_log=False,  # it would hold whatever users put in a URL
            log_level="warning",
            ws="none",
            proxy_headers=False,
            backlog=_BACKLOG,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        server = uvicorn.Server(config)
        serving = asyncio.create_task(server.serve([self._listener]))
        analyzers: list[Analyzer] = []
        try:
            analyzers = await asyncio.to_thread(self._load)
        finally:
            service.open(analyzers)
            server.should_exit |= not analyzers
            await serving

    def _load(self) -> list[Analyzer]:
        analyzers: list[Analyzer] = []
        for folder in self._folders:
            model = OpenModel(folder, self._hardware, Search(), self._lexicon)
            analyzers += map(model.analyzer, runnable_engines(folder))
        for analyzer in analyzers:
            analyzer.analyze(_WARM_UP)
        calm_collector()
        device = " and ".join(sorted({analyzer.device for analyzer in analyzers}))
        logger.info("ready on %s: %s", device, ", ".join(folder.name for folder in self._folders))
        return analyzers


def _supervise(worker: _Worker, n_workers: int) -> None:
    """When one process ends they all do, and whatever started the server can start it again."""
    with TemporaryDirectory(prefix="lemmata-metrics-") as shared:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared
        context = multiprocessing.get_context("spawn")
        children = [context.Process(target=worker.run_as_child) for _ in range(n_workers)]
        for child in children:
            child.start()

        def stop(*_: object) -> None:
            for child in children:
                child.terminate()

        signal.signal(signal.SIGTERM, stop)
        try:
            wait([child.sentinel for child in children])
        finally:
            stop()
            for child in children:
                child.join()
    if any(child.exitcode not in (0, -signal.SIGTERM) for child in children):
        raise SetupError("a worker process ended with an error")
