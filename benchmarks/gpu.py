"""All that needs a GPU: the CUDA tests, the paper's model trained, scored and served, and the
benchmark's CUDA mode. Run it from the repository's root.

One run takes under ten minutes, and ends with status 3 while work is left: the same command goes
on from there. The figures gather in WORK/gpu.json.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.compare.interfaces import server
from lemmata.workspace import write_atomically

UNFINISHED = 3
MEASURES = ("Tag-Full", "Tag-First", "Lemma-Strict", "Lemma-CI")


class Run:
    """Holds the steps that check a GPU machine."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._given = arguments
        self._work: Path = arguments.work
        self._deadline = time.monotonic() + 60 * arguments.minutes

    def steps(self) -> dict[str, Callable[[], object]]:
        """Return the steps by name, in order."""
        steps: dict[str, Callable[[], object]] = {"tests": self.tests}
        steps["hmm"] = partial(self.model, "hmm", "--engine=hmm")
        paper = ("--engine=seq2seq", "--preset=paper", "--recipe", self._given.recipe)
        steps["paper"] = partial(self.model, "paper", *paper)
        steps["paper, free"] = partial(self.scores, "paper", "--decoding=free")
        steps |= {"served": self.served, "benchmark": self.benchmark}
        if self._given.raw:
            mixed = (*paper, "--synthetic", self._work / "synthetic")
            steps["synth"] = self.synth
            steps["paper + synthetic"] = partial(self.model, "mixed", *mixed)
            steps["paper + synthetic, free"] = partial(self.scores, "mixed", "--decoding=free")
        return steps

    def python(self, *arguments: object) -> str:
        """Run a module, and return its output."""
        command = [sys.executable, "-m", *map(str, arguments)]
        left = self._deadline - time.monotonic()
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=left)
        if done.returncode:
            sys.exit(f"{done.stdout}failed: {' '.join(command)}")
        return done.stdout

    def lemmata(self, *arguments: object) -> str:
        """Run a command of Lemmata on the chosen device."""
        return self.python("lemmata", *arguments, "--device", self._given.device)

    def tests(self) -> str:
        """Run the GPU's tests."""
        chosen = ("-m", "cuda") if self._given.device == "cuda" else ("tests/test_gpu.py",)
        return self.python("pytest", "-q", *chosen).splitlines()[-1]

    def model(self, name: str, *options: object) -> dict[str, float]:
        """Train a model, and return its scores."""
        given, out = self._given, self._work / name
        if not out.exists():
            corpora = ("--language", given.language, "--train", given.train, "--dev", given.dev)
            self.lemmata("train", *corpora, *options, "--out", out, f"--checkpoints={out}.run")
        return self.scores(name)

    def scores(self, name: str, *options: str) -> dict[str, float]:
        """Score a model on the test set."""
        model = ("--model", self._work / name)
        report = json.loads(self.lemmata("evaluate", self._given.test, *model, "--json", *options))
        return {measure: report["scores"]["all"][measure] for measure in MEASURES}

    def synth(self) -> str:
        """Label the raw text."""
        given, work = self._given, self._work
        options = ("--teacher", work / "hmm", "--exclude", given.dev, given.test)
        return self.lemmata("synth", given.raw, *options, "--out", work / "synthetic").strip()

    def served(self) -> object:
        """Ask a real server for one sentence."""
        options = [f"--model={self._work / 'paper'}", f"--device={self._given.device}"]
        with server(options) as (_, address):
            connection = HTTPConnection(address, timeout=120)
            connection.request("POST", "/analyze", json.dumps({"text": self._given.sentence}))
            [sentence] = json.load(connection.getresponse())["sentences"]
        return [" ".join((w["form"], w["lemma"], *w["tags"])) for w in sentence["words"]]

    def benchmark(self) -> object:
        """Run the benchmark's CUDA mode."""
        given = (self._work / "paper", self._work / "paper.run", self._given.dev)
        options = (f"--device={self._given.device}", f"--words={self._given.words}")
        return json.loads(self.python("benchmarks.compare.cuda", *given, *options))


def main() -> int:
    """Take the steps that are left, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "dev", "test", "work"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    parser.add_argument("--raw", type=Path, help="text for a second model, with synthetic data")
    parser.add_argument("--language", choices=("hu", "de", "pt"), default="hu")
    parser.add_argument("--recipe", type=Path, default=Path("recipes/paper/gpu.toml"))
    parser.add_argument("--sentence", default="Néhány pillanat múltán hangot hallott az ember.")
    parser.add_argument("--words", type=int, default=100_000, help="for the benchmark")
    parser.add_argument("--minutes", type=float, default=9)
    parser.add_argument(
        "--device", choices=("cuda", "cpu"), default="cuda", help="cpu: a rehearsal"
    )
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    path = arguments.work / "gpu.json"
    figures = json.loads(path.read_bytes()) if path.exists() else {}
    for name, step in Run(arguments).steps().items():
        if name not in figures:
            try:
                figures[name] = step()
            except subprocess.TimeoutExpired:
                print(f"\nstopped in '{name}': run the same command again", file=sys.stderr)
                return UNFINISHED
            write_atomically(path, json.dumps(figures, indent=1, ensure_ascii=False).encode())
    print(f"finished: see {path}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
