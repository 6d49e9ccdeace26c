"""The command `analyze`."""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from lemmata.cli.options import add_analyzer, add_field, load_analyzer
from lemmata.engines import ENGINES
from lemmata.errors import InputError
from lemmata.formats.documents import INPUT_FORMATS, DocumentReader, input_files
from lemmata.formats.files import STDIN, format_suffix, open_output
from lemmata.formats.outputs import WRITERS, write_terms
from lemmata.loading import open_folders, runnable_engines
from lemmata.pipeline.slices import analyze_documents
from lemmata.progress import progress_bar
from lemmata.runtime.hardware import Hardware
from lemmata.runtime.memory import collect_rarely
from lemmata.runtime.parallel import CAN_FORK

_LARGE_INPUT_BYTES = 200_000


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of `analyze`."""
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="files, also .gz or .xz, and folders (default: standard input)",
    )
    parser.add_argument("--text", help="analyze this instead of a file")
    parser.add_argument(
        "--from",
        dest="source",
        choices=INPUT_FORMATS,
        help="lines: a sentence a line; tokens: the same, with spaces between the words; "
        "vrt: a token or a tag a line (default: by each file's suffix or first line, else text)",
    )
    add_field(parser)
    parser.add_argument(
        "--to",
        choices=WRITERS,
        help="default: by the suffix of --output, else table on a terminal, else conllu",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write this file, whole or not at all"
    )
    parser.add_argument(
        "--alternatives", type=int, default=0, metavar="N", help="list N analyses a word in jsonl"
    )
    parser.add_argument(
        "--parts", action="store_true", help="with --to terms, add the parts of each compound"
    )
    add_analyzer(parser)


def run(arguments: Namespace) -> None:
    """Give each word of some texts its lemma and tags."""
    output = None if arguments.output == STDIN else arguments.output
    is_shown = output is None and sys.stdout.isatty()
    to = arguments.to or _format_of(output) or ("table" if is_shown else "conllu")
    if arguments.alternatives and to != "jsonl":
        raise InputError("--alternatives needs --to jsonl")
    if arguments.parts and to != "terms":
        raise InputError("--parts needs --to terms")
    files = _files(arguments, output)
    sizes = [file.stat().st_size for file in files if file != STDIN and file.is_file()]
    is_stored = len(sizes) == len(files)
    n_processes = _n_processes(arguments) if sum(sizes) >= _LARGE_INPUT_BYTES else 1
    if n_processes > 1:
        arguments.threads = 1
    analyzer = load_analyzer(arguments)
    writer = partial(write_terms, parts=True) if arguments.parts else WRITERS[to]
    collect_rarely()

    with ExitStack() as stack:
        sink = stack.enter_context(open_output(output)) if output else sys.stdout.buffer
        on_read = None
        is_typed = not files or (STDIN in files and sys.stdin.isatty())
        if sys.stderr.isatty() and not is_shown and not is_typed:
            total = sum(sizes) if is_stored else None
            on_read = stack.enter_context(progress_bar(total, "B")).update
        reader = DocumentReader(
            arguments.source, arguments.field, arguments.encoding, on_read=on_read
        )
        if files:
            documents = reader.files(files, named=files != (arguments.paths or [STDIN])[:1])
        else:
            documents = reader.text(arguments.text, "--text")
        for data in analyze_documents(
            analyzer, documents, writer, arguments.alternatives, n_processes, is_stored
        ):
            sink.write(data)
            if output is None:
                sink.flush()


def _format_of(output: Path | None) -> str | None:
    name = format_suffix(output).removeprefix(".") if output else ""
    name = {"ndjson": "jsonl", "json": "jsonl", "xml": "vrt", "vert": "vrt"}.get(name, name)
    return name if name in WRITERS else None


def _files(arguments: Namespace, output: Path | None) -> Sequence[Path]:
    """Return the files to read, which are none with `--text`."""
    if arguments.text is not None:
        if arguments.paths:
            raise InputError("give --text or files, not both")
        if re.search("[\ud800-\udfff]", arguments.text):
            raise InputError("--text is not valid UTF-8")
        return []
    if output and output.is_dir():
        raise InputError(f"--output {output} is a folder: name a file")
    if output and output.is_file() and output.resolve() in map(Path.resolve, arguments.paths):
        raise InputError(f"--output {output} would replace an input: name another file")
    return input_files(arguments.paths, output) if arguments.paths else [STDIN]


def _n_processes(arguments: Namespace) -> int:
    """Count the processes for a large input. Most work is Python's, so threads gain little."""
    hardware = Hardware(arguments.device, arguments.threads)
    on_torch = any(
        ENGINES[name].needs_torch or ENGINES[name].device(folder, hardware) != "cpu"
        for folder in open_folders(arguments.model)
        for name in runnable_engines(folder)
        if arguments.engine in (name, None)
    )
    return hardware.n_threads if CAN_FORK and not on_torch else 1
