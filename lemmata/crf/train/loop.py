"""Fits a sentence network, resumably."""

import io
import logging
import time
from collections.abc import Callable
from pathlib import Path

import torch

from lemmata.crf.engine import Context
from lemmata.crf.settings import CrfSettings
from lemmata.crf.train.batches import Batch, TrainingBatches
from lemmata.crf.train.losses import TaggerWithLoss
from lemmata.progress import progress_bar
from lemmata.runtime.hardware import Hardware
from lemmata.runtime.torch_runner import has_native_bfloat16, training_on
from lemmata.workspace import write_atomically

CHECKPOINT_NAME = "network.pt"
_CHECKPOINT_SECONDS = 120
_WARM_UP = 0.03  # of the run
_MAX_GRADIENT_NORM = 2.0
_WEIGHT_DECAY = 0.02

logger = logging.getLogger(__name__)


def fit(
    tagger: TaggerWithLoss,
    batches: TrainingBatches,
    settings: CrfSettings,
    seed: int,
    hardware: Hardware,
    checkpoints: Path,
    context: Context,
    rate_of: Callable[[str], float | None] = lambda _: None,
) -> None:
    """Train `tagger` to the end of its batches, from the checkpoint if there is one.

    `rate_of` may give a parameter a learning rate of its own.
    """
    with training_on(hardware) as device:
        tagger.to(device).train()
        trained = {name: p for name, p in tagger.named_parameters() if p.requires_grad}
        by_rate: dict[float, list[torch.Tensor]] = {}
        for name, parameter in trained.items():
            by_rate.setdefault(rate_of(name) or settings.learning_rate, []).append(parameter)
        optimizer = torch.optim.AdamW(
            [{"params": parameters} for parameters in by_rate.values()],
            betas=(0.9, 0.98),
            weight_decay=_WEIGHT_DECAY,
            amsgrad=settings.amsgrad,
            fused=True,
        )
        path = checkpoints / CHECKPOINT_NAME
        resumed = 0
        if path.exists():
            saved = torch.load(path, map_location=device, weights_only=True)
            tagger.load_state_dict(saved["weights"], strict=False)
            optimizer.load_state_dict(saved["optimizer"])
            if saved["finished"]:
                return
            resumed = saved["words"]
            logger.info("resuming after %d words", resumed)

        def save(words: int, finished: bool) -> None:
            buffer = io.BytesIO()
            state = {"weights": trained, "optimizer": optimizer.state_dict()}
            torch.save(state | {"words": words, "finished": finished}, buffer)
            write_atomically(path, buffer.getvalue())

        in_bfloat16 = settings.bfloat16 and has_native_bfloat16(device)
        done, saved_at, mean_loss = 0, time.monotonic(), 0.0
        with progress_bar(batches.n_words, "word", resumed) as progress:
            for epoch in range(batches.n_epochs):
                progress.set_description(f"epoch {epoch + 1}/{batches.n_epochs}", refresh=False)
                for batch, forms in batches.epoch(epoch):
                    done += len(batch.ids)
                    if done <= resumed:
                        continue
                    for rate, group in zip(by_rate, optimizer.param_groups, strict=True):
                        group["lr"] = rate * _schedule(done / batches.n_words, settings.decay)
                    torch.manual_seed(seed + done)  # a resumed run draws the same dropout masks
                    tensors = Batch(*(torch.as_tensor(part, device=device) for part in batch))
                    more = (torch.as_tensor(part, device=device) for part in context.inputs(forms))
                    with torch.autocast(device, torch.bfloat16, in_bfloat16):
                        loss = tagger(tensors, *more) / batches.batch_words
                    loss.backward()
                    torch.nn.utils.clip_grad_norm_(trained.values(), _MAX_GRADIENT_NORM)
                    optimizer.step()
                    optimizer.zero_grad()
                    mean_loss += (loss.item() - mean_loss) / 50
                    progress.set_postfix(loss=f"{mean_loss:.3f}", refresh=False)
                    progress.update(len(batch.ids))
                    if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                        save(done, finished=False)
                        saved_at = time.monotonic()
        save(done, finished=True)


def _schedule(share_done: float, decay: bool) -> float:
    return min(share_done / _WARM_UP, max(0.01, 1 - share_done) if decay else 1.0)
