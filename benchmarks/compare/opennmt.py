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

import torch
from onmt.bin import translate

import lemmata
from lemmata.corpus.gold import GoldCorpus
from lemmata.lexicon.dictionary import DICTIONARY_FILE, Dictionary
from lemmata.nmt.convert import engine_files, network_from_checkpoint
from lemmata.nmt.epochs import Epochs
from lemmata.nmt.examples import Examples, learn_lines
from lemmata.nmt.settings import PRESETS
from lemmata.nmt.training import CHECKPOINT_NAME, fit
from lemmata.runtime.folder import Card, write_folder
from lemmata.runtime.runner import Hardware

SETTINGS = PRESETS["paper"].model_copy(
    update={"epochs": 1, "optimizer": "adam", "learning_rate": 0.002, "bfloat16": True}
)
TRAINING_SENTENCES = 2000
TEST_SENTENCES = 150
BATCH_SIZE = 256  # faster than its default of 30


def sample(corpus: GoldCorpus, n: int) -> GoldCorpus:
    sentences = corpus.sentences[:: max(1, len(corpus.sentences) // n)]
    return GoldCorpus(sentences, Counter(word for words in sentences for word in words), {})


def onmt_seconds(work: Path, source: str, batch_size: int) -> float:
    sys.argv = ["onmt_translate", "-model", f"{work / CHECKPOINT_NAME}", "-src", f"{work / source}"]
    sys.argv += [
        "-output",
        f"{work / 'onmt.out'}",
        "-beam_size",
        "1",
        "-batch_size",
        f"{batch_size}",
    ]
    start = time.perf_counter()
    with torch.serialization.safe_globals([argparse.Namespace]):
        translate.main()
    return time.perf_counter() - start


def main() -> None:
    train, test, work = map(Path, sys.argv[1:])
    work.mkdir(parents=True, exist_ok=True)
    corpus = GoldCorpus.read([train])
    lines = learn_lines(corpus, SETTINGS)
    epochs = Epochs(Examples(sample(corpus, TRAINING_SENTENCES), lines), SETTINGS, seed=1)
    network = network_from_checkpoint(fit(epochs, None, Hardware("cpu"), work), SETTINGS)
    files = engine_files(network, lines.vocabulary)
    files[DICTIONARY_FILE] = Dictionary.learn(corpus.counts, corpus.tags()).to_bytes()
    recipe = {"seq2seq": SETTINGS.model_dump()}
    card = Card(
        language="und",
        engines=["seq2seq"],
        licence=None,
        credits=[],
        recipe=recipe,
        training_words=0,
    )
    write_folder(work / "model", card, files)

    words = sample(GoldCorpus.read([test]), TEST_SENTENCES)
    tokens = [[word.form for word in sentence] for sentence in words.sentences]
    sources = [
        lines.vocabulary.line(
            lines.source(list(map(lines.context, forms)), at, lines.pieces(form, form))
        )
        for forms in tokens
        for at, form in enumerate(forms)
    ]
    (work / "all.src").write_text("\n".join(sources) + "\n", "utf-8")
    (work / "one.src").write_text(sources[0] + "\n", "utf-8")
    del corpus, epochs

    torch.set_num_threads(1)
    loading = onmt_seconds(work, "one.src", BATCH_SIZE)
    theirs = onmt_seconds(work, "all.src", BATCH_SIZE) - loading
    analyzer = lemmata.load(work / "model", device="cpu", threads=1, decoding="free")
    start = time.perf_counter()
    analyzer.analyze_tokens(tokens)
    seconds = {"onmt_translate": theirs, "seq2seq": time.perf_counter() - start}
    print(
        json.dumps(
            {f"{name}, paper size": {"large": len(sources) / s} for name, s in seconds.items()}
        )
    )


if __name__ == "__main__":
    main()
