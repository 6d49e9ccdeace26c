"""Prints as JSON how fast paper-size weights decode greedily. It takes TRAIN, TEST and WORK.

Speed does not depend on how good the weights are, only on how long the lines that they write are.
So they are trained, in WORK, on a sample of TRAIN, with the vocabulary of all of it.
"""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from onmt.bin import translate

import lemmata
from lemmata.bpe.lines import LineMaker
from lemmata.bpe.vocabulary import Vocabulary
from lemmata.formats.gold import GoldCorpus
from lemmata.formats.training_data import TrainingData
from lemmata.lemmas.train.build import lemmatizer_files
from lemmata.model.folder import Card, ModelFolder, write_folder
from lemmata.nmt.engine import BPE_FILE
from lemmata.nmt.settings import PRESETS, Seq2SeqSettings
from lemmata.nmt.train.convert import engine_files, network_from_checkpoint
from lemmata.nmt.train.epochs import Epochs
from lemmata.nmt.train.examples import Examples, learn_lines
from lemmata.nmt.train.loop import CHECKPOINT_NAME, fit
from lemmata.runtime.hardware import Hardware
from lemmata.text.train.build import segmenter_files

SETTINGS = PRESETS["paper"].model_copy(
    update={"epochs": 1, "optimizer": "adam", "learning_rate": 0.002, "bfloat16": True}
)
TRAINING_SENTENCES = 2000
TEST_SENTENCES = 150
BATCH_SIZES = {"cpu": 256, "cuda": 2048}  # faster than its default of 30


def sample(corpus: GoldCorpus, n: int) -> GoldCorpus:
    """Return about `n` evenly spaced sentences of a corpus."""
    sentences = corpus.sentences[:: max(1, len(corpus.sentences) // n)]
    return GoldCorpus(sentences, Counter(word for words in sentences for word in words), {})


def race(model: Path, checkpoint: Path, tokens: list[list[str]], device: str) -> dict[str, float]:
    """Return the words a second of both decoders, without the time that they take to load."""
    analyzer = lemmata.load(model, device=device, threads=1, decoding="free")
    folder = ModelFolder.open(model)
    settings = folder.settings("seq2seq", Seq2SeqSettings)
    vocabulary = Vocabulary(folder.read(BPE_FILE), analyzer.corpus.tags)
    lines = LineMaker(vocabulary, settings.window, settings.context_pieces)
    sources = [vocabulary.line(ids) for forms in tokens for ids in lines.sources(forms, forms)]

    def theirs(given: list[str]) -> float:
        with TemporaryDirectory() as scratch:
            Path(scratch, "src").write_text("\n".join(given) + "\n", "utf-8")
            sys.argv = ["onmt_translate", "-model", str(checkpoint), "-beam_size", "1"]
            sys.argv += ["-src", f"{scratch}/src", "-output", f"{scratch}/out"]
            sys.argv += [
                "-batch_size",
                str(BATCH_SIZES[device]),
                *["-gpu", "0"] * (device == "cuda"),
            ]
            start = time.perf_counter()
            with torch.serialization.safe_globals([argparse.Namespace]):
                translate.main()
            return time.perf_counter() - start

    torch.set_num_threads(1)
    loading = min(theirs(sources[:1]) for _ in range(2))
    seconds = {"onmt_translate": theirs(sources) - loading}
    analyzer.analyze_tokens(tokens[:1])
    start = time.perf_counter()
    analyzer.analyze_tokens(tokens)
    seconds["seq2seq"] = time.perf_counter() - start
    return {name: len(sources) / elapsed for name, elapsed in seconds.items()}


def main() -> None:
    """Train the weights, and time both decoders."""
    train, test, work = map(Path, sys.argv[1:])
    work.mkdir(parents=True, exist_ok=True)
    corpus = GoldCorpus.read([train])
    lines = learn_lines(corpus, SETTINGS)
    epochs = Epochs(Examples(sample(corpus, TRAINING_SENTENCES), lines), SETTINGS, seed=1)
    network = network_from_checkpoint(fit(epochs, None, Hardware("cpu"), work), SETTINGS)
    files = engine_files(network, lines.vocabulary)
    data = TrainingData(corpus)
    files |= lemmatizer_files(data, {}) | segmenter_files(data, "hu", {})
    recipe = {"seq2seq": SETTINGS.model_dump()}
    card = Card(
        language="und",
        engines=["seq2seq"],
        licence=None,
        credits=[],
        settings=recipe,
        recipe=recipe,
        training_words=0,
    )
    write_folder(work / "model", card, files)

    words = sample(GoldCorpus.read([test]), TEST_SENTENCES)
    tokens = [[word.form for word in sentence] for sentence in words.sentences]
    del corpus, epochs
    speeds = race(work / "model", work / CHECKPOINT_NAME, tokens, "cpu")
    print(json.dumps({f"{name}, paper size": {"large": x} for name, x in speeds.items()}))


if __name__ == "__main__":
    main()
