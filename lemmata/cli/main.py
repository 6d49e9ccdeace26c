"""Parses the command line, and turns an error that the user can mend into one line."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from lemmata import __version__
from lemmata.cli import analyze, evaluate, models, serve, synth, train
from lemmata.errors import LemmataError
from lemmata.progress import log_to_stderr

_INTERNAL_ERROR = 70  # EX_SOFTWARE
_COMMANDS = {
    "analyze": (analyze.add_arguments, analyze.run),
    "serve": (serve.add_arguments, serve.run),
    "train": (train.add_train_arguments, train.run_train),
    "synth": (synth.add_arguments, synth.run),
    "prepare": (train.add_prepare_arguments, train.run_prepare),
    "evaluate": (evaluate.add_arguments, evaluate.run),
    "models": (models.add_arguments, models.run),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = argparse.ArgumentParser(prog="lemmata", description="Lemmas and morphological tags.")
    parser.add_argument("--version", action="version", version=f"lemmata {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (add_arguments, run) in _COMMANDS.items():
        add_arguments(commands.add_parser(name, help=run.__doc__, description=run.__doc__))
    arguments = parser.parse_args(argv)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    log_to_stderr()
    try:
        _COMMANDS[arguments.command][1](arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wanted, as with `| head`. Python would flush again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (LemmataError, OSError) as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("out of memory")
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        advice = "a fault of Lemmata's own; set PYTHONDEVMODE=1 to see where"
        return _fail(f"{type(error).__name__}: {error} ({advice})", _INTERNAL_ERROR)
    return 0


def _fail(message: str, status: int = 1) -> int:
    print("lemmata:", *message.splitlines(), file=sys.stderr)
    return status
