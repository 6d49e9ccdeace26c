"""The server's settings from LEMMATA_* variables.

This is apart from settings.py so that the other commands need not import pydantic-settings.
"""

import os

from pydantic import field_validator
from pydantic_core import PydanticUseDefault
from pydantic_settings import BaseSettings, SettingsConfigDict

from lemmata.app.settings import VARIABLE_PREFIX, ServerSettings


class EnvironmentSettings(BaseSettings, ServerSettings):
    """Settings that take from a variable whatever the constructor is not given."""

    model_config = SettingsConfigDict(
        env_prefix=VARIABLE_PREFIX, env_ignore_empty=True, enable_decoding=False, frozen=True
    )

    @field_validator("model", "allow_origin", mode="before")
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        return value.replace(", ", ",").split(",") if isinstance(value, str) else value

    @field_validator("port", mode="before")
    @classmethod
    def _ignore_kubernetes_address(cls, value: object) -> object:
        """Kubernetes sets LEMMATA_PORT to `tcp://...` for a service named lemmata."""
        if str(value).startswith("tcp://"):
            raise PydanticUseDefault
        return value

    @field_validator("api_key", mode="before")
    @classmethod
    def _keep_empty_key(cls, value: object) -> object:
        """An empty key is refused: a secret that failed to arrive must not open the server."""
        return os.environ.get(f"{VARIABLE_PREFIX}API_KEY") if value is None else value
