"""A Dask client: of a cluster that the user runs, or of processes started here on loopback."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory

import dask.config
from distributed import Client, KilledWorker, LocalCluster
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


@contextmanager
def connect(scheduler: str | None, workers: int | None) -> Iterator[Client]:
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_DASK_SETTINGS))
        logging.getLogger("distributed").setLevel(logging.ERROR)
        address = scheduler or stack.enter_context(
            LocalCluster(
                n_workers=workers or usable_cores(),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                local_directory=stack.enter_context(TemporaryDirectory(prefix="lemmata-")),
                memory_limit=None,
                silence_logs=logging.CRITICAL,
            )
        )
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
