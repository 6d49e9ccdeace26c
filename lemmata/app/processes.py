"""Runs the server: one process, or several that share a socket."""

import ctypes
import logging
import multiprocessing
import os
import signal
import socket
import sys
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory
from typing import Any

from lemmata.app.settings import BACKLOG, ServerSettings
from lemmata.auto import AUTO
from lemmata.errors import InputError, LemmataError, SetupError
from lemmata.formats.table import Table
from lemmata.loading import check_shared_lexicon, open_folders
from lemmata.model.folder import ModelFolder
from lemmata.progress import log_to_stderr
from lemmata.runtime.hardware import Hardware, usable_cores
from lemmata.runtime.parallel import follow_parent

logger = logging.getLogger(__name__)

_RunWorker = Callable[[bool, ctypes.c_bool], None]  # the last two arguments of `Worker.run`


def serve(settings: ServerSettings) -> None:
    """Run the server until it is stopped. What is quick to check fails before the port opens."""
    opened = (folder for name in settings.model or [AUTO] for folder in open_folders(name))
    folders = list({folder.path: folder for folder in opened}.values())
    names = [folder.name for folder in folders]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two models are named '{twice[0]}': rename one's folder")
    lexicon = Table.read(settings.lexicon, settings.encoding) if settings.lexicon else None
    if lexicon:
        check_shared_lexicon(lexicon, folders)
    settings = settings.model_copy(update={"workers": settings.workers or usable_cores()})
    hardware = Hardware(settings.device, settings.threads or (1 if settings.workers > 1 else None))
    with _listen(settings.host, settings.port) as listener:
        run_worker = partial(_run_worker, (settings, folders, hardware, lexicon), listener)
        if settings.workers == 1:
            run_worker(True, ctypes.c_bool())
        else:
            _supervise(run_worker, settings.workers, listener)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise SetupError(f"cannot listen on {host} port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    shown = f"[{host}]" if ":" in host else host
    logger.info("listening on http://%s:%d", shown, listener.getsockname()[1])
    return listener


def _run_worker(
    setup: tuple[ServerSettings, list[ModelFolder], Hardware, Table | None],
    listener: socket.socket,
    is_first: bool,
    checked: ctypes.c_bool,
) -> None:
    from lemmata.app.worker import Worker  # a supervisor does without the web stack's memory

    Worker(*setup).run(listener, is_first, checked)


def _run_child(run_worker: _RunWorker, is_first: bool, checked: ctypes.c_bool) -> None:
    log_to_stderr()
    follow_parent()
    try:
        run_worker(is_first, checked)
    except LemmataError as error:
        sys.exit(f"lemmata: {error}")
    except KeyboardInterrupt:
        pass


def _supervise(run_worker: _RunWorker, n_workers: int, listener: socket.socket) -> None:
    """Run the workers until one ends, so that whatever started the server can start it again.

    uvicorn's supervisor will not do: it keeps the port open while its workers finish, restarts a
    dead one for ever, and does not give its failure as the exit status.
    """
    context = multiprocessing.get_context("spawn")
    checked: Any = context.RawValue(ctypes.c_bool)
    children: list[BaseProcess] = []
    was_stopped = False

    def stop_children() -> None:
        for child in children:
            child.terminate()

    def on_sigterm(*_: object) -> None:
        nonlocal was_stopped
        was_stopped = True
        stop_children()

    signal.signal(signal.SIGTERM, on_sigterm)
    with TemporaryDirectory(prefix="lemmata-metrics-") as shared:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared
        try:
            while len(children) < n_workers and not was_stopped:
                child = context.Process(target=_run_child, args=(run_worker, not children, checked))
                child.start()
                children.append(child)
            listener.close()  # the port closes only when no process holds it
            if not was_stopped:
                wait([child.sentinel for child in children])
        finally:
            stop_children()
            for started in children:
                started.join()
    # SIGTERM ends a worker that has not yet set its handler.
    failures = [child.exitcode for child in children if child.exitcode not in (0, -signal.SIGTERM)]
    if failures or not was_stopped:
        status = f" with status {failures[0]}" if failures else ""
        raise SetupError(f"a worker process ended{status}, so the server has stopped")
