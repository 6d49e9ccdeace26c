"""Opens a model folder as analyzers. Holds the table of engines."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from lemmata.analyzer import Analyzer
from lemmata.crf.engine import CrfEngine
from lemmata.engine import Engine, Search
from lemmata.errors import InputError
from lemmata.hmm.engine import HmmEngine
from lemmata.hybrid import Blend, HybridEngine
from lemmata.lexicon.advice import Advice
from lemmata.lexicon.candidates import CandidateGenerator
from lemmata.lexicon.dictionary import DICTIONARY_FILE, Dictionary
from lemmata.lexicon.table import Table
from lemmata.nmt.engine import Seq2SeqEngine
from lemmata.nmt.settings import Seq2SeqSettings
from lemmata.runtime.folder import ModelFolder
from lemmata.runtime.runner import Hardware, may_have_cuda
from lemmata.text.contractions import Splitter
from lemmata.text.language import load_language
from lemmata.text.segmenter import Segmenter
from lemmata.transformer.engine import load_transformer

_LOADERS: dict[str, Callable[[ModelFolder, CandidateGenerator, Hardware, Search], Engine]] = {
    "crf": CrfEngine.load,
    "seq2seq": Seq2SeqEngine.load,
    "hmm": HmmEngine.load,
    "transformer": load_transformer,
}
ENGINES = ("hybrid", *_LOADERS)
DECODINGS = ("grounded", "free")

_Path = str | os.PathLike[str]

logger = logging.getLogger(__name__)


def load(
    model: _Path = "hu",
    engine: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    lexicon: _Path | Iterable[Sequence[str]] | None = None,
    *,
    analyser: _Path | None = None,
    decoding: str = "grounded",
    beam: int | None = None,
    encoding: str = "utf-8",
) -> Analyzer:
    """Opens a bundled model or a model folder. docs/library.md describes the arguments."""
    if decoding not in DECODINGS:
        raise InputError(f"decoding must be one of {', '.join(DECODINGS)}, not '{decoding}'")
    hardware = Hardware(device, threads)
    search = Search(free=decoding == "free", beam=beam)
    folder = ModelFolder.open(model)
    engines = runnable_engines(folder)
    if search.free and "seq2seq" in engines:
        engine = engine or "seq2seq"
    engine = engine or next(iter(engines), folder.card.engines[0])
    if engine not in engines:
        raise InputError(
            f"model '{folder.name}' has no engine '{engine}' that this Lemmata runs "
            f"(it has: {', '.join(engines) or 'none'})"
        )
    table: Table | None
    if isinstance(lexicon, str | os.PathLike):
        table = Table.read(Path(lexicon), encoding)
    else:
        table = None if lexicon is None else Table.of_entries(lexicon)
    advice = None if analyser is None else Table.read(Path(analyser), encoding)
    return OpenModel(folder, hardware, search, table, advice).analyzer(engine)


def runnable_engines(folder: ModelFolder) -> list[str]:
    return [name for name in folder.card.engines if name in ENGINES]


def device_of(folder: ModelFolder, engine: str, hardware: Hardware) -> str:
    """`auto` leaves a small network on the CPU, where most of its engine's time is Python's. A
    GPU would add seconds to the start, and more to each short text than it could save."""
    is_large = engine == "transformer" or (
        engine in ("seq2seq", "hybrid") and folder.settings("seq2seq", Seq2SeqSettings).is_large
    )
    wants_gpu = is_large or (hardware.device == "cuda" and engine != "hmm")
    return "cuda" if wants_gpu and hardware.uses_cuda else "cpu"


class OpenModel:
    """The analyzers of one model share its dictionary, its segmenter and its networks."""

    def __init__(
        self,
        folder: ModelFolder,
        hardware: Hardware,
        search: Search,
        lexicon: Table | None = None,
        analyser: Table | None = None,
    ) -> None:
        self._folder, self._hardware, self._search = folder, hardware, search
        self._lexicon = lexicon
        dictionary = Dictionary.from_bytes(folder.read(DICTIONARY_FILE))
        advice = Advice(analyser, dictionary) if analyser else None
        self._generator = CandidateGenerator(dictionary, advice)
        language = load_language(folder.card.language)
        self._segmenter = Segmenter(language, Splitter.load(folder, language, dictionary))
        self._engines: dict[str, Engine] = {}

    def analyzer(self, engine: str) -> Analyzer:
        backend, dictionary = self._engine(engine), self._generator.dictionary
        device = device_of(self._folder, engine, self._hardware)
        if self._hardware.device == "auto" and may_have_cuda():
            logger.info("%s %s runs on %s", self._folder.name, engine, device)
        parts = (backend, dictionary, self._segmenter, self._lexicon)
        return Analyzer(self._folder, engine, device, *parts)

    def _engine(self, name: str) -> Engine:
        if name == "hybrid":
            crf = cast(CrfEngine, self._engine("crf"))
            seq2seq = cast(Seq2SeqEngine, self._engine("seq2seq"))
            return HybridEngine(crf, seq2seq, self._folder.tuning("hybrid", Blend))
        if name not in self._engines:
            hardware = replace(self._hardware, device=device_of(self._folder, name, self._hardware))
            given = (self._folder, self._generator, hardware, self._search)
            self._engines[name] = _LOADERS[name](*given)
        return self._engines[name]
