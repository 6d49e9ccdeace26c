"""A request's way from the queue, through its model, to its answer."""

import asyncio
import logging
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from fastapi import HTTPException, Request, Response
from starlette.types import Receive, Scope, Send

from lemmata.analyzer import Analyzer
from lemmata.app import metrics
from lemmata.app.documents import PLAIN_FORMATS, n_texts, start_of_text
from lemmata.app.jobs import Job
from lemmata.app.limits import SMALL_BYTES, RequestQueue
from lemmata.app.models import ModelPool
from lemmata.app.requests import parse, read_body, read_options
from lemmata.app.scheduler import Scheduler
from lemmata.app.schemas import AnyRequest, refusal
from lemmata.app.settings import ServerSettings
from lemmata.document import Tag
from lemmata.errors import InputError, LemmataError, SetupError
from lemmata.formats.table import Table

_SLICE_WORDS = {"cpu": 3000, "cuda": 16_000}
_CHUNK_BYTES = 256 * 1024  # of an answer
_DETECTED_TEXTS = 512  # of a batch, at a time
_DETECTION_COST = 10  # of a byte, where parsing it costs 1

_Result = TypeVar("_Result")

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
            job = await self._job(parsed, slot.size)
            return _Answer(await self._run(job, request.receive), job.media_type, held.pop_all())

    async def _read(
        self,
        request: Request,
        kind: type[AnyRequest],
        reserve: Callable[[int], None],
    ) -> AnyRequest:
        options = read_options(request)
        body = await read_body(request, reserve)
        content_type = request.headers.get("content-type", "")
        return await self._call(partial(parse, body, content_type, options, kind), len(body))

    async def _call(self, work: Callable[[], _Result], n_bytes: int) -> _Result:
        """Work on some bytes of a request: at once if they are few, else on the parser thread."""
        if n_bytes <= SMALL_BYTES:
            return work()
        return await asyncio.wrap_future(self._parser.submit(work))

    async def _job(self, request: AnyRequest, size: int) -> Job:
        """Find each text's model, and wait until those are loaded, so that no turn ever does."""
        named = self.models.named(request.model, request.engine)
        try:
            models = [named] * n_texts(request) if named else await self._detect(request, size)
            analyzers = {
                name: await self.models.pick(name, request.engine) for name in dict.fromkeys(models)
            }
            if request.lexicon:
                has_tags = not named and any(entry.tags for entry in request.lexicon)
                tags = await self.models.tags() if has_tags else None
                analyzers = await self._call(partial(_with_lexicon, analyzers, request, tags), size)
        except InputError as error:
            raise _refusal_for(error) from None
        except LemmataError as error:  # a folder has changed since the start, or a GPU is full
            logger.error("%s", error)
            raise refusal(503, "the model could not be loaded", retry_after="10") from None
        slice_words = min((_SLICE_WORDS[a.device] for a in analyzers.values()), default=1)
        return Job(request, models, analyzers, size, slice_words)

    async def _detect(self, request: AnyRequest, size: int) -> list[str]:
        """Return the model of each text. A large batch is done in parts, so that others pass it."""
        detector, count = await self.models.detector(), n_texts(request)

        def detect(first: int) -> list[str]:
            places = range(first, min(first + _DETECTED_TEXTS, count))
            return [detector.model_of(start_of_text(request, at)) for at in places]

        if count == 1 and request.layout in PLAIN_FORMATS:  # only its start is looked at
            return detect(0)
        models = []
        for first in range(0, count, _DETECTED_TEXTS):
            models += await self._call(partial(detect, first), size * _DETECTION_COST)
        return models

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
            for analyzer, n_words in list(job.n_words.items()):
                metrics.WORDS.labels(analyzer.model, analyzer.engine).inc(n_words)
        if job.cancelled:
            raise refusal(499, "the client has gone")  # nginx's status, for the metrics
        return body


def _with_lexicon(
    analyzers: dict[str, Analyzer], request: AnyRequest, all_tags: list[Tag] | None
) -> dict[str, Analyzer]:
    """Give the analyzers a request's lexicon. With `all_tags`, an entry need fit only those."""
    table = Table.of_entries((entry.form, entry.lemma, entry.tags) for entry in request.lexicon)
    if all_tags:
        table.resolved(all_tags)
    return {name: own.with_lexicon(table, strict=not all_tags) for name, own in analyzers.items()}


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
