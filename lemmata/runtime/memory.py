"""Keeps Python's garbage collector from slowing the analysis down.

Analyzing fills the caches with small objects, and makes no cycles. Left alone, Python's collector
would spend a tenth of the time looking for any, and more in Hungarian.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the collector for one batch. The thread that found it running restarts it."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def collect_rarely() -> None:
    """Exempt the loaded models from collection, and collect less often.

    This changes the whole process, so only Lemmata's own programs call it.
    """
    gc.freeze()
    gc.set_threshold(100_000)
