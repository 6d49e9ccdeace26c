"""A Dask client: of a cluster that the user runs, or of processes started here on loopback."""

import logging
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory

import dask.config
from distributed import Client, KilledWorker, LocalCluster, WorkerPlugin
from distributed.comm.core import CommClosedError

from lemmata.errors import SetupError
from lemmata.runtime.hardware import usable_cores

_CONNECT_SECONDS = 10
_DASK_SETTINGS = {
    # Dask keeps its last thousand messages, and each of ours holds a block of text.
    "distributed.admin.low-level-log-length": 0,
    # Tagging holds Python's lock for long stretches, which Dask would sample and report.
    "distributed.worker.profile.enabled": False,
    "logging.distributed": "error",
}

logger = logging.getLogger(__name__)


@contextmanager
def connect(scheduler: str | None, workers: int | None) -> Iterator[Client]:
    """Yield a client of the scheduler, or else of a local cluster that ends with it."""
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_DASK_SETTINGS))
        logging.getLogger("distributed").setLevel(logging.ERROR)
        address = scheduler or _start_local(stack, workers or usable_cores())
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
        try:
            yield stack.enter_context(client)
        except (KilledWorker, CancelledError, CommClosedError) as error:
            raise SetupError(
                f"the Dask cluster failed ({type(error).__name__}): the same command resumes"
            ) from None


@contextmanager
def installed(client: Client, plugin: WorkerPlugin, name: str) -> Iterator[None]:
    """Give all workers a plugin, and take it off the cluster again however the job ends."""
    if not client.nthreads():
        logger.info("waiting for a worker to join")
    try:
        client.register_plugin(plugin)
        yield
    finally:
        with suppress(Exception):  # the cluster may be gone, and the job's own error says more
            client.unregister_worker_plugin(name)


def _start_local(stack: ExitStack, n_workers: int) -> LocalCluster:
    folder = stack.enter_context(TemporaryDirectory(prefix="lemmata-"))
    with _ignoring_ctrl_c():
        cluster: LocalCluster = stack.enter_context(
            LocalCluster(
                n_workers=n_workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                local_directory=folder,
                memory_limit=None,
                silence_logs=logging.CRITICAL,
            )
        )
    return cluster


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Make the processes that start meanwhile ignore Ctrl-C, so that the driver alone ends them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
