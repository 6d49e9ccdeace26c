"""From the bytes of an HTTP request to a checked one, or to a refusal."""

import asyncio
import secrets
from email.message import Message
from functools import lru_cache
from typing import Any, TypeVar, cast

from fastapi import HTTPException, Request
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from lemmata.app.schemas import AnalyzeRequest, BatchRequest, Options

_BODY_SECONDS = 60
_MAX_PROBLEMS = 10
_CHARSETS = {  # those of the web; Python's others include some that take quadratic time
    *("utf-8", "utf8", "us-ascii", "utf-16", "utf-16le", "utf-16be", "latin1", "latin2"),
    *(f"iso-8859-{number}" for number in (*range(1, 11), *range(13, 17))),
    *(f"{prefix}{number}" for prefix in ("windows-", "cp") for number in range(1250, 1259)),
}

_Asked = TypeVar("_Asked", bound=AnalyzeRequest | BatchRequest)


def refusal(status: int, message: str, *place: str, **headers: str) -> HTTPException:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return HTTPException(status, [{"loc": place, "msg": message}], named)


def check_key(request: Request, key: str | None) -> None:
    if key is None:
        return
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    given = token.strip() if scheme.lower() == "bearer" else request.headers.get("x-api-key", "")
    if not secrets.compare_digest(given.encode("latin-1"), key.encode()):
        message = "send the API key, as `Authorization: Bearer KEY`"
        raise refusal(401, message, "header", "authorization", www_authenticate="Bearer")


async def read_body(request: Request, limit: int) -> bytes:
    def check(size: int) -> None:
        if size > limit:
            raise refusal(413, f"the body is over {limit} bytes: send it in parts", "body")

    check(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                check(len(body))
    except ClientDisconnect:
        raise refusal(400, "the body was cut off", "body") from None
    except TimeoutError:
        raise refusal(408, f"the body took over {_BODY_SECONDS} seconds", "body") from None
    return bytes(body)


def parse(request: Request, body: bytes, kind: type[_Asked]) -> _Asked:
    """The body's fields win over the query's, and those over the headers."""
    media_type, charset = _content_type(request.headers.get("content-type", ""))
    defaults: dict[str, Any] = {}
    if _prefers_conllu(request.headers.get("accept", "")):
        defaults["to"] = "conllu"
    place = "query"
    try:
        if request.scope["query_string"]:
            options = Options.model_validate(dict(request.query_params))
            defaults |= options.model_dump(exclude_unset=True)
        place = "body"
        is_corpus = media_type.endswith("conllu")
        if kind is AnalyzeRequest and (is_corpus or media_type == "text/plain"):
            asked = kind.model_validate({"text": _decoded(body, charset)})
            defaults |= {"layout": "conllu"} if is_corpus else {}
        else:
            asked = kind.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        problems = error.errors(include_input=False)[:_MAX_PROBLEMS]
        detail = [{"loc": [place, *problem["loc"]], "msg": problem["msg"]} for problem in problems]
        raise HTTPException(422, detail) from None
    for name in defaults.keys() - asked.model_fields_set:
        setattr(asked, name, defaults[name])
    return cast(_Asked, asked)


@lru_cache(maxsize=32)
def _content_type(header: str) -> tuple[str, str]:
    if "/" not in header:
        return "", ""
    message = Message()
    message["content-type"] = header
    return message.get_content_type(), message.get_content_charset("utf-8")


def _prefers_conllu(accept: str) -> bool:
    """Of the two kinds of answer, the one that is named first."""
    return "conllu" in accept.lower().partition("json")[0]


def _decoded(body: bytes, charset: str) -> str:
    if charset not in _CHARSETS:
        raise refusal(415, "the charset is not supported: send UTF-8", "header", "content-type")
    try:
        return body.decode(charset).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        message = f"byte {error.start} is not {charset}: name the charset in Content-Type"
        raise refusal(422, message, "body") from None
