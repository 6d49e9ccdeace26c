"""A request's way from the queue, through its model, to its answer."""

import asyncio
import logging
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from fastapi import HTTPException, Request, Response
from starlette.types import Receive, Scope, Send

from lemmata.app import metrics
from lemmata.app.jobs import Job
from lemmata.app.limits import SMALL_BYTES, RequestQueue
from lemmata.app.models import ModelPool
from lemmata.app.requests import parse, read_body, read_options
from lemmata.app.scheduler import Scheduler
from lemmata.app.schemas import AnyRequest, refusal
from lemmata.app.settings import ServerSettings
from lemmata.errors import InputError, SetupError

_SLICE_WORDS = {"cpu": 1500, "cuda": 16_000}
_CHUNK_BYTES = 256 * 1024  # of an answer

logger = logging.getLogger(__name__)


class Service:
    """Answers requests. It lives on the event loop, and leaves all long work to threads."""

    def __init__(self, settings: ServerSettings, models: ModelPool) -> None:
        self.settings = settings
        self.models = models
        self.is_ready = False
        self._started = asyncio.Event()
        self._queue = RequestQueue(settings.max_queue, settings.max_body_bytes)
        self._scheduler = Scheduler()
        # Only one, since the event loop competes with each such thread for the GIL.
        self._parser = ThreadPoolExecutor(1, "lemmata-parser")

    def start(self, is_ready: bool) -> None:
        """Let the waiting requests go on: to their models, or to a 503 if the start failed."""
        self.is_ready = is_ready
        self._started.set()

    def close(self) -> None:
        """Stop the threads."""
        self._parser.shutdown(cancel_futures=True)
        self._scheduler.close()

    async def wait_until_ready(self) -> None:
        """Return once every model has been loaded and run, or refuse the request with 503."""
        await self._started.wait()
        if not self.is_ready:
            raise refusal(503, "the models could not be loaded", retry_after="10")

    async def answer(self, request: Request, kind: type[AnyRequest]) -> Response:
        """Read and analyze a request. Its place in the queue is held until the answer is sent."""
        with ExitStack() as held:
            slot = held.enter_context(self._queue.slot())
            parsed = await self._read(request, kind, partial(self._queue.reserve, slot))
            await self.wait_until_ready()
            analyzer = await self.models.pick(parsed.model, parsed.engine)
            job = Job(analyzer, parsed, slot.size, _SLICE_WORDS[analyzer.device])
            return _Answer(await self._run(job, request.receive), job.media_type, held.pop_all())

    async def _read(
        self,
        request: Request,
        kind: type[AnyRequest],
        reserve: Callable[[int], None],
    ) -> AnyRequest:
        options = read_options(request)
        body = await read_body(request, reserve)
        arguments = body, request.headers.get("content-type", ""), options, kind
        if len(body) <= SMALL_BYTES:  # quicker than handing it to a thread
            return parse(*arguments)
        return await asyncio.wrap_future(self._parser.submit(parse, *arguments))

    async def _run(self, job: Job, receive: Receive) -> memoryview:
        disconnect = asyncio.ensure_future(receive())  # after the body, nothing else can come
        disconnect.add_done_callback(lambda _: setattr(job, "cancelled", True))
        try:
            body = await asyncio.wrap_future(self._scheduler.submit(job))
        except Exception as error:
            raise _refusal_for(error) from None
        finally:
            disconnect.cancel()
            job.close()
            metrics.WORDS.labels(job.analyzer.model, job.analyzer.engine).inc(job.n_words)
        if job.cancelled:
            raise refusal(499, "the client has gone")  # nginx's status, for the metrics
        return body


def _refusal_for(error: Exception) -> HTTPException:
    """Return the answer to a job that failed."""
    frames = traceback.extract_tb(error.__traceback__)
    # The error's frames hold the request, in a cycle that the collector would seldom look for.
    error.__traceback__ = error.__context__ = error.__cause__ = None
    if isinstance(error, InputError):
        return refusal(422, str(error), "body")
    if isinstance(error, SetupError):  # a GPU without any room
        return refusal(503, str(error), retry_after="10")
    # Without its message, which may quote the user's text.
    logger.error("a request failed with %s\n%s", type(error).__name__, "".join(frames.format()))
    return refusal(500, "the request could not be analyzed")


class _Answer(Response):
    """Sends its body only as fast as the client reads, and then releases what the request held.

    Given a whole body, the transport would copy it on the event loop, and keep it uncounted.
    """

    def __init__(self, body: memoryview, media_type: str, held: ExitStack) -> None:
        super().__init__(body, media_type=media_type)
        self._held = held

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._held:
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            for start in range(0, len(self.body) + 1, _CHUNK_BYTES):
                chunk = bytes(self.body[start : start + _CHUNK_BYTES])
                has_more = len(chunk) == _CHUNK_BYTES
                await send({"type": "http.response.body", "body": chunk, "more_body": has_more})
                if has_more:
                    await asyncio.sleep(0)  # `send` lets others run only if the client is slow
