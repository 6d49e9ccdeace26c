"""One process that answers requests."""

import asyncio
import ctypes
import logging
import signal
import socket
from collections.abc import Sequence

import uvicorn

from lemmata.app.connection import LimitedConnection
from lemmata.app.models import ModelLoader, ModelPool
from lemmata.app.server import create_app
from lemmata.app.service import Service
from lemmata.app.settings import BACKLOG, ServerSettings
from lemmata.formats.table import Table
from lemmata.model.folder import ModelFolder
from lemmata.runtime.hardware import Hardware

_GRACE_SECONDS = 120  # after SIGTERM, for the requests that were accepted
_POLL_SECONDS = 0.02

logger = logging.getLogger(__name__)


class Worker:
    """Serves on a socket. It loads the default model at once, and the others on demand."""

    def __init__(
        self,
        settings: ServerSettings,
        folders: Sequence[ModelFolder],
        hardware: Hardware,
        lexicon: Table | None,
    ) -> None:
        self._loader = ModelLoader(hardware, lexicon)
        self._service = Service(settings, ModelPool(folders, self._loader.load))
        config = uvicorn.Config(
            create_app(self._service),
            http=LimitedConnection,
            ws="none",
            access_log=False,  # it would hold whatever users put in a URL
            log_level="warning",
            proxy_headers=False,
            backlog=BACKLOG,
            workers=settings.workers,  # on Windows, uvicorn then shares the socket
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        self._server = uvicorn.Server(config)

    def run(self, listener: socket.socket, is_first: bool, checked: ctypes.c_bool) -> None:
        """Serve until SIGTERM.

        The first worker checks the models that are loaded on demand, and then sets `checked`,
        which all workers share.
        """
        # For a signal before uvicorn's own handler is set, and for the one that uvicorn raises
        # again once it has finished, which would make a clean stop fail.
        signal.signal(signal.SIGTERM, lambda *_: setattr(self._server, "should_exit", True))
        # Not uvloop: under overload it kept new connections waiting for seconds. Windows's default
        # loop cannot accept on a shared socket (uvicorn/loops/asyncio.py).
        loop = asyncio.SelectorEventLoop if self._server.config.workers > 1 else None
        with asyncio.Runner(loop_factory=loop) as runner:
            runner.run(self._serve(listener, is_first, checked))

    async def _serve(self, listener: socket.socket, is_first: bool, checked: ctypes.c_bool) -> None:
        serving = asyncio.create_task(self._server.serve([listener]))
        is_ready = False
        try:
            is_ready = await self._load(is_first, checked)
        finally:
            self._service.start(is_ready)
            self._server.should_exit |= not is_ready
            await serving

    async def _load(self, is_first: bool, checked: ctypes.c_bool) -> bool:
        """Return whether every model has run, in this process or in another."""
        models = self._service.models
        default, *others = models.folders.values()
        analyzers, _ = await asyncio.gather(
            models.analyzers(default.name),
            asyncio.to_thread(self._loader.check, others if is_first else []),
        )
        if others:
            await models.detector()
        if is_first:
            checked.value = True
        while not checked.value:
            if self._server.should_exit:
                return False
            await asyncio.sleep(_POLL_SECONDS)
        devices = " and ".join(sorted({analyzer.device for analyzer in analyzers.values()}))
        logger.info("ready on %s: %s", devices, ", ".join(models.folders))
        return True
