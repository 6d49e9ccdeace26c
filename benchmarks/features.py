"""Each feature's and each format's speed, as a share of the library's.

    python -m benchmarks.features MODEL TEXT

TEXT has a sentence or a paragraph a line, and should have 200,000 words or more. Every run is a new
process on one core, so its caches are cold. *Small* is TEXT's first 25 lines, and *large* is all of
it; neither includes the start-up. The library's run reads every field of every word. All are
run in turn three times, and each one's best time counts.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import numpy as np

import lemmata
from benchmarks.compare import interfaces
from benchmarks.compare.systems import all_fields
from lemmata.cli import analyze
from lemmata.cli.main import main as command
from lemmata.formats.outputs import WRITERS

SMALL_LINES, N_ROUNDS = 25, 3
_REQUEST_CHARS = 500_000
LIBRARY = ("library", "auto", "terms", "terms with parts", "no accents or capitals")
COMMAND = (*(f"--to {name}" for name in WRITERS), "records", "XML")
HTTP = ("json", "conllu", "csv", "vrt")


def in_library(name: str, model: str, text: str) -> Callable[[], object]:
    """Return a library call that is ready to be timed."""
    analyzer = lemmata.load("auto" if name == "auto" else model, device="cpu", threads=1)
    own = analyzer.for_text(text)
    own.analyze("1.")
    if name.startswith("terms"):
        return lambda: analyzer.terms(text, parts=name != "terms")
    if name.startswith("no accents"):
        text = "\n".join(map(own.lemmatizer.speller.fold, text.splitlines()))
    # In pieces, as a program would that does not want all of a large text's words in memory.
    lines = text.splitlines(keepends=True)
    pieces = ["".join(lines[at : at + SMALL_LINES]) for at in range(0, len(lines), SMALL_LINES)]
    return lambda: sum(len(all_fields(document)) for document in analyzer.pipe(pieces))


def in_command(name: str, model: str, text: str, folder: Path) -> Callable[[], object]:
    """Return a run of `lemmata analyze` that is ready to be timed."""
    lines, file, to = text.splitlines(), folder / "input.txt", name.removeprefix("--to ")
    if name == "records":
        file, to = folder / "input.jsonl", "jsonl"
        text = "".join(json.dumps({"id": n, "text": line}) + "\n" for n, line in enumerate(lines))
    elif name == "XML":
        file, to = folder / "input.xml", "vrt"
        text = "".join(["<text>", *(f"<p>{escape(line)}</p>\n" for line in lines), "</text>"])
    file.write_text(text, "utf-8")
    analyzer = lemmata.load(model, device="cpu", threads=1)
    analyzer.analyze("1.")
    analyze.load_analyzer = lambda _: analyzer  # so that loading is not timed
    return lambda: command(["analyze", str(file), "--to", to, "--threads=1", "-o", os.devnull])


def over_http(to: str, model: str, text: str) -> float:
    """Return the seconds that a server takes to answer, for requests of one client."""
    with interfaces.server(["--model", model]) as (_, address):
        connection, starts = HTTPConnection(address), range(0, len(text), _REQUEST_CHARS)
        parts = (text[at : at + _REQUEST_CHARS] for at in starts)
        return sum(interfaces.post(connection, text=part, to=to)[1] for part in parts)


def seconds(name: str, model: str, file: Path) -> float:
    """Time one feature in a process of its own."""
    if name.startswith("HTTP"):
        return over_http(name.split()[1], model, file.read_text("utf-8"))
    run = [sys.executable, "-m", "benchmarks.features", model, file, name]
    return float(interfaces.pinned(run, stdout=subprocess.PIPE).communicate()[0])


def main() -> None:
    """Print a table; or, with a feature's name as a third argument, that one's seconds."""
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    model, large, *only = sys.argv[1:]
    text = Path(large).read_text("utf-8")
    with TemporaryDirectory() as folder:
        if only:
            [name] = only
            is_library = name in LIBRARY
            run = (
                in_library(name, model, text)
                if is_library
                else in_command(name, model, text, Path(folder))
            )
            start = time.perf_counter()
            run()
            print(time.perf_counter() - start)
            return
        small = Path(folder) / "small.txt"
        small.write_text("".join(text.splitlines(keepends=True)[:SMALL_LINES]), "utf-8")
        names = (*LIBRARY, *COMMAND, *(f"HTTP {to}" for to in HTTP))
        rounds = [
            [[seconds(name, model, file) for file in (small, Path(large))] for name in names]
            for _ in range(N_ROUNDS)
        ]
    base, *others = np.min(rounds, axis=0)
    print(f"| | small | large |\n|---|---|---|\n| library | {base[0]:.2f} s | {base[1]:.2f} s |")
    for name, times in zip(names[1:], others, strict=True):
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in base / times)} |")


if __name__ == "__main__":
    main()
