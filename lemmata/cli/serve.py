"""The `serve` command."""

from argparse import ArgumentParser, Namespace
from typing import get_origin

from pydantic import ValidationError

from lemmata.app.settings import VARIABLE_PREFIX, ServerSettings
from lemmata.errors import InputError


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_arguments(parser: ArgumentParser) -> None:
    """Add an option for each of the server's settings."""
    parser.epilog = "Each option is also a variable: LEMMATA_PORT=8080, LEMMATA_MODEL=hu,de."
    for name, field in ServerSettings.model_fields.items():
        parser.add_argument(
            _option(name),
            action="append" if get_origin(field.annotation) is list else "store",
            help=f"{field.description}" + (f" (default: {field.default})" if field.default else ""),
        )


def run(arguments: Namespace) -> None:
    """Answer POST /analyze over HTTP, and show a page at /."""
    from lemmata.app.processes import serve

    serve(read_settings(arguments))


def read_settings(arguments: Namespace) -> ServerSettings:
    """Return the settings that the options give, with variables for the options left out."""
    from lemmata.app.environment import EnvironmentSettings

    options = {name: getattr(arguments, name) for name in ServerSettings.model_fields}
    try:
        return EnvironmentSettings(**{name: x for name, x in options.items() if x is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        variable = VARIABLE_PREFIX + name.upper()
        raise InputError(f"{_option(name)} or {variable}: {problem['msg']}") from None
