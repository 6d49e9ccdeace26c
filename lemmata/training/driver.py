"""One command from corpus to model folder, for every engine."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import cast

from lemmata.analyzer import Analyzer
from lemmata.corpus.gold import GoldCorpus
from lemmata.corpus.material import Material
from lemmata.corpus.synthetic import SyntheticCorpus
from lemmata.crf.engine import CrfEngine
from lemmata.errors import InputError, require_extra
from lemmata.evaluation import evaluate
from lemmata.hmm.training import learn_transitions
from lemmata.hmm.transitions import TRANSITIONS_FILE
from lemmata.hybrid import HybridEngine
from lemmata.lexicon.dictionary import DICTIONARY_FILE, Dictionary
from lemmata.loading import load
from lemmata.runtime.folder import Card, write_card, write_folder
from lemmata.runtime.runner import Hardware
from lemmata.text.language import load_language
from lemmata.training.contractions import contraction_files
from lemmata.training.networks import NETWORKS, Files
from lemmata.training.recipe import Recipe
from lemmata.training.tuning import calibrate, choose_blend
from lemmata.workspace import check_vacant, claim, new_folder

# For each engine that is tuned, about how many words of the dev set it is tuned on.
_TUNING_WORDS = {"crf": 120_000, "hybrid": 120_000, "transformer": 8000}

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
    if (analyser or vectors) and recipe.engine in ("seq2seq", "hmm"):
        raise InputError(f"training {recipe.engine} takes neither --analyser nor --vectors")
    networks = [engine for engine in recipe.engines if engine in NETWORKS]
    for engine in networks:
        require_extra(NETWORKS[engine][0], f"training {recipe.engine}")
    material = Material(
        GoldCorpus.read(train_paths, encoding),
        GoldCorpus.read(dev_paths, encoding) if dev_paths else None,
        SyntheticCorpus(synthetic) if synthetic else None,
        recipe.synthetic_weight,
        analyser,
        vectors,
        table_encoding,
    )
    card = _card(recipe, material)
    logger.info("training on %d gold words", card.training_words)
    if synthetic and not recipe.synthetic_weights:
        logger.info("synthetic data weighs %g times as much", recipe.synthetic_weight)

    gold = material.gold
    if networks:
        files = _train_networks(networks, recipe, material, hardware, workspace)
    else:
        extra = material.synthetic.sentences() if material.synthetic else ()
        files = {
            TRANSITIONS_FILE: learn_transitions(gold, extra, recipe.synthetic_weight).to_bytes()
        }
    # Gold words only: a teacher's label can never displace a gold one, nor make a word known.
    files[DICTIONARY_FILE] = Dictionary.learn(gold.counts, gold.tags()).to_bytes()
    files |= contraction_files(gold, load_language(recipe.language))

    with new_folder(out) as draft:
        card = write_folder(draft, card, files)
        for engine in reversed(card.engines) if material.dev else ():  # halves before the whole
            assert material.dev
            if engine in _TUNING_WORDS:
                analyzer = load(draft, engine, hardware.device, hardware.threads)
                card.tuning[engine] = _tuning(analyzer, recipe, material.dev)
                write_card(draft, card)
            analyzer = load(draft, engine, hardware.device, hardware.threads)
            report = evaluate(analyzer, dev_paths, encoding=encoding)
            card.scores[engine] = {"dev": report["scores"]}
        write_card(draft, card)
    if networks and not checkpoints:
        shutil.rmtree(workspace)
    logger.info("wrote %s", out)
    return card


def _train_networks(
    engines: list[str], recipe: Recipe, material: Material, hardware: Hardware, workspace: Path
) -> Files:
    """Several networks get a folder each inside `workspace`."""
    files: Files = {}
    several = len(engines) > 1
    with claim(workspace, {"engine": recipe.engine}) if several else nullcontext():
        for engine in engines:
            weights = cast(dict[str, float], recipe.synthetic_weights)
            weight = weights.get(engine, recipe.synthetic_weight)
            its = material._replace(
                synthetic=material.synthetic if weight else None, synthetic_weight=weight
            )
            if several:
                logger.info("training %s", engine)
            checkpoints = workspace / engine if several else workspace
            files |= NETWORKS[engine][1](recipe, its, hardware, checkpoints)
    return files


def _tuning(analyzer: Analyzer, recipe: Recipe, dev: GoldCorpus) -> dict[str, float]:
    engine, n_words = analyzer.backend, _TUNING_WORDS[analyzer.engine]
    if isinstance(engine, HybridEngine):
        return choose_blend(engine, dev, recipe.hybrid, n_words).model_dump()
    return calibrate(cast(CrfEngine, engine), dev, n_words).model_dump()


def _card(recipe: Recipe, material: Material) -> Card:
    used = {"engine", "language", *recipe.engines}
    if recipe.engine != "hmm":
        used |= {"preset", "seed"}
    if recipe.engine == "transformer":
        used.add("crf")
    if material.synthetic:
        used.add("synthetic_weight")
        if recipe.synthetic_weights:
            used.add("synthetic_weights")
    return Card(
        language=recipe.language,
        engines=recipe.engines,
        licence=recipe.licence,
        credits=recipe.credits,
        recipe=recipe.model_dump(include=used),
        training_words=material.gold.counts.total(),
    )
