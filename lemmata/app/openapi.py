"""The parts of the OpenAPI schema that FastAPI cannot infer, since we read the bodies ourselves."""

from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from lemmata.app.documents import CONLLU, MEDIA_TYPES
from lemmata.app.schemas import AnalyzeRequest, BatchRequest, Options, Refusal

_TEXT = {"schema": {"type": "string"}}
_CORPUS = "1\tHangot\t_\t_\t_\t_\t_\t_\t_\t_\n2\thallott\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
_ERRORS = {
    401: "The server has an API key, and the request lacks it.",
    408: "The body came too slowly.",
    413: "The body is too large.",
    415: "The charset is not supported.",
    422: "The request is malformed; `loc` names the field.",
    503: "The queue is full, or the model is not available; `Retry-After` says when to try again.",
}

RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"content": {kind: _TEXT for to, kind in MEDIA_TYPES.items() if to != "json"}},
    **{status: {"model": Refusal, "description": text} for status, text in _ERRORS.items()},
}


def describe_requests(app: FastAPI, has_key: bool) -> None:
    """Add the request bodies, the query parameters and the API key to the app's schema."""
    schema = app.openapi()
    kinds = {"/analyze": AnalyzeRequest, "/analyze/batch": BatchRequest}
    _, found = models_json_schema(
        [(kind, "validation") for kind in (AnalyzeRequest, BatchRequest)],
        ref_template="#/components/schemas/{model}",
    )
    schema["components"]["schemas"] |= found["$defs"]
    for path, kind in kinds.items():
        content: dict[str, Any] = {"application/json": {"schema": found["$defs"][kind.__name__]}}
        if kind is AnalyzeRequest:
            content["text/plain"] = _TEXT | {"example": "Hangot hallott."}
            content[CONLLU] = _TEXT | {"example": _CORPUS}
        schema["paths"][path]["post"] |= {
            "requestBody": {"required": True, "content": content},
            "parameters": [
                {"name": name, "in": "query", "schema": described}
                for name, described in Options.model_json_schema()["properties"].items()
            ],
        }
    if has_key:
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"key": []}]
        schema["paths"]["/health"]["get"]["security"] = []
