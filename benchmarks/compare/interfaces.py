"""Our command line and our server, from outside."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryFile

LEMMATA = [sys.executable, "-m", "lemmata"]
CORES = sorted(os.sched_getaffinity(0))
_LARGE_REQUEST_CHARS = 500_000


def pinned(command: Sequence[object], n_cores: int = 1, **options: object) -> subprocess.Popen:
    """Start a command on `n_cores` cores alone."""
    cores = ",".join(map(str, CORES[:n_cores]))
    return subprocess.Popen(["taskset", "-c", cores, *map(str, command)], text=True, **options)


def command_line(options: Sequence[str], text: Path, n_cores: int = 1) -> dict[str, float]:
    """Time `lemmata analyze` from start to exit."""
    with TemporaryFile() as output:
        start = time.perf_counter()
        process = pinned(
            [*LEMMATA, "analyze", text, "--device=cpu", *options], n_cores, stdout=output
        )
        if process.wait():
            sys.exit("lemmata analyze failed")
        elapsed = time.perf_counter() - start
        output.seek(0)
        n_words = sum(line.partition(b"\t")[0].isdigit() for line in output)
    return {"seconds": elapsed, "words/s": n_words / elapsed}


@contextmanager
def server(options: Sequence[str], n_cores: int = 1) -> Iterator[tuple[subprocess.Popen, str]]:
    """Run `lemmata serve`, and yield its process and address."""
    command = [*LEMMATA, "serve", "--port=0", "--device=cpu", f"--workers={n_cores}", *options]
    with pinned(command, n_cores, stderr=subprocess.PIPE) as process:
        try:
            address = process.stderr.readline().split("//")[1].strip()
            for _ in range(n_cores):
                process.stderr.readline()  # ready
            yield process, address
        finally:
            process.terminate()


def post(connection: HTTPConnection, **fields: str) -> tuple[int, float]:
    """Send a request. Return the answer's number of words, and the time until its last byte."""
    body, start = json.dumps(fields), time.perf_counter()
    connection.request("POST", "/analyze", body)
    answer = connection.getresponse().read()
    return answer.count(b'{"form":'), time.perf_counter() - start


def http(model: str, engine: str, inputs: dict[str, list[str]], text: str) -> dict[str, float]:
    """Time the server with one client, which waits for each answer."""
    size = _LARGE_REQUEST_CHARS
    requests = inputs | {"large": [text[at : at + size] for at in range(0, len(text), size)]}
    figures = {}
    with server(["--model", model]) as (_, address):
        connection = HTTPConnection(address)
        for kind, texts in filter(itemgetter(1), requests.items()):
            counts, times = zip(
                *(post(connection, text=t, engine=engine) for t in texts), strict=True
            )
            figures[kind] = sum(counts) / sum(times)
            if kind == "sentences":
                figures[kind] = 1 / statistics.mean(times)
    return figures


def http_in_parallel(model: str, pages: Sequence[str], n_cores: int) -> float:
    """Return the server's words a second, for eight clients."""
    with server(["--model", model], n_cores) as (_, address), ThreadPoolExecutor(8) as clients:
        start = time.perf_counter()
        answers = clients.map(lambda text: post(HTTPConnection(address), text=text), pages)
        return sum(n_words for n_words, _ in answers) / (time.perf_counter() - start)
