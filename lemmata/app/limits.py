"""How much of a process's time and memory its clients may take."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lemmata.app import metrics
from lemmata.app.schemas import refusal

MAX_HEADER_BYTES = 65_536  # with the request line
SILENCE_SECONDS = 20.0  # for all of the headers, and for each part of a body or an answer
BODY_SECONDS = 60.0
SMALL_BYTES = 20_000
_LARGE_BODIES = 8  # large requests may hold as many bytes as so many of the largest


@dataclass
class Slot:
    """A request's place in the queue."""

    size: int = 0  # the bytes that are reserved for its body


class RequestQueue:
    """Counts each request from its headers to the last byte of its answer.

    Large requests have a limit of their own, so that they cannot fill the queue.
    """

    def __init__(self, max_requests: int, max_body_bytes: int) -> None:
        self._max_requests, self._max_body_bytes = max_requests, max_body_bytes
        self._n_requests = self._n_large = self._large_bytes = 0

    @contextmanager
    def slot(self) -> Iterator[Slot]:
        """Hold a place in the queue, or refuse the request with 503."""
        _check_room(self._n_requests < self._max_requests)
        slot = Slot()
        self._n_requests += 1
        metrics.QUEUED.set(self._n_requests)
        try:
            yield slot
        finally:
            self._resize(slot, 0)
            self._n_requests -= 1
            metrics.QUEUED.set(self._n_requests)

    def reserve(self, slot: Slot, size: int) -> None:
        """Make room for a body of at least `size` bytes, or refuse the request with 413 or 503."""
        if size > self._max_body_bytes:
            message = f"the body is over {self._max_body_bytes} bytes: send it in parts"
            raise refusal(413, message, "body")
        self._resize(slot, max(size, slot.size))
        if size > SMALL_BYTES:
            _check_room(
                2 * (self._n_large - 1) < self._max_requests
                and self._large_bytes <= _LARGE_BODIES * self._max_body_bytes
            )

    def _resize(self, slot: Slot, size: int) -> None:
        for n_bytes, change in (slot.size, -1), (size, 1):
            if n_bytes > SMALL_BYTES:
                self._n_large += change
                self._large_bytes += change * n_bytes
        slot.size = size


def _check_room(has_room: bool) -> None:
    if not has_room:
        raise refusal(503, "the queue is full: try again shortly", retry_after="1")
