"""Trains each kind of network in a folder of checkpoints, and returns its files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lemmata.corpus.material import Material
from lemmata.nmt.epochs import Epochs
from lemmata.nmt.examples import Examples, learn_lines
from lemmata.runtime.runner import Hardware
from lemmata.training.recipe import Recipe
from lemmata.workspace import claim

Files = dict[str, bytes]


def _seq2seq(recipe: Recipe, material: Material, hardware: Hardware, checkpoints: Path) -> Files:
    from lemmata.nmt.convert import engine_files, network_from_checkpoint
    from lemmata.nmt.training import fit

    settings = recipe.seq2seq
    material = material._replace(analyser=None, vectors=None)
    stages = [(checkpoints, settings, material)]
    if material.synthetic and settings.synthetic_epochs:
        stages = [
            (checkpoints, settings, material._replace(synthetic=None, synthetic_weight=0)),
            (checkpoints / "synthetic", settings.second_stage(), material),
        ]
    lines = learn_lines(material.gold, settings)
    gold = Examples(material.gold, lines)
    dev = Examples(material.dev, lines) if material.dev else None
    checkpoint: dict[str, Any] = {}
    for seed, (folder, its, data) in enumerate(stages, recipe.seed):
        with claim(folder, _job(recipe, data, its.model_dump(exclude={"synthetic_epochs"}))):
            epochs = Epochs(gold, its, seed, data.synthetic, data.synthetic_weight)
            checkpoint = fit(epochs, dev, hardware, folder, checkpoint or None)
    return engine_files(network_from_checkpoint(checkpoint, settings), lines.vocabulary)


def _crf(recipe: Recipe, material: Material, hardware: Hardware, checkpoints: Path) -> Files:
    from lemmata.crf.build import build_crf

    # Restrictions that train alike can share their checkpoints.
    settings = recipe.crf.model_dump() | {"restriction": recipe.crf.trains_masked}
    with claim(checkpoints, _job(recipe, material, settings)):
        return build_crf(material, recipe.crf, recipe.seed, hardware, checkpoints)


def _transformer(
    recipe: Recipe, material: Material, hardware: Hardware, checkpoints: Path
) -> Files:
    from lemmata.transformer.build import build_transformer

    settings = recipe.model_dump(include={"crf", "transformer"})
    with claim(checkpoints, _job(recipe, material, settings)):
        return build_transformer(
            material, recipe.transformer, recipe.crf, recipe.seed, hardware, checkpoints
        )


def _job(recipe: Recipe, material: Material, settings: dict[str, Any]) -> dict[str, Any]:
    return {"settings": settings, "seed": recipe.seed} | material.checksums()


# For each engine that has a network of its own: the extra that it needs, and its training.
NETWORKS: dict[str, tuple[str, Callable[[Recipe, Material, Hardware, Path], Files]]] = {
    "crf": ("train", _crf),
    "seq2seq": ("train", _seq2seq),
    "transformer": ("teacher", _transformer),
}
