"""The benchmark's CUDA mode. It prints JSON.

MODEL is a seq2seq model, CHECKPOINTS is where it was trained, and CORPUS gives words. Speeds are
words a second from ready tokens, in one process.
"""

import argparse
import json
import time
from pathlib import Path

from benchmarks.compare.opennmt import race
from lemmata.analyzer import Analyzer
from lemmata.formats.reader import read_corpus
from lemmata.loading import OpenModel
from lemmata.model.folder import ModelFolder
from lemmata.nmt.train.loop import CHECKPOINT_NAME
from lemmata.protocols import Search
from lemmata.runtime.hardware import Hardware, usable_cores


class HalfOnCpu(Hardware):
    """Runs the GPU's code on torch's CPU device."""

    torch_device = "cpu"

    def has_gpu(self) -> bool:
        """Pretend that there is a GPU."""
        return True


class FloatOnCpu(HalfOnCpu):
    """Runs the GPU's code on the CPU in float32, as the reference."""

    precision = "float32"


def opened(model: Path | str, engine: str, hardware: Hardware, free: bool = False) -> Analyzer:
    """Open an engine of a model on the given hardware."""
    return OpenModel(ModelFolder.open(model), hardware, Search(free)).analyzer(engine)


def first(tokens: list[list[str]], n_words: int) -> list[list[str]]:
    """Return the first sentences, of about `n_words` words."""
    return tokens[: max(1, len(tokens) * n_words // sum(map(len, tokens)))]


def speeds(analyzer: Analyzer, tokens: list[list[str]]) -> dict[str, float]:
    """Time an analyzer on the given sentences."""

    def timed(sentences: list[list[str]]) -> float:
        start = time.perf_counter()
        analyzer.analyze_tokens(sentences)
        return time.perf_counter() - start

    single = sorted(timed([forms]) for forms in tokens[:31])
    rest = tokens[31:] or tokens
    return {
        "sentence ms": 1000 * single[len(single) // 2],
        "large": sum(map(len, rest)) / timed(rest),
    }


def agreement(model: Path, gpu: Hardware, free: bool, tokens: list[list[str]]) -> dict[str, int]:
    """Count the analyses that equal those of float32 on the CPU."""
    found, exact = (
        opened(model, "seq2seq", hardware, free).analyze_tokens(tokens).words
        for hardware in (gpu, FloatOnCpu("cuda"))
    )
    pairs = zip(found, exact, strict=True)
    equal = sum((a.lemma, a.upos, a.tags) == (b.lemma, b.upos, b.tags) for a, b in pairs)
    return {"words": len(found), "equal to float32 on the CPU": equal}


def main() -> None:
    """Measure each engine on the GPU and on the CPU."""
    import torch

    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "checkpoints", "corpus"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    parser.add_argument("--words", type=int, default=100_000, help="a fifth go to the CPU")
    parser.add_argument(
        "--device", choices=("cuda", "cpu"), default="cuda", help="cpu: a rehearsal"
    )
    arguments = parser.parse_args()
    model, device = arguments.model, arguments.device
    gpu = (Hardware if device == "cuda" else HalfOnCpu)("cuda")
    many = first([list(s.forms) for s in read_corpus([arguments.corpus])], arguments.words)
    few = first(many, arguments.words // 5)

    language = ModelFolder.open(model).card.language
    systems = {"seq2seq, grounded": (model, "seq2seq")}
    systems |= {f"{language} {name}": (language, name) for name in ("hybrid", "crf", "seq2seq")}
    figures: dict[str, object] = {
        "device": torch.cuda.get_device_name() if device == "cuda" else device
    }
    figures["greedy"] = race(model, arguments.checkpoints / CHECKPOINT_NAME, many, device)
    for name, system in systems.items():
        figures[name] = {
            "GPU": speeds(opened(*system, gpu), many),
            "CPU": speeds(opened(*system, Hardware("cpu")), few),
        }
    torch.set_num_threads(usable_cores())
    for name, free in (("grounded", False), ("free", True)):
        figures[f"agreement, {name}"] = agreement(model, gpu, free, few)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
