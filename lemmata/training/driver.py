"""One command from corpus to model folder, for every engine."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from lemmata.analyzer import load
from lemmata.corpus.gold import GoldCorpus
from lemmata.errors import InputError, require_extra
from lemmata.evaluation import evaluate
from lemmata.lexicon.dictionary import DICTIONARY_FILE, Dictionary
from lemmata.nmt.examples import Examples, learn_lines
from lemmata.runtime.folder import Card, check_vacant, publish, write_folder
from lemmata.runtime.runner import Hardware
from lemmata.runtime.workspace import claim
from lemmata.training.recipe import Recipe

logger = logging.getLogger(__name__)


def train(
    recipe: Recipe,
    train_paths: Sequence[Path],
    dev_paths: Sequence[Path],
    out: Path,
    hardware: Hardware,
    checkpoints: Path | None = None,
) -> Card:
    """Checkpoints go to `OUT.checkpoints` and are removed at the end, unless a folder is given."""
    out = out.resolve()
    check_vacant(out)
    require_extra("train", "training seq2seq")
    workspace = checkpoints or out.with_name(f"{out.name}.checkpoints")
    if workspace.resolve().is_relative_to(out):
        raise InputError("--checkpoints must lie outside --out")
    corpus = GoldCorpus.read(train_paths)
    dev = GoldCorpus.read(dev_paths) if dev_paths else None
    n_words = corpus.counts.total()
    logger.info("training on %d words in %d sentences", n_words, len(corpus.sentences))
    out.parent.mkdir(parents=True, exist_ok=True)

    job = {
        "settings": recipe.seq2seq.model_dump(),
        "seed": recipe.seed,
        "training data": corpus.checksum(),
    }
    with claim(workspace, job):
        files = _train_seq2seq(recipe, corpus, dev, hardware, workspace)
        files[DICTIONARY_FILE] = Dictionary.learn(corpus).to_bytes()
        card = Card(
            language=recipe.language,
            engines=[recipe.engine],
            licence=recipe.licence,
            credits=recipe.credits,
            recipe=recipe.model_dump(exclude={"licence", "credits"}),
            training_words=n_words,
        )
        with TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as scratch:
            draft = Path(scratch) / out.name
            write_folder(draft, card, files)
            if dev_paths:
                analyzer = load(draft, device=hardware.device, threads=hardware.threads)
                card.scores = {recipe.engine: {"dev": evaluate(analyzer, dev_paths)["scores"]}}
                write_folder(draft, card, files)
            publish(draft, out)
    if not checkpoints:
        shutil.rmtree(workspace)
    logger.info("wrote %s", out)
    return card


def _train_seq2seq(
    recipe: Recipe, corpus: GoldCorpus, dev: GoldCorpus | None, hardware: Hardware, workspace: Path
) -> dict[str, bytes]:
    from lemmata.nmt.convert import engine_files, network_from_checkpoint
    from lemmata.nmt.training import fit

    lines = learn_lines(corpus, recipe.seq2seq)
    checkpoint = fit(
        Examples(corpus, lines),
        Examples(dev, lines) if dev else None,
        recipe.seq2seq,
        seed=recipe.seed,
        hardware=hardware,
        checkpoints=workspace,
    )
    return engine_files(network_from_checkpoint(checkpoint, recipe.seq2seq), lines.vocabulary)
