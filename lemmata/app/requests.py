"""From the bytes of an HTTP request to a checked one, or to a refusal."""

import asyncio
import re
import secrets
from collections.abc import Callable
from typing import Any

from fastapi import HTTPException, Request
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from lemmata.app import limits
from lemmata.app.schemas import MAX_PROBLEMS, AnalyzeRequest, AnyRequest, Options, refusal

_CHARSETS = {  # those of the web; Python's others include some that take quadratic time
    *("utf-8", "utf8", "us-ascii", "utf-16", "utf-16le", "utf-16be", "latin1", "latin2"),
    *(f"iso-8859-{number}" for number in (*range(1, 11), *range(13, 17))),
    *(f"{prefix}{number}" for prefix in ("windows-", "cp") for number in range(1250, 1259)),
}
# RFC 9110, 5.6.6. `email.message` also decodes mail's `name*=`, and crashes on a malformed one.
_PARAMETER = re.compile(r';\s*([\w*-]+)\s*=\s*("[^"]*"|[^;\s]*)')


def check_key(request: Request, key: str | None) -> None:
    """Refuse the request with 401 if the server has an API key and the request lacks it."""
    if key is None:
        return
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    given = token.strip() if scheme.lower() == "bearer" else request.headers.get("x-api-key", "")
    if not secrets.compare_digest(given.encode("latin-1"), key.encode()):
        message = "send the API key, as `Authorization: Bearer KEY`"
        raise refusal(401, message, "header", "authorization", www_authenticate="Bearer")


def read_options(request: Request) -> dict[str, Any]:
    """Return the options that the query and the `Accept` header give. The query wins."""
    # Of the two kinds of answer, the one that is named first.
    accepted = request.headers.get("accept", "").lower().partition("json")[0]
    options = {"to": "conllu"} if "conllu" in accepted else {}
    if not request.scope["query_string"]:
        return options
    query = request.query_params
    for name, value in query.multi_items():
        if value != query[name]:
            raise refusal(422, f"'{name}' is given twice, with different values", "query", name)
    try:
        return options | Options.model_validate(dict(query)).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise _invalid(error, "query") from None


async def read_body(request: Request, reserve: Callable[[int], None]) -> bytearray:
    """Return the body. `reserve` is told of each size before it is held, and may refuse it."""
    reserve(int(request.headers.get("content-length", "").strip().lstrip("0") or 0))
    body = bytearray()
    now = asyncio.get_running_loop().time
    deadline = now() + limits.BODY_SECONDS
    try:
        async with asyncio.timeout(limits.SILENCE_SECONDS) as timeout:
            async for chunk in request.stream():
                reserve(len(body) + len(chunk))
                body += chunk
                timeout.reschedule(min(deadline, now() + limits.SILENCE_SECONDS))
    except ClientDisconnect:
        raise refusal(400, "the body was cut off", "body") from None
    except TimeoutError:
        raise refusal(408, "the body came too slowly", "body", connection="close") from None
    return body


def parse(
    body: bytearray, content_type: str, options: dict[str, Any], kind: type[AnyRequest]
) -> AnyRequest:
    """Return the checked request. The body's fields win over `options`."""
    content_type = content_type.lower()
    media_type = content_type.partition(";")[0].strip()
    is_corpus = media_type.endswith("conllu")
    parsed: AnyRequest
    try:
        if kind is AnalyzeRequest and (is_corpus or media_type == "text/plain"):
            charset = dict(_PARAMETER.findall(content_type)).get("charset", "utf-8").strip('"')
            parsed = kind.model_validate({"text": _decoded(body, charset)})
            options = options | ({"layout": "conllu"} if is_corpus else {})
        else:
            parsed = kind.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise _invalid(error, "body") from None
    for name in options.keys() - parsed.model_fields_set:
        setattr(parsed, name, options[name])
    return parsed


def _invalid(error: ValidationError, place: str) -> HTTPException:
    problems = error.errors(include_input=False)[:MAX_PROBLEMS]
    return HTTPException(422, [{"loc": [place, *x["loc"]], "msg": x["msg"]} for x in problems])


def _decoded(body: bytearray, charset: str) -> str:
    if charset not in _CHARSETS:
        raise refusal(415, "the charset is not supported: send UTF-8", "header", "content-type")
    try:
        return body.decode(charset).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        message = f"byte {error.start} is not {charset}: name the charset in Content-Type"
        raise refusal(422, message, "body") from None
