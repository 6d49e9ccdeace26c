"""The page at `/`, as one document that loads nothing else."""

import base64
import hashlib
from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Response

router = APIRouter(include_in_schema=False)


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _source(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


@cache
def _page() -> tuple[str, str]:
    style, script = _read("page.css"), _read("glossary.js") + _read("page.js")
    html = _read("page.html").replace("/*style*/", style).replace("/*script*/", script)
    policy = (
        f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    )
    return html, policy


@router.get("/")
async def page() -> Response:
    """Answer with the page."""
    html, policy = _page()
    return Response(html, headers={"Content-Security-Policy": policy}, media_type="text/html")
