import os
from argparse import ArgumentParser, Namespace
from typing import Any

from pydantic import ValidationError

from lemmata.app.settings import ServerSettings
from lemmata.errors import InputError


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _variable(name: str) -> str:
    return f"LEMMATA_{name.upper()}"


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Each option is also a variable: LEMMATA_PORT=8080, LEMMATA_MODEL=hu,de."
    for name, field in ServerSettings.model_fields.items():
        parser.add_argument(
            _option(name),
            action="append" if name == "model" else "store",
            help=f"{field.description}" + (f" (default: {field.default})" if field.default else ""),
        )


def run(arguments: Namespace) -> None:
    """Answer POST /analyze over HTTP, and show a page at /."""
    from lemmata.app.processes import serve

    serve(read_settings(arguments))


def read_settings(arguments: Namespace) -> ServerSettings:
    """Options win over variables."""
    fields: dict[str, Any] = {}
    for name in ServerSettings.model_fields:
        value = os.environ.get(_variable(name))
        # An empty key is refused: a secret that failed to arrive must not open the server.
        if value or (value is not None and name == "api_key"):
            fields[name] = value.replace(", ", ",").split(",") if name == "model" else value
        if getattr(arguments, name) is not None:
            fields[name] = getattr(arguments, name)
    if str(fields.get("port", "")).startswith("tcp://"):
        del fields["port"]  # Kubernetes sets LEMMATA_PORT so, for a service named lemmata
    try:
        return ServerSettings.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        raise InputError(f"{_option(name)} or {_variable(name)}: {problem['msg']}") from None
