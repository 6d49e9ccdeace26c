"""From a corpus to the files of a seq2seq model."""

from typing import Any

from lemmata.nmt.settings import Seq2SeqSettings
from lemmata.nmt.train.convert import engine_files, network_from_checkpoint
from lemmata.nmt.train.epochs import Epochs
from lemmata.nmt.train.examples import Examples, learn_lines
from lemmata.nmt.train.loop import fit
from lemmata.protocols import TrainingRun


def train_seq2seq(run: TrainingRun) -> dict[str, bytes]:
    """Train the network, in one stage or two, and return the engine's files."""
    settings: Seq2SeqSettings = run.settings["seq2seq"]
    data = run.data._replace(analyser=None, vectors=None)
    stages = [(run._replace(data=data), settings)]
    if data.synthetic and settings.synthetic_epochs:
        gold_run = run._replace(data=data._replace(synthetic=None, synthetic_weight=0))
        mixed_run = run._replace(data=data, checkpoints=run.checkpoints / "synthetic")
        stages = [(gold_run, settings), (mixed_run, settings.second_stage())]
    lines = learn_lines(data.gold, settings)
    gold = Examples(data.gold, lines)
    dev = Examples(data.dev, lines) if data.dev else None
    checkpoint: dict[str, Any] = {}
    for seed, (stage, schedule) in enumerate(stages, run.seed):
        with stage.claim(schedule.model_dump(exclude={"synthetic_epochs"})):
            epochs = Epochs(gold, schedule, seed, stage.data.synthetic, stage.data.synthetic_weight)
            checkpoint = fit(epochs, dev, run.hardware, stage.checkpoints, checkpoint or None)
    return engine_files(network_from_checkpoint(checkpoint, settings), lines.vocabulary)
