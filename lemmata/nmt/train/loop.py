"""Runs OpenNMT's model, loss, optimizer and trainer on our batches, resumably."""

import argparse
import logging
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from lemmata.bpe.vocabulary import BOS, EOS, PAD
from lemmata.nmt.network import Seq2SeqNetwork
from lemmata.nmt.train.convert import our_name
from lemmata.nmt.train.epochs import Epochs, batch_examples
from lemmata.nmt.train.examples import Example, Examples
from lemmata.nmt.train.options import onmt_options
from lemmata.progress import progress_bar
from lemmata.runtime.batching import pad
from lemmata.runtime.hardware import Hardware
from lemmata.runtime.torch_runner import has_native_bfloat16, training_on

# OpenNMT 3.0.4 calls torch functions that have since been renamed.
warnings.filterwarnings("ignore", category=FutureWarning, module=r"onmt\.")

from onmt import opts  # noqa: E402
from onmt.inputters.inputter import dict_to_vocabs  # noqa: E402
from onmt.model_builder import build_base_model  # noqa: E402
from onmt.models import build_model_saver  # noqa: E402
from onmt.trainer import build_trainer  # noqa: E402
from onmt.utils.optimizers import Optimizer  # noqa: E402
from onmt.utils.parse import ArgumentParser  # noqa: E402

CHECKPOINT_NAME = "opennmt.pt"
_CHECKPOINT_STEPS = 500
_MAX_DEV_EXAMPLES = 20_000

logger = logging.getLogger(__name__)


def load_checkpoint(path: Path) -> dict[str, Any]:
    """Read an OpenNMT checkpoint without running code from it."""
    with torch.serialization.safe_globals([argparse.Namespace]):
        checkpoint: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    return checkpoint


def fit(
    epochs: Epochs,
    dev: Examples | None,
    hardware: Hardware,
    checkpoints: Path,
    start: Seq2SeqNetwork | None = None,
) -> dict[str, Any]:
    """Train to the end of the schedule, and return the last checkpoint.

    It resumes if there is a checkpoint. Otherwise it begins with the weights of `start`, if given.
    """
    with training_on(hardware) as device:
        return _fit(epochs, dev, _Run(epochs, device, checkpoints, start))


def _fit(epochs: Epochs, dev: Examples | None, run: "_Run") -> dict[str, Any]:
    settings = epochs.settings
    dev_batches = []
    if dev:
        every = 1 + len(dev.places) // _MAX_DEV_EXAMPLES
        dev_batches = batch_examples(list(islice(dev, 0, None, every)), settings.batch_size)
    if run.steps_done:
        logger.info("resuming after step %d", run.steps_done)

    first_epoch, skipped = divmod(run.steps_done, epochs.n_batches)
    with progress_bar(settings.epochs * epochs.n_batches, "step", run.steps_done) as progress:
        for epoch in range(first_epoch, settings.epochs):
            progress.set_description(f"epoch {epoch + 1}/{settings.epochs}", refresh=False)
            batches = islice(epochs.batches(epoch), skipped, None)
            skipped = 0
            while stretch := list(islice(batches, _CHECKPOINT_STEPS)):
                progress.set_postfix(loss=f"{run.train(stretch, progress):.3f}", refresh=False)
                run.save()
            if dev_batches:
                progress.write(f"epoch {epoch + 1}: {run.validate(dev_batches)}", file=sys.stderr)
    return load_checkpoint(run.path)


class _Run:
    """OpenNMT's objects for one training run."""

    def __init__(
        self, epochs: Epochs, device: str, checkpoints: Path, start: Seq2SeqNetwork | None
    ) -> None:
        settings, seed = epochs.settings, epochs.seed
        self.path = checkpoints / CHECKPOINT_NAME
        self._seed = seed
        self._device = device
        checkpoint = load_checkpoint(self.path) if self.path.exists() else None

        parser = ArgumentParser()
        opts.train_opts(parser)
        options = parser.parse_args(["-data", "{}", "-src_vocab", ""])
        vars(options).update(
            onmt_options(settings, epochs.n_batches, seed),
            data={},
            gpu_ranks=[0] if device == "cuda" else [],
            save_model=str(checkpoints.absolute() / "partial"),
            train_from=str(self.path) if checkpoint else "",
            report_every=sys.maxsize,
        )
        ArgumentParser.update_model_opts(options)
        symbols = epochs.lines.vocabulary.symbols
        vocabs = dict_to_vocabs({"src": symbols, "tgt": symbols, "data_task": "seq2seq"})

        torch.manual_seed(seed)
        self._model = build_base_model(options, vocabs, device == "cuda", checkpoint)
        if start and not checkpoint:
            ours = start.state_dict()
            self._model.load_state_dict({n: ours[our_name(n)] for n in self._model.state_dict()})
        if settings.bfloat16 and has_native_bfloat16(device):
            for module in (self._model, self._model.generator):
                module.forward = torch.autocast("cpu", torch.bfloat16)(module.forward)
        self._optimizer = Optimizer.from_opt(self._model, options, checkpoint)
        self._saver = build_model_saver(options, options, self._model, vocabs, self._optimizer)
        device_id = 0 if device == "cuda" else -1
        self._trainer = build_trainer(options, device_id, self._model, vocabs, self._optimizer)

    @property
    def steps_done(self) -> int:
        return int(self._optimizer.training_step) - 1

    def train(self, batches: list[list[Example]], progress: "tqdm[Any]") -> float:
        """Take a step for each batch, and return the loss a target symbol."""

        def counted() -> Iterator[list[Example]]:
            for batch in batches:
                yield batch
                progress.update()

        # Seeding each stretch makes a resumed run draw the same dropout masks as an unbroken one.
        torch.manual_seed(self._seed + self.steps_done + 1)
        statistics = self._trainer.train(
            self._tensors(counted()), train_steps=0, valid_steps=sys.maxsize
        )
        # The trainer skips a batch that runs out of GPU memory, and counts none of its symbols.
        if statistics.n_words < sum(len(target) + 1 for batch in batches for _, target in batch):
            raise torch.OutOfMemoryError
        return float(statistics.xent())

    def validate(self, batches: list[list[Example]]) -> str:
        statistics = self._trainer.validate(self._tensors(batches))
        return f"dev loss {statistics.xent():.4f}, dev symbol accuracy {statistics.accuracy():.2f}%"

    def save(self) -> None:
        self._saver.save(self.steps_done)
        with open(f"{self._saver.base_path}_step_{self.steps_done}.pt", "rb+") as saved:
            os.fsync(saved.fileno())
        os.replace(saved.name, self.path)

    def _tensors(self, batches: Iterable[list[Example]]) -> Iterator[dict[str, torch.Tensor]]:
        for batch in batches:
            lengths = [len(source) for source, _ in batch]
            # Only an unpacked batch gets torch's fused CPU LSTM, which is twice as fast.
            self._model.encoder.no_pack_padded_seq = min(lengths) == max(lengths)
            yield {
                "src": self._padded([source for source, _ in batch]),
                "srclen": torch.tensor(lengths, device=self._device),
                "tgt": self._padded([[BOS, *target, EOS] for _, target in batch]),
            }

    def _padded(self, rows: Sequence[Sequence[int]]) -> torch.Tensor:
        """Return the ids as [batch, length, 1]."""
        return torch.as_tensor(pad(rows, PAD)[0], device=self._device).unsqueeze(2)
