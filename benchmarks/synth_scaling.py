"""How `lemmata synth` scales in workers and in input: python synth_scaling.py TEACHER TEXT

Inputs are TEXT over and over with the words of each line shuffled, so few sentences repeat.
"""

import itertools
import json
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from lemmata.formats.files import read_lines

RUNS = [(1_000_000, 2), (3_000_000, 1), (3_000_000, 2), (10_000_000, 2)]  # words, workers


def write_input(path: Path, lines: list[list[str]], n_words: int) -> None:
    rng = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for first, *middle, last in itertools.cycle(lines):
            rng.shuffle(middle)
            print(first, *middle, last, file=file)
            if (n_words := n_words - len(middle) - 2) <= 0:
                return


def main() -> None:
    teacher, text = sys.argv[1], Path(sys.argv[2])
    lines = [words for _, line in read_lines(text) if len(words := line.split()) > 6]
    for n_words, workers in RUNS:
        with TemporaryDirectory() as folder:
            write_input(Path(folder) / "raw.txt", lines, n_words)
            command = [sys.executable, "-m", "lemmata", "synth", f"{folder}/raw.txt", "--out"]
            command += [f"{folder}/out", "--teacher", teacher, "--workers", str(workers)]
            start = time.perf_counter()
            job = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            driver = worker = 0
            while job.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    driver = max(driver, job.memory_info().rss)
                    worker = max(worker, 0, *(child.memory_info().rss for child in job.children()))
                time.sleep(0.25)
            elapsed = time.perf_counter() - start
            words = json.loads(Path(f"{folder}/out/manifest.json").read_text())["counts"]["words"]
        print(
            f"{words:,} words, {workers} workers: {elapsed:.0f} s, {words / elapsed:,.0f} words/s; "
            f"peak MB: worker {worker / 1e6:.0f}, driver {driver / 1e6:.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
