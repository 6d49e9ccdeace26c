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
from lemmata.protocols import Engine, Resources, TrainingRun
from lemmata.runtime.hardware import Hardware

PRESETS = ("paper", "small")
DEFAULT_ENGINE = "hybrid"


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
        extra="train",
        tune=_lazy("crf.train.calibration:calibrate"),
        takes_vectors=True,
    ),
    "seq2seq": EngineSpec(
        Seq2SeqEngine.load,
        presets={"seq2seq": seq2seq.PRESETS},
        train=_lazy("nmt.train.build:train_seq2seq"),
        extra="opennmt",
        is_large=lambda folder: folder.settings("seq2seq", seq2seq.Seq2SeqSettings).is_large,
        decodes_freely=True,
    ),
    "hmm": EngineSpec(HmmEngine.load, train=_lazy("hmm.train:train_hmm"), has_network=False),
    "transformer": EngineSpec(
        load_transformer,
        presets={
            "crf": _in_every_preset(transformer.HEAD),
            "transformer": _in_every_preset(transformer.TransformerSettings()),
        },
        train=_lazy("crf.train.transformer:train_transformer"),
        extra="teacher",
        tune=_lazy("crf.train.calibration:calibrate_briefly"),
        is_large=lambda _: True,
        needs_torch=True,
        takes_vectors=True,
    ),
}
