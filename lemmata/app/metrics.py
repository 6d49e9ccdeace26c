"""Prometheus metrics. No label holds anything that a client wrote."""

import os
import time

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram
from prometheus_client import generate_latest as render
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

REQUESTS = Counter("lemmata_requests", "Requests answered.", ["path", "status"])
SECONDS = Histogram("lemmata_request_seconds", "Time to the answer.", ["path"], buckets=_BUCKETS)
WORDS = Counter("lemmata_words", "Words analyzed.", ["model", "engine"])
QUEUED = Gauge("lemmata_queued_requests", "Waiting or in work.", multiprocess_mode="livesum")


def exposition() -> bytes:
    """Return the metrics of all the server's processes, in Prometheus's text format."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return render(REGISTRY)
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return render(registry)


class MetricsMiddleware:
    """Counts and times each request, by its route and status."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def send_and_count(message: Message) -> None:
            if message["type"] == "http.response.start":
                path = getattr(scope.get("route"), "path", "other")
                REQUESTS.labels(path, message["status"]).inc()
                SECONDS.labels(path).observe(time.perf_counter() - start)
            await send(message)

        await self._app(scope, receive, send_and_count)
