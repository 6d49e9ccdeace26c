"""The settings of `lemmata serve`."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, AnyUrl, BaseModel, ConfigDict, Field, ValidationError

VARIABLE_PREFIX = "LEMMATA_"
BACKLOG = 2048  # connections that wait to be accepted


def _as_origin(text: str) -> str:
    """Return an origin as a browser sends it: in lower case, with no default port and no slash."""
    if text == "*":
        return text
    if re.fullmatch(r"[\w+.-]+://[^/?#@*,\s]+/?", text):
        with suppress(ValidationError):
            return str(AnyUrl(text)).removesuffix("/")
    raise ValueError(f"'{text}' is no origin: give a scheme and a host, as in https://example.org")


class ServerSettings(BaseModel):
    """The server's settings. Each field is an option and a LEMMATA_* variable."""

    model_config = ConfigDict(frozen=True)

    host: str = Field("127.0.0.1", min_length=1, description="the address to listen on")
    port: int = Field(8000, ge=0, le=65535, description="0 picks a free one")
    model: list[str] = Field([], description="may be repeated (default: every bundled model)")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="auto, cpu or cuda")
    threads: int | None = Field(None, ge=1, description="CPU threads for a process's networks")
    workers: int = Field(1, ge=0, description="processes; 0 starts one for each usable core")
    lexicon: Path | None = Field(None, description="a table of lemmas that always win")
    encoding: str = Field("utf-8", description="of the lexicon")
    api_key: str | None = Field(
        None, min_length=1, repr=False, description="that clients must send"
    )
    allow_origin: list[Annotated[str, AfterValidator(_as_origin)]] = Field(
        [], description="a site whose pages may call the server; may be repeated"
    )
    max_body_bytes: int = Field(2_000_000, ge=1, description="a larger body gets 413")
    max_queue: int = Field(
        128, ge=1, description="requests that a process holds before it gives 503"
    )
