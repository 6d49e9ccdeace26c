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
    parser = argparse.ArgumentParser(prog="lemmata", description="Lemmas and morphological tags.")
    parser.add_argument("--version", action="version", version=f"lemmata {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (add_arguments, run) in _COMMANDS.items():
        add_arguments(commands.add_parser(name, help=run.__doc__, description=run.__doc__))
    arguments = parser.parse_args(argv)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    log_to_stderr()
    try:
        _COMMANDS[arguments.command][1](arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wanted, as with `| head`. Python would flush again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (LemmataError, OSError) as error:
        print(f"lemmata: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
