"""Runs work in other processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from lemmata.errors import SetupError

CAN_FORK = sys.platform == "linux"
_TASKS_PER_PROCESS = 2

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_inherited: list[Callable[[Any], Any]] = []  # in a forked process, its work


def ahead(items: Iterator[_Item], window: Callable[[], int]) -> Iterator[_Item]:
    """Yield `items` while drawing `window()` of them ahead, to keep that many tasks submitted."""
    drawn: deque[_Item] = deque()
    for item in items:
        drawn.append(item)
        if len(drawn) > window():
            yield drawn.popleft()
    while drawn:
        yield drawn.popleft()


def follow_parent() -> None:
    """Send this process SIGTERM when its parent ends, even by SIGKILL."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=wait, daemon=True).start()


def forked_map(
    work: Callable[[_Item], _Result], items: Iterable[_Item], n_processes: int
) -> Iterator[_Result]:
    """Map `work` over `items` in forked processes, lazily and in order.

    The processes inherit `work`, and with it the loaded model.
    """
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(n_processes, multiprocessing.get_context("fork"), _begin, (work,))
    try:
        tasks = (pool.submit(_work, item) for item in items)
        for task in ahead(tasks, lambda: _TASKS_PER_PROCESS * n_processes):
            yield task.result()
    except BrokenProcessPool:
        raise SetupError("a worker process was killed; --threads 1 needs less memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(work: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    follow_parent()
    _inherited.append(work)


def _work(item: object) -> Any:
    return _inherited[0](item)
