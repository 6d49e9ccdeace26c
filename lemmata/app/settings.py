"""The settings of `lemmata serve`."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

VARIABLE_PREFIX = "LEMMATA_"


class ServerSettings(BaseModel):
    """The server's settings. Each field is an option and a LEMMATA_* variable."""

    model_config = ConfigDict(frozen=True)

    host: str = Field("127.0.0.1", min_length=1, description="the address to listen on")
    port: int = Field(8000, ge=0, le=65535, description="0 picks a free one")
    model: list[str] = Field([], description="may be repeated (default: every bundled model)")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="auto, cpu or cuda")
    threads: int | None = Field(None, ge=1, description="CPU threads for a process's networks")
    workers: int = Field(1, ge=0, description="processes; 0 starts one for each core")
    lexicon: Path | None = Field(None, description="a table of lemmas that always win")
    encoding: str = Field("utf-8", description="of the lexicon")
    api_key: str | None = Field(
        None, min_length=1, repr=False, description="that clients must send"
    )
    max_body_bytes: int = Field(2_000_000, ge=1, description="a larger body gets 413")
    max_queue: int = Field(
        128, ge=1, description="requests that a process holds before it gives 503"
    )
