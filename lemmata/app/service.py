"""The loaded models, and the queue in front of them."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Sequence

from lemmata.analyzer import Analyzer
from lemmata.app import metrics
from lemmata.app.jobs import Job
from lemmata.app.requests import refusal
from lemmata.app.scheduler import Scheduler
from lemmata.app.schemas import AnalyzeRequest, BatchRequest
from lemmata.app.settings import ServerSettings
from lemmata.errors import InputError, SetupError

_SLICE_WORDS = {"cpu": 1500, "cuda": 16_000}
# Larger requests have a limit of their own, so that they cannot fill the queue.
_SMALL_BYTES = 20_000
_LARGE_BODIES = 8  # they may hold as many bytes as so many of the largest

logger = logging.getLogger(__name__)


class Service:
    """Lives on the event loop."""

    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self.models: dict[str, dict[str, Analyzer]] = {}
        self.loaded = asyncio.Event()
        self._scheduler = Scheduler()
        self._n_held = self._n_large = self._large_bytes = 0

    def open(self, analyzers: Sequence[Analyzer]) -> None:
        """The first analyzer is the default, and the first of each model is that model's."""
        for analyzer in analyzers:
            self.models.setdefault(analyzer.model, {})[analyzer.engine] = analyzer
        self.loaded.set()

    def close(self) -> None:
        self._scheduler.close()

    def check_room(self, size: int = 0) -> None:
        most = self.settings.max_queue
        too_large = size > _SMALL_BYTES and (
            2 * self._n_large >= most
            or self._large_bytes + size > _LARGE_BODIES * self.settings.max_body_bytes
        )
        if too_large or self._n_held >= most:
            raise refusal(503, "the queue is full: try again shortly", retry_after="1")

    async def answer(
        self,
        asked: AnalyzeRequest | BatchRequest,
        size: int,
        departure: Callable[[], Awaitable[object]],
    ) -> tuple[memoryview, str]:
        """The body and its media type. `departure` returns when the client has gone."""
        self.check_room(size)
        self._hold(size, 1)
        try:
            await self.loaded.wait()
            if not self.models:
                raise refusal(503, "the models could not be loaded", retry_after="10")
            engines = self.models[_pick("model", asked.model, list(self.models))]
            analyzer = engines[_pick("engine", asked.engine, list(engines))]
            job = Job(analyzer, asked, size, _SLICE_WORDS[analyzer.device])
            return await self._run(job, departure), job.media_type
        finally:
            self._hold(size, -1)

    def _hold(self, size: int, change: int) -> None:
        self._n_held += change
        metrics.QUEUED.set(self._n_held)
        if size > _SMALL_BYTES:
            self._n_large += change
            self._large_bytes += change * size

    async def _run(self, job: Job, departure: Callable[[], Awaitable[object]]) -> memoryview:
        watcher = asyncio.ensure_future(departure())
        watcher.add_done_callback(lambda _: setattr(job, "cancelled", True))
        try:
            body = await asyncio.wrap_future(self._scheduler.submit(job))
        except InputError as error:
            raise refusal(422, str(error), "body") from None
        except SetupError as error:  # a GPU without any room
            raise refusal(503, str(error), retry_after="10") from None
        except Exception as error:
            # Without its message, which may quote the user's text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error("a request failed with %s\n%s", type(error).__name__, frames)
            raise refusal(500, "the request could not be analyzed") from None
        finally:
            watcher.cancel()
            metrics.WORDS.labels(job.analyzer.model, job.analyzer.engine).inc(job.n_words)
        if job.cancelled:
            raise refusal(499, "the client has gone")  # nginx's status, for the metrics
        return body


def _pick(field: str, asked: str | None, loaded: list[str]) -> str:
    if asked is not None and asked not in loaded:
        raise refusal(422, f"{field} must be one of: {', '.join(loaded)}", "body", field)
    return asked or loaded[0]
