"""The routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from lemmata import __version__
from lemmata.app import metrics, openapi, page
from lemmata.app.requests import check_key, parse, read_body
from lemmata.app.schemas import (
    AnalyzeRequest,
    BatchAnswer,
    BatchRequest,
    Health,
    ModelInfo,
    Models,
)
from lemmata.app.service import Service
from lemmata.document import Document


def create_app(service: Service) -> FastAPI:
    settings = service.settings

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(service.close)

    # FastAPI's documentation pages load scripts from the internet, so only the schema is served.
    app = FastAPI(
        title="Lemmata", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.add_middleware(metrics.MetricsMiddleware)

    async def answer(request: Request, kind: type[AnalyzeRequest | BatchRequest]) -> Response:
        check_key(request, settings.api_key)
        service.check_room()  # before the body is read, so that refusing is cheap
        body = await read_body(request, settings.max_body_bytes)
        service.check_room(len(body))
        asked = parse(request, body, kind)
        content, media_type = await service.answer(asked, len(body), request.receive)
        return Response(content, media_type=media_type)

    @app.post("/analyze", response_model=Document, responses=openapi.RESPONSES)
    async def analyze(request: Request) -> Response:
        """The lemma and tags of each word."""
        return await answer(request, AnalyzeRequest)

    @app.post("/analyze/batch", response_model=BatchAnswer, responses=openapi.RESPONSES)
    async def analyze_batch(request: Request) -> Response:
        """A document for each of many texts, in their order."""
        return await answer(request, BatchRequest)

    @app.get("/models")
    async def models(request: Request) -> Models:
        check_key(request, settings.api_key)
        await service.loaded.wait()
        described = []
        for name, engines in service.models.items():
            card = next(iter(engines.values())).card.model_dump()
            described.append(ModelInfo(**card | {"name": name, "engines": list(engines)}))
        return Models(models=described)

    @app.get("/health", responses={503: {"model": Health, "description": "Still loading."}})
    async def health(response: Response) -> Health:
        if not service.models:
            response.status_code, response.headers["Retry-After"] = 503, "1"
        return Health(status="ok" if service.models else "loading", models=list(service.models))

    @app.get("/metrics", response_class=Response)
    async def prometheus(request: Request) -> Response:
        """In Prometheus's text format."""
        check_key(request, settings.api_key)
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)

    app.include_router(page.router)
    openapi.describe_requests(app, settings.api_key is not None)
    return app
