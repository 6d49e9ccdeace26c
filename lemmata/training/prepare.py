"""Writes a corpus as the files that OpenNMT's own commands read."""

import json
import math
from pathlib import Path

from lemmata.bpe.vocabulary import EOS
from lemmata.nmt.train.examples import Examples, learn_lines
from lemmata.nmt.train.options import onmt_options
from lemmata.runtime.hardware import Hardware
from lemmata.training.corpora import Corpora
from lemmata.training.recipe import Recipe
from lemmata.workspace import new_folder

_LAUNCHER = """\
# Runs onmt_train or onmt_translate on today's torch: python run.py train|translate OPTIONS
import argparse
import importlib
import os
import sys

os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")  # or a GPU would need a C compiler
if __name__ == "__main__":
    import torch

    # A checkpoint holds its options as a Namespace. Nothing else in it may be unpickled.
    torch.serialization.add_safe_globals([argparse.Namespace])
    if sys.argv[1:2] not in (["train"], ["translate"]):
        sys.exit("usage: python run.py train|translate OPTIONS")
    importlib.import_module(f"onmt.bin.{sys.argv.pop(1)}").main()
"""


def prepare(recipe: Recipe, given: Corpora, out: Path, device: str) -> None:
    """Write the source and target lines, the vocabulary and a configuration into `out`.

    The device "cuda" needs no GPU here, since the files may be for another machine.
    """
    out = out.resolve()
    corpora = {"train": given.train} | ({"dev": given.dev} if given.dev else {})
    settings = recipe.settings["seq2seq"]
    lines = learn_lines(corpora["train"], settings)
    vocabulary = lines.vocabulary
    epoch_steps = math.ceil(corpora["train"].counts.total() / settings.batch_size)
    config = onmt_options(settings, epoch_steps, recipe.seed) | {
        "data": {
            "valid" if name == "dev" else name: {
                "path_src": f"./{name}.src",
                "path_tgt": f"./{name}.tgt",
            }
            for name in corpora
        },
        "src_vocab": "./vocab.txt",
        "src_vocab_size": len(vocabulary.symbols),
        "save_model": "./checkpoint",
        "gpu_ranks": [0] if device == "cuda" or Hardware(device).uses_cuda else [],
    }
    texts = {
        "vocab.txt": "".join(f"{symbol}\n" for symbol in vocabulary.symbols[EOS + 1 :]),
        "run.py": _LAUNCHER,
        # JSON values are valid YAML.
        "opennmt.yaml": "".join(f"{key}: {json.dumps(value)}\n" for key, value in config.items()),
    }

    with new_folder(out, last="opennmt.yaml") as draft:
        (draft / "bpe.model").write_bytes(vocabulary.bpe_model)
        for name, text in texts.items():
            (draft / name).write_text(text, "utf-8", newline="\n")
        for name, corpus in corpora.items():
            with (
                (draft / f"{name}.src").open("w", encoding="utf-8", newline="\n") as sources,
                (draft / f"{name}.tgt").open("w", encoding="utf-8", newline="\n") as targets,
            ):
                for source, target in Examples(corpus, lines):
                    sources.write(vocabulary.line(source) + "\n")
                    targets.write(vocabulary.line(target) + "\n")
