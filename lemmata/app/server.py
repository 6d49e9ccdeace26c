"""The routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from lemmata import __version__
from lemmata.app import metrics, openapi, page
from lemmata.app.requests import check_key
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
from lemmata.loading import runnable_engines


def create_app(service: Service) -> ASGIApp:
    """Return the application that serves the API and the page."""
    app = _routes(service)
    if not service.settings.allow_origin:
        return app
    # Around the whole app, so that a page can read a 500 too. A preflight never reaches a route,
    # and so needs no key.
    return CORSMiddleware(
        app,
        allow_origins=service.settings.allow_origin,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=["Retry-After"],
    )


def _routes(service: Service) -> FastAPI:
    key = service.settings.api_key

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(service.close)

    # FastAPI's documentation pages load scripts from the internet, so they are not served.
    app = FastAPI(
        title="Lemmata", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.add_middleware(metrics.MetricsMiddleware)
    app.add_middleware(_ignore_trailing_slash)

    @app.post("/analyze", response_model=Document, responses=openapi.RESPONSES)
    async def analyze(request: Request) -> Response:
        """Give each word its lemma and tags."""
        check_key(request, key)
        return await service.answer(request, AnalyzeRequest)

    @app.post("/analyze/batch", response_model=BatchAnswer, responses=openapi.RESPONSES)
    async def analyze_batch(request: Request) -> Response:
        """Give a document for each of many texts, in their order."""
        check_key(request, key)
        return await service.answer(request, BatchRequest)

    @app.get("/models")
    async def models(request: Request) -> Models:
        """Describe the models that a request may name."""
        check_key(request, key)
        await service.wait_until_ready()
        cards = (
            folder.card.model_dump() | {"name": name, "engines": runnable_engines(folder)}
            for name, folder in service.models.folders.items()
        )
        return Models(models=[ModelInfo(**card) for card in cards])

    @app.get("/health", responses={503: {"model": Health, "description": "Still loading."}})
    async def health(response: Response) -> Health:
        """Tell whether every model has been loaded and has run."""
        if service.is_ready:
            return Health(status="ok", models=list(service.models.folders))
        response.status_code, response.headers["Retry-After"] = 503, "1"
        return Health(status="loading", models=[])

    @app.get("/metrics", response_class=Response)
    async def prometheus(request: Request) -> Response:
        """Give the metrics in Prometheus's text format."""
        check_key(request, key)
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)

    app.include_router(page.router)
    openapi.describe_requests(app, key is not None)
    return app


def _ignore_trailing_slash(app: ASGIApp) -> ASGIApp:
    """Answer `/analyze/` as `/analyze`. A redirect would have to guess a proxy's scheme."""

    async def without_slash(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") == "/docs/":  # its links are relative, so the browser must move
            return await RedirectResponse("../docs")(scope, receive, send)
        if scope["type"] == "http":
            scope["path"] = scope["path"].rstrip("/") or "/"
        return await app(scope, receive, send)

    return without_slash
