"""One server process on one core, under load from another: python -m benchmarks.load MODEL TEXT

TEXT has a sentence a line, 6,000 of them of 12 to 22 words. Every answer is compared with
the library's.
"""

import asyncio
import json
import os
import random
import statistics
import string
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import uvloop
from pydantic_core import to_json

import lemmata
from benchmarks.compare.interfaces import CORES, server
from lemmata.formats.files import read_lines

N_SENTENCES, N_NEW = 3000, 100_000
OVERLOAD, OVERLOAD_SECONDS, OVERLOAD_CLIENTS = 10, 5, 900

Answer = tuple[str, int, bytes, float]  # the text, the status, the body and the seconds


async def client(address: str, texts: Iterator[str], answers: list[Answer], pause: float) -> None:
    """Sends a request every `pause` seconds, or as soon as the last is answered."""
    reader, writer = await asyncio.open_connection(*address.split(":"))
    due = time.perf_counter() + random.random() * pause
    for text in texts:
        if pause:
            await asyncio.sleep(due - time.perf_counter())
            due += pause
        body, start = json.dumps({"text": text}).encode(), time.perf_counter()
        writer.write(
            b"POST /analyze HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % len(body) + body
        )
        head = await reader.readuntil(b"\r\n\r\n")
        content = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        answers.append((text, int(head.split()[1]), content, time.perf_counter() - start))
    writer.close()


def run(
    address: str, texts: Iterator[str], n_clients: int, rate: float = 0
) -> tuple[list[Answer], float]:
    """The answers, and how many came a second."""
    answers: list[Answer] = []

    async def clients() -> None:
        pause = n_clients / rate if rate else 0
        await asyncio.gather(*(client(address, texts, answers, pause) for _ in range(n_clients)))

    start = time.perf_counter()
    uvloop.run(clients())
    return answers, len(answers) / (time.perf_counter() - start)


def new_words(rng: random.Random) -> Iterator[str]:
    while True:
        words = ("".join(rng.choices(string.ascii_lowercase, k=9)) for _ in range(3))
        yield " ".join(words) + "."


def main() -> None:
    model, path = sys.argv[1], Path(sys.argv[2])
    lines = (line.strip() for _, line in read_lines(path) if 12 <= len(line.split()) <= 22)
    texts = list(islice(lines, 2 * N_SENTENCES))
    documents = lemmata.load(model, device="cpu").pipe(texts)
    expected = {text: to_json(d.to_dict()) for text, d in zip(texts, documents, strict=True)}

    def report(name: str, answers: list[Answer], rate: float) -> None:
        kinds = Counter(
            status if status != 200 else "right" if body == expected[text] else "WRONG"
            for text, status, body, _ in answers
        )
        served = [1000 * seconds for _, status, _, seconds in answers if status == 200]
        p50, p99 = statistics.median(served), statistics.quantiles(served, n=100)[-1]
        print(f"{name}: {rate:,.0f} requests/s, p50 {p50:.1f} ms, p99 {p99:.1f} ms, {dict(kinds)}")

    with server(["--model", model]) as (process, address):
        os.sched_setaffinity(0, {CORES[-1]})
        report("1 client", *run(address, iter(texts[:N_SENTENCES]), 1))
        answers, capacity = run(address, iter(texts[N_SENTENCES:]), 16)
        report("16 clients", answers, capacity)
        rate = OVERLOAD * capacity
        flood = islice(cycle(texts), round(rate * OVERLOAD_SECONDS))
        report(f"offered {rate:,.0f}/s", *run(address, flood, OVERLOAD_CLIENTS, rate))

        unseen = new_words(random.Random(1))
        for done in range(N_NEW // 5, N_NEW + 1, N_NEW // 5):
            answers, _ = run(address, islice(unseen, N_NEW // 5), 16)
            assert {status for _, status, _, _ in answers} == {200}
            status = Path(f"/proc/{process.pid}/status").read_text()
            resident = int(status.partition("VmRSS:")[2].split()[0]) / 1000
            print(f"after {done:,} requests of new words: {resident:.0f} MB")


if __name__ == "__main__":
    main()
