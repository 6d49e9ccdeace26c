"""The errors that a user can cause and mend. Each message is one line that names the cause."""

from importlib.util import find_spec

from pydantic import ValidationError

_EXTRA_MODULES = {
    "train": ("torch", "onmt", "onnx"),
    "gpu": ("torch",),
    "synth": ("distributed",),
    "teacher": ("torch", "transformers"),
}


class LemmataError(Exception):
    """The base of every error that Lemmata raises on purpose."""


class InputError(LemmataError, ValueError):
    """A text, corpus, lexicon, recipe or argument cannot be used."""


class ModelError(LemmataError):
    """A model folder is missing or damaged."""


class SetupError(LemmataError):
    """This machine lacks a package or a device."""


def require_extra(extra: str, purpose: str) -> None:
    if not all(find_spec(module) for module in _EXTRA_MODULES[extra]):
        raise SetupError(
            f"{purpose} needs the '{extra}' extra: "
            f'run pip install ".[{extra}]" in the Lemmata checkout'
        )


def describe_invalid(error: ValidationError, within: str = "") -> str:
    """Return `field: problem; field: problem`, with each field's path after `within`."""
    problems = (
        (".".join(map(str, [within, *problem["loc"]])).strip("."), problem["msg"])
        for problem in error.errors()
    )
    return "; ".join(f"{place}: {message}" if place else message for place, message in problems)
