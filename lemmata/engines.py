"""The one table of engines: how each loads, trains, tunes and picks a device."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel

from lemmata.crf import settings as crf
from lemmata.crf.engine import CrfEngine
from lemmata.crf.transformer import settings as transformer
from lemmata.crf.transformer.engine import load_transformer
from lemmata.formats.gold import GoldCorpus
from lemmata.hmm.engine import HmmEngine
from lemmata.hybrid.engine import HybridEngine, HybridSettings
from lemmata.model.folder import ModelFolder
from lemmata.nmt import settings as seq2seq
from lemmata.nmt.engine import Seq2SeqEngine
from lemmata.protocols import Engine, Resources, Start, TrainingRun
from lemmata.runtime.hardware import Hardware

PRESETS = ("paper", "small")
DEFAULT_ENGINE = "hybrid"

_CRF_ADAPTING = {
    "epochs": 8, "gold_epochs": 0, "min_steps": 0, "batch_words": 300, "learning_rate": 0.001,
    "input_dropout": 0.15, "dropout": 0.15,
}  # fmt: skip
_SEQ2SEQ_ADAPTING = {
    "epochs": 2, "batch_size": 64, "learning_rate": 0.001, "decay": 0.5, "decay_from_epoch": 2,
    "dropout": 0.1,
}  # fmt: skip


def _lazy(name: str) -> Callable[..., Any]:
    """Import the function `module:name` when it is first called, since training needs torch."""
    return lambda *arguments: resolve_name(f"lemmata.{name}")(*arguments)


def _in_every_preset(settings: BaseModel) -> dict[str, BaseModel]:
    return dict.fromkeys(PRESETS, settings)


@dataclass(frozen=True)
class EngineSpec:
    """All that the loader, the training driver and the commands know of an engine."""

    load: Callable[[Resources], Engine]
    parts: tuple[str, ...] = ()  # the engines that it is made of, which its model offers too
    # The tables of a recipe that it reads, each with its settings under every preset.
    presets: Mapping[str, Mapping[str, BaseModel]] = field(default_factory=dict)
    train: Callable[[TrainingRun], dict[str, bytes]] | None = None  # returns the model's files
    adapt: Callable[[TrainingRun, Start], dict[str, bytes]] | None = None  # likewise
    # What adapting changes in the tables of the preset `small`.
    adapting: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    extra: str | None = None  # that training needs
    # Chooses settings on the dev set, given the recipe's tables, and applies them to the engine.
    tune: Callable[[Any, GoldCorpus, Mapping[str, Any]], BaseModel] | None = None
    has_network: bool = True
    # `auto` leaves a small network on the CPU, where most of its engine's time is Python's. A GPU
    # would add seconds to the start, and more to each short text than it could save.
    is_large: Callable[[ModelFolder], bool] = lambda _: False
    needs_torch: bool = False  # on a CPU too
    takes_vectors: bool = False
    decodes_freely: bool = False

    def device(self, folder: ModelFolder, hardware: Hardware) -> str:
        """Return "cuda" or "cpu", whichever the engine runs on."""
        wants_gpu = (
            (hardware.device == "cuda" and self.has_network)
            or self.is_large(folder)
            or any(ENGINES[part].is_large(folder) for part in self.parts)
        )
        return "cuda" if wants_gpu and hardware.uses_cuda else "cpu"


ENGINES = {
    "hybrid": EngineSpec(
        HybridEngine.load,
        parts=("crf", "seq2seq"),
        presets={"hybrid": _in_every_preset(HybridSettings())},
        tune=_lazy("hybrid.tuning:choose_blend"),
    ),
    "crf": EngineSpec(
        CrfEngine.load,
        presets={"crf": crf.PRESETS},
        train=_lazy("crf.train.build:train_crf"),
        adapt=_lazy("crf.train.adapting:adapt_crf"),
        adapting={"crf": _CRF_ADAPTING},
        extra="train",
        tune=_lazy("crf.train.calibration:calibrate"),
        takes_vectors=True,
    ),
    "seq2seq": EngineSpec(
        Seq2SeqEngine.load,
        presets={"seq2seq": seq2seq.PRESETS},
        train=_lazy("nmt.train.build:train_seq2seq"),
        adapt=_lazy("nmt.train.build:adapt_seq2seq"),
        adapting={"seq2seq": _SEQ2SEQ_ADAPTING},
        extra="opennmt",
        is_large=lambda folder: folder.settings("seq2seq", seq2seq.Seq2SeqSettings).is_large,
        decodes_freely=True,
    ),
    "hmm": EngineSpec(
        HmmEngine.load,
        train=_lazy("hmm.train:train_hmm"),
        adapt=_lazy("hmm.train:adapt_hmm"),
        has_network=False,
    ),
    "transformer": EngineSpec(
        load_transformer,
        presets={
            "crf": _in_every_preset(transformer.HEAD),
            "transformer": _in_every_preset(transformer.TransformerSettings()),
        },
        train=_lazy("crf.train.transformer:train_transformer"),
        adapt=_lazy("crf.train.transformer:adapt_transformer"),
        adapting={
            "crf": _CRF_ADAPTING | {"epochs": 3},
            "transformer": {"learning_rate": 3e-5},
        },
        extra="teacher",
        tune=_lazy("crf.train.calibration:calibrate_briefly"),
        is_large=lambda _: True,
        needs_torch=True,
        takes_vectors=True,
    ),
}
