"""From a corpus to the files of a seq2seq model."""

from lemmata.bpe.lines import LineMaker
from lemmata.bpe.vocabulary import Vocabulary
from lemmata.nmt.engine import BPE_FILE, WEIGHTS_FILE
from lemmata.nmt.settings import Seq2SeqSettings
from lemmata.nmt.train.convert import engine_files, grown_network, network_from_checkpoint
from lemmata.nmt.train.epochs import Epochs
from lemmata.nmt.train.examples import Examples, learn_lines
from lemmata.nmt.train.loop import fit
from lemmata.protocols import Start, TrainingRun
from lemmata.runtime.weights import dequantize, load_weights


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
    network = None
    for seed, (stage, schedule) in enumerate(stages, run.seed):
        with stage.claim(schedule.model_dump(exclude={"synthetic_epochs"})):
            epochs = Epochs(gold, schedule, seed, stage.data.synthetic, stage.data.synthetic_weight)
            checkpoint = fit(epochs, dev, run.hardware, stage.checkpoints, network)
        network = network_from_checkpoint(checkpoint, settings)
    assert network
    return engine_files(network, lines.vocabulary)


def adapt_seq2seq(run: TrainingRun, start: Start) -> dict[str, bytes]:
    """Go on training a model's network, with symbols for the new tags, and return its files."""
    settings: Seq2SeqSettings = run.settings["seq2seq"]
    data, bpe_model = run.data, start.folder.read(BPE_FILE)
    old, new = (Vocabulary(bpe_model, tags) for tags in (start.old_tags, data.gold.tags()))
    weights = dequantize(load_weights(start.folder.read(WEIGHTS_FILE)))
    network = grown_network(weights, settings, old, new, run.seed)
    gold = Examples(data.gold, LineMaker(new, settings.window, settings.context_pieces))
    with run.claim(settings.model_dump()):
        epochs = Epochs(gold, settings, run.seed, data.synthetic, data.synthetic_weight)
        checkpoint = fit(epochs, None, run.hardware, run.checkpoints, network)
    return engine_files(network_from_checkpoint(checkpoint, settings), new)
