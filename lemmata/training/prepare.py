"""Writes a corpus as the files that OpenNMT's own commands read."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

from lemmata.bpe.vocabulary import EOS
from lemmata.formats.gold import GoldCorpus
from lemmata.nmt.train.examples import Examples, learn_lines
from lemmata.nmt.train.options import onmt_options
from lemmata.training.recipe import Recipe
from lemmata.workspace import check_vacant, new_folder


def prepare(
    recipe: Recipe, train_paths: Sequence[Path], dev_paths: Sequence[Path], out: Path, encoding: str
) -> None:
    """Write the source and target lines, the vocabulary and a configuration into `out`."""
    out = out.resolve()
    check_vacant(out)
    corpora = {"train": GoldCorpus.read(train_paths, encoding)}
    if dev_paths:
        corpora["dev"] = GoldCorpus.read(dev_paths, encoding)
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
    }
    texts = {
        "vocab.txt": "".join(f"{symbol}\n" for symbol in vocabulary.symbols[EOS + 1 :]),
        # JSON values are valid YAML.
        "opennmt.yaml": "".join(f"{key}: {json.dumps(value)}\n" for key, value in config.items()),
    }

    with new_folder(out) as draft:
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
