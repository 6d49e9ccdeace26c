"""Changes one thing of `crf` at a time: python -m recipes.ablation TRAIN DEV TEST WORK

Prints a Markdown table. Run it again to resume.
"""

import sys
from pathlib import Path

import lemmata
from lemmata.runtime.hardware import Hardware
from lemmata.scoring.evaluation import evaluate
from lemmata.training.driver import train
from lemmata.training.recipe import read_recipe

SHORT = {"epochs": 10, "min_steps": 0}
# Each change, with the name of its checkpoints: some restrictions differ only in decoding.
CHANGES = [
    ({}, "default"),
    ({"restriction": "none"}, "unmasked"),
    ({"restriction": "simple"}, "unmasked"),
    ({"restriction": "rules"}, "default"),
    ({"labels": "features"}, "features"),
    ({"characters": "lstm"}, "lstm"),
    ({"characters": "none"}, "no-characters"),
    ({"logfreq": 0.3}, "logfreq"),
]
GROUPS = ("all", "ambiguous", "unseen")


def main() -> None:
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    train_path, dev, test, work = map(Path, sys.argv[1:])
    print(f"| change | {' | '.join(GROUPS)} |\n|---|---|---|---|")
    for change, checkpoints in CHANGES:
        name = ", ".join(f"{key} = {value}" for key, value in change.items()) or "default"
        if not (model := work / name.replace(" = ", "-")).exists():
            options = {"engine": "crf", "language": "und", "crf": SHORT | change}
            recipe = read_recipe(None, options, {"preset": "small"})
            kept = work / f"{checkpoints}.checkpoints"
            train(recipe, [train_path], [dev], model, Hardware("cpu", 1), checkpoints=kept)
        scores = evaluate(lemmata.load(model, device="cpu", threads=1), [test])["scores"]
        cells = (f"{scores[g]['UPOS']:.2f} / {scores[g]['FEATS']:.2f}" for g in GROUPS)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
