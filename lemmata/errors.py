"""The errors that a user can cause and mend. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from pydantic import ValidationError

_EXTRA_MODULES = {
    "train": ("torch", "onnx"),
    "opennmt": ("torch", "onnx", "onmt"),  # `train` brings it, where pyproject.toml's marker holds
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


def has_extra(extra: str) -> bool:
    """Tell whether the packages of an optional extra are installed."""
    return all(find_spec(module) for module in _EXTRA_MODULES[extra])


def require_extra(extra: str, purpose: str) -> None:
    """Raise a `SetupError` that says what to install, if an optional extra is missing."""
    if has_extra(extra):
        return
    if extra == "opennmt":
        require_extra("train", purpose)
        raise SetupError(
            f"{purpose} needs OpenNMT, which the 'train' extra brings only on Python 3.11, "
            "and on 3.12 outside macOS: use one of those, or --engine crf"
        )
    raise SetupError(
        f"{purpose} needs the '{extra}' extra: "
        f'run pip install ".[{extra}]" in the Lemmata checkout'
    )


def first_line(error: BaseException) -> str:
    """Return the first line of another library's error message."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


@contextmanager
def reading_model(part: str) -> Iterator[None]:
    """Turn whatever a library raises on a corrupt `part` of a model into a `ModelError`.

    The errors of ONNX Runtime, NumPy and zipfile have no narrower base than `Exception`.
    """
    try:
        yield
    except LemmataError:
        raise
    except Exception as error:
        raise ModelError(f"the model's {part} is damaged: {first_line(error)}") from error


def describe_invalid(error: ValidationError, within: str = "") -> str:
    """Return `field: problem; field: problem`, with each field's path after `within`."""
    problems = (
        (".".join(map(str, [within, *problem["loc"]])).strip("."), problem["msg"])
        for problem in error.errors()
    )
    return "; ".join(f"{place}: {message}" if place else message for place, message in problems)
