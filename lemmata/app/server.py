"""`POST /analyze` and `GET /health`."""

from collections.abc import Sequence

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from lemmata import __version__
from lemmata.analyzer import Analyzer
from lemmata.app.schemas import AnalyzeRequest, Health, Refusal
from lemmata.document import Document
from lemmata.errors import InputError

MAX_BODY_BYTES = 2_000_000
_MAX_PROBLEMS = 10


def create_app(analyzers: Sequence[Analyzer]) -> FastAPI:
    """The first analyzer is the default, and the first of each model is that model's."""
    models: dict[str, dict[str, Analyzer]] = {}
    for analyzer in analyzers:
        if models.setdefault(analyzer.model, {}).setdefault(analyzer.engine, analyzer) != analyzer:
            raise InputError(f"two models are named '{analyzer.model}': rename one's folder")

    # FastAPI's documentation pages load scripts from the internet, so only the schema is served.
    app = FastAPI(title="Lemmata", version=__version__, docs_url=None, redoc_url=None)

    @app.get("/health")
    async def health() -> Health:
        return Health(status="ok", models=list(models))

    @app.post(
        "/analyze",
        response_model=Document,
        responses={413: {"model": Refusal}, 422: {"model": Refusal}},
        openapi_extra={
            "requestBody": {
                "required": True,
                "content": {"application/json": {"schema": AnalyzeRequest.model_json_schema()}},
            }
        },
    )
    async def analyze(request: Request) -> Response:
        """The lemma and tags of each word."""
        body = await _read_body(request)
        return Response(await run_in_threadpool(answer, body), media_type="application/json")

    def answer(body: bytes) -> bytes:
        asked = _parse(body)
        engines = models[_pick("model", asked.model, list(models))]
        analyzer = engines[_pick("engine", asked.engine, list(engines))]
        if asked.tokens is not None:
            document = analyzer.analyze_tokens(asked.tokens, alternatives=asked.alternatives)
        else:
            document = analyzer.analyze(
                asked.text or "", lines=asked.layout == "lines", alternatives=asked.alternatives
            )
        return to_json(document.to_dict())

    return app


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise _refusal(413, f"the body is over {MAX_BODY_BYTES} bytes: send it in parts")
    except ClientDisconnect:
        raise _refusal(400, "the body was cut off") from None
    return bytes(body)


def _parse(body: bytes) -> AnalyzeRequest:
    try:
        return AnalyzeRequest.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        problems = error.errors()[:_MAX_PROBLEMS]
        detail = [{"loc": ["body", *problem["loc"]], "msg": problem["msg"]} for problem in problems]
        raise HTTPException(422, detail) from None


def _pick(field: str, asked: str | None, loaded: list[str]) -> str:
    if asked is not None and asked not in loaded:
        raise _refusal(422, f"{field} must be one of: {', '.join(loaded)}", field)
    return asked or loaded[0]


def _refusal(status: int, message: str, *field: str) -> HTTPException:
    return HTTPException(status, [{"loc": ["body", *field], "msg": message}])
