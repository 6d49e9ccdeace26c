"""Serves the page at `/` and the API docs at `/docs`, from installed files alone."""

from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Response

router = APIRouter(include_in_schema=False)

# Not `mimetypes`: on Windows it may call a script text/plain, which browsers refuse to run.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_SWAGGER_FILES = ("swagger-ui-bundle.js", "swagger-ui.css")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# With this the browser refuses to turn any string into markup. Swagger UI needs to.
_NO_MARKUP = "; require-trusted-types-for 'script'; trusted-types 'none'"


@cache
def _own_files() -> dict[str, Traversable]:
    return {file.name: file for file in (files(__name__) / "static").iterdir()}


def _response(name: str, policy: str = _POLICY) -> Response:
    if name in _SWAGGER_FILES:
        file = files("fastapi_swagger.resources") / name
    elif name in _own_files():
        file = _own_files()[name]
    else:
        raise HTTPException(404)
    headers = {
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",  # so that an upgrade never mixes old and new modules
    }
    return Response(file.read_bytes(), 200, headers, _MEDIA_TYPES[PurePath(name).suffix])


@router.get("/")
def page() -> Response:
    """Answer with the page."""
    return _response("index.html", _POLICY + _NO_MARKUP)


@router.get("/docs")
def docs() -> Response:
    """Answer with the interactive API docs."""
    return _response("docs.html")


@router.get("/static/{name}")
def asset(name: str) -> Response:
    """Answer with a script or a style sheet of the page or the docs."""
    return _response(name)
