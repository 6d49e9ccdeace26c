"""One command from corpus to model folder, for every engine."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from lemmata.engines import ENGINES
from lemmata.errors import InputError, require_extra
from lemmata.formats.gold import GoldCorpus
from lemmata.formats.synthetic import SyntheticCorpus
from lemmata.formats.training_data import TrainingData
from lemmata.lemmas.train.build import lemmatizer_files
from lemmata.loading import OpenModel
from lemmata.model.folder import Card, ModelFolder, write_card, write_folder
from lemmata.protocols import Search, TrainingRun
from lemmata.runtime.hardware import Hardware
from lemmata.scoring.evaluation import evaluate
from lemmata.text.train.build import segmenter_files
from lemmata.training.recipe import Recipe
from lemmata.workspace import check_vacant, claim, new_folder

logger = logging.getLogger(__name__)


def train(
    recipe: Recipe,
    train_paths: Sequence[Path],
    dev_paths: Sequence[Path],
    out: Path,
    hardware: Hardware,
    *,
    synthetic: Path | None = None,
    analyser: Path | None = None,
    vectors: Path | None = None,
    checkpoints: Path | None = None,
    encoding: str = "utf-8",
    table_encoding: str = "utf-8",
) -> Card:
    """Checkpoints go to `OUT.checkpoints` and are removed at the end, unless a folder is given."""
    out = out.resolve()
    check_vacant(out)
    workspace = checkpoints or out.with_name(f"{out.name}.checkpoints")
    if workspace.resolve().is_relative_to(out):
        raise InputError("--checkpoints must lie outside --out")
    specs = [ENGINES[engine] for engine in recipe.engines]
    if (analyser or vectors) and not any(spec.takes_vectors for spec in specs):
        raise InputError(f"training {recipe.engine} takes neither --analyser nor --vectors")
    for spec in specs:
        if spec.extra:
            require_extra(spec.extra, f"training {recipe.engine}")
    data = TrainingData(
        GoldCorpus.read(train_paths, encoding),
        GoldCorpus.read(dev_paths, encoding) if dev_paths else None,
        SyntheticCorpus(synthetic) if synthetic else None,
        recipe.synthetic_weight,
        analyser,
        vectors,
        table_encoding,
    )
    card = _card(recipe, data)
    logger.info("training on %d gold words", card.training_words)
    if synthetic and not recipe.synthetic_weights:
        logger.info("synthetic data weighs %g times as much", recipe.synthetic_weight)

    files = segmenter_files(data, recipe.language, recipe.text) | lemmatizer_files(data)
    files |= _train_engines(recipe, data, hardware, workspace)
    with new_folder(out) as draft:
        card = write_folder(draft, card, files)
        if data.dev:
            model = OpenModel(ModelFolder(draft, card), hardware, Search())
            for engine in reversed(card.engines):  # the parts before the whole
                analyzer = model.analyzer(engine)
                if tune := ENGINES[engine].tune:
                    chosen = tune(analyzer.backend, data.dev, recipe.settings)
                    card.tuning[engine] = chosen.model_dump()
                report = evaluate(analyzer, dev_paths, encoding=encoding)
                card.scores[engine] = {"dev": report["scores"]}
            write_card(draft, card)
    if ENGINES[recipe.engine].has_network and not checkpoints:
        shutil.rmtree(workspace)
    logger.info("wrote %s", out)
    return card


def _train_engines(
    recipe: Recipe, data: TrainingData, hardware: Hardware, workspace: Path
) -> dict[str, bytes]:
    """Train each engine that has files of its own. Parts get a folder each inside `workspace`."""
    files: dict[str, bytes] = {}
    has_parts = len(recipe.engines) > 1
    with claim(workspace, {"engine": recipe.engine}) if has_parts else nullcontext():
        for engine in recipe.engines:
            if train_engine := ENGINES[engine].train:
                logger.info("training %s", engine)
                weight = recipe.synthetic_weights.get(engine, recipe.synthetic_weight)
                synthetic = data.synthetic if weight else None
                weighted = data._replace(synthetic=synthetic, synthetic_weight=weight)
                checkpoints = workspace / engine if has_parts else workspace
                run = TrainingRun(weighted, recipe.settings, recipe.seed, hardware, checkpoints)
                files |= train_engine(run)
    return files


def _card(recipe: Recipe, data: TrainingData) -> Card:
    """Make a card that records as much of the recipe as the training used."""
    tables = [table for engine in recipe.engines for table in ENGINES[engine].presets]
    used = {"engine", "language", *(("preset", "seed") if tables else ())}
    if data.synthetic:
        used |= {"synthetic_weight", *(["synthetic_weights"] if recipe.synthetic_weights else [])}
    settings = {table: recipe.settings[table].model_dump() for table in tables}
    return Card(
        language=recipe.language,
        engines=recipe.engines,
        licence=recipe.licence,
        credits=recipe.credits,
        recipe=recipe.model_dump(include=used) | settings,
        training_words=data.gold.counts.total(),
    )
