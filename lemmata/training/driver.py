"""One command from corpus to model folder, for every engine."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lemmata.analyzer import load
from lemmata.corpus.gold import GoldCorpus
from lemmata.corpus.synthetic import SyntheticCorpus
from lemmata.errors import InputError, require_extra
from lemmata.evaluation import evaluate
from lemmata.hmm.training import learn_transitions
from lemmata.hmm.transitions import TRANSITIONS_FILE
from lemmata.lexicon.dictionary import DICTIONARY_FILE, Dictionary
from lemmata.nmt.epochs import Epochs
from lemmata.nmt.examples import Examples, learn_lines
from lemmata.runtime.folder import Card, write_folder
from lemmata.runtime.runner import Hardware
from lemmata.text.language import load_language
from lemmata.training.contractions import contraction_files
from lemmata.training.recipe import Recipe
from lemmata.workspace import check_vacant, claim, new_folder

logger = logging.getLogger(__name__)


class _Data(NamedTuple):
    gold: GoldCorpus
    dev: GoldCorpus | None
    synthetic: SyntheticCorpus | None


def train(
    recipe: Recipe,
    train_paths: Sequence[Path],
    dev_paths: Sequence[Path],
    out: Path,
    hardware: Hardware,
    *,
    synthetic: Path | None = None,
    checkpoints: Path | None = None,
) -> Card:
    """Checkpoints go to `OUT.checkpoints` and are removed at the end, unless a folder is given."""
    out = out.resolve()
    check_vacant(out)
    workspace = checkpoints or out.with_name(f"{out.name}.checkpoints")
    if workspace.resolve().is_relative_to(out):
        raise InputError("--checkpoints must lie outside --out")
    if recipe.engine == "seq2seq":
        require_extra("train", "training seq2seq")
    data = _Data(
        GoldCorpus.read(train_paths),
        GoldCorpus.read(dev_paths) if dev_paths else None,
        SyntheticCorpus(synthetic) if synthetic else None,
    )
    card = _card(recipe, data)
    logger.info("training on %d gold words", card.training_words)
    if data.synthetic:
        logger.info("synthetic data weighs %g times as much", recipe.synthetic_weight)

    if recipe.engine == "seq2seq":
        files = _train_seq2seq(recipe, data, hardware, workspace)
    else:
        extra = data.synthetic.sentences() if data.synthetic else ()
        transitions = learn_transitions(data.gold, extra, recipe.synthetic_weight)
        files = {TRANSITIONS_FILE: transitions.to_bytes()}
    # Gold words only: a teacher's label can never displace a gold one, nor make a word known.
    files[DICTIONARY_FILE] = Dictionary.learn(data.gold.counts, data.gold.tags()).to_bytes()
    files |= contraction_files(data.gold, load_language(recipe.language))

    with new_folder(out) as draft:
        write_folder(draft, card, files)
        if dev_paths:
            analyzer = load(draft, device=hardware.device, threads=hardware.threads)
            card.scores = {recipe.engine: {"dev": evaluate(analyzer, dev_paths)["scores"]}}
            write_folder(draft, card, files)
    if recipe.engine == "seq2seq" and not checkpoints:
        shutil.rmtree(workspace)
    logger.info("wrote %s", out)
    return card


def _card(recipe: Recipe, data: _Data) -> Card:
    unused = {"licence", "credits"}
    if recipe.engine != "seq2seq":
        unused |= {"preset", "seed", "seq2seq"}
    if not data.synthetic:
        unused.add("synthetic_weight")
    return Card(
        language=recipe.language,
        engines=[recipe.engine],
        licence=recipe.licence,
        credits=recipe.credits,
        recipe=recipe.model_dump(exclude=unused),
        training_words=data.gold.counts.total(),
    )


def _train_seq2seq(
    recipe: Recipe, data: _Data, hardware: Hardware, workspace: Path
) -> dict[str, bytes]:
    from lemmata.nmt.convert import engine_files, network_from_checkpoint
    from lemmata.nmt.training import fit

    settings = recipe.seq2seq
    job = {
        "settings": settings.model_dump(),
        "seed": recipe.seed,
        "training data": data.gold.checksum(),
        "synthetic data": data.synthetic and [data.synthetic.checksum(), recipe.synthetic_weight],
    }
    with claim(workspace, job):
        lines = learn_lines(data.gold, settings)
        gold = Examples(data.gold, lines)
        checkpoint = fit(
            Epochs(gold, settings, recipe.seed, data.synthetic, recipe.synthetic_weight),
            Examples(data.dev, lines) if data.dev else None,
            hardware,
            workspace,
        )
    return engine_files(network_from_checkpoint(checkpoint, settings), lines.vocabulary)
