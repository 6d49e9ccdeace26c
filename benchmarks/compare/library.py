"""Measures one system in a process of its own. It prints a line at its first result, then JSON."""

import json
import statistics
import sys
import time
from pathlib import Path

from benchmarks.compare import systems

SLOW_STEP = 10  # a slow system gets one line in so many


def peak_megabytes(pid: int | str = "self") -> float:
    """Return the most memory that a process has held."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def unseen(system: systems.System, name: str, prefix: str) -> dict[str, float]:
    """Time the unseen text."""
    lines = Path(f"{prefix}-unseen.txt").read_text("utf-8").splitlines()
    start = time.perf_counter()
    n_words = sum(map(len, system.pipe(lines[:: SLOW_STEP if name in systems.SLOW else 1])))
    return {"unseen": n_words / (time.perf_counter() - start), "unseen MB": peak_megabytes()}


def small(system: systems.System, prefix: str) -> dict[str, float]:
    """Time single sentences, and then pages."""
    inputs = json.loads(Path(f"{prefix}.json").read_text("utf-8"))

    def timed(text: str) -> tuple[int, float]:
        start = time.perf_counter()
        return len(system.analyze(text)), time.perf_counter() - start

    sentences = [elapsed for _, elapsed in map(timed, inputs["sentences"])]
    counts, times = zip(*map(timed, inputs["pages"]), strict=True)
    return {"sentence ms": 1000 * statistics.median(sentences), "page": sum(counts) / sum(times)}


def large(system: systems.System, prefix: str, seconds: float) -> dict[str, float]:
    """Time the large text, and then score the test set."""
    start = time.perf_counter()
    with open(f"{prefix}.txt", encoding="utf-8") as lines:
        # It stops being fed after `seconds`, and finishes what it has taken.
        fed = iter(lambda: lines.readline() if time.perf_counter() - start < seconds else "", "")
        n_words = sum(map(len, system.pipe(line.strip() for line in fed)))
    figures = {"large": n_words / (time.perf_counter() - start), "MB": peak_megabytes()}
    pairs = [
        pair
        for forms, gold in json.loads(Path(f"{prefix}-gold.json").read_text("utf-8"))
        for pair in zip(system.tag(forms), gold, strict=True)
    ]
    for column, measure in enumerate(("lemma", "UPOS")):
        if right := sum(found[column] == gold[column] for found, gold in pairs):
            figures[measure] = 100 * right / len(pairs)
    return figures


def main() -> None:
    """Run the task that the command line names, while every cache is cold."""
    name, language, work, task, *seconds = sys.argv[1:]
    system, prefix = systems.load(name, language, Path(work)), str(Path(work, language))
    print(len(system.analyze("Um Test kis 1.")), flush=True)
    tasks = {
        "unseen": lambda: unseen(system, name, prefix),
        "small": lambda: small(system, prefix),
        "large": lambda: large(system, prefix, float(*seconds)),
    }
    print(json.dumps(tasks[task]()))


if __name__ == "__main__":
    main()
