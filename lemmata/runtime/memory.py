"""Analyzing makes millions of small objects and no cycles. Left alone, Python's collector would
spend a third of the time looking for any."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For one batch. Whichever thread finds the collector running is the one to restart it."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def collect_rarely() -> None:
    """For a program of our own, once its models are loaded."""
    gc.freeze()
    gc.set_threshold(100_000)


calm_collector = collect_rarely
