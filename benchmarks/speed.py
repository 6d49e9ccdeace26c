"""Words a second on one core, through each interface: python speed.py MODEL TEXT

TEXT is raw text that the model has not seen. Every measurement starts with empty caches.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import lemmata
from lemmata.corpus.files import read_lines

LARGE_CHARS = 1_000_000
PAGE_LINES = 25
N_SINGLE = 300


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report(name: str, ask: Callable[[str], int], texts: Sequence[str]) -> None:
    """`ask` analyzes a text and returns its number of words."""
    counts: list[int] = []
    times = [seconds(lambda text=text: counts.append(ask(text))) for text in texts]
    print(
        f"{name:24}{sum(counts) / sum(times):9,.0f} words/s   median call "
        f"{statistics.median(times) * 1000:8.1f} ms, {statistics.median(counts):,.0f} words"
    )


def main() -> None:
    model, path = sys.argv[1], Path(sys.argv[2])
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # child processes inherit it
    lines = "".join(line for _, line in read_lines(path))[:LARGE_CHARS].splitlines(keepends=True)
    sizes = {
        "a line": lines[:N_SINGLE],
        "a page": ["".join(lines[at : at + PAGE_LINES]) for at in range(0, 1000, PAGE_LINES)],
        "large": ["".join(lines)],
    }
    command = [sys.executable, "-m", "lemmata"]
    options = ["--model", model, "--device", "cpu"]

    segmenter = lemmata.load(model, device="cpu").segmenter
    everything = "".join(line for _, line in read_lines(path))
    report(
        "segmentation alone",
        lambda t: sum(len(s.forms) for s in segmenter.stream(t.splitlines(True))),
        [everything],
    )

    for size, texts in sizes.items():
        analyzer = lemmata.load(model, device="cpu")
        report(f"library, {size}", lambda text, a=analyzer: len(a.analyze(text).words), texts)

    def run_cli(text: str) -> int:
        with TemporaryDirectory() as folder:
            (Path(folder) / "in.txt").write_text(text, "utf-8")
            output = subprocess.check_output([*command, "analyze", f"{folder}/in.txt", *options])
        return sum(line.partition(b"\t")[0].isdigit() for line in output.splitlines())

    report("CLI, a line", run_cli, sizes["a line"][:5])
    report("CLI, large", run_cli, sizes["large"])

    for size, texts in sizes.items():
        serve = [*command, "serve", "--port", "0", *options]
        with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
            connection = HTTPConnection(server.stderr.readline().split("//")[1].strip())

            def post(text: str, connection: HTTPConnection = connection) -> int:
                connection.request("POST", "/analyze", json.dumps({"text": text}))
                return sum(
                    len(s["words"]) for s in json.load(connection.getresponse())["sentences"]
                )

            try:
                report(f"HTTP, {size}", post, texts)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
