"""How well and how fast `auto` finds a language: python -m benchmarks.detection MODEL=CORPUS...

MODEL is a bundled name or a folder, and the first is the default. Each sentence of five words or
more is a text of its own.
"""

import gc
import sys
import time
from collections import Counter
from pathlib import Path

import lemmata
from lemmata.formats.reader import read_corpus
from lemmata.lemmas.detection import LanguageDetector
from lemmata.lemmas.folding import Folding
from lemmata.model.folder import ModelFolder

MIN_WORDS = 5
SPELLINGS = {"clean": str, "lower case": str.lower, "without accents": Folding({"ß": "ss"})}


def main() -> None:
    """Print each corpus's share of right answers, and the share of the time that they take."""
    pairs = [argument.split("=") for argument in sys.argv[1:]]
    folders = {model: ModelFolder.open(model) for model, _ in pairs}
    for model, path in pairs:
        texts = [
            sentence.text()
            for sentence in read_corpus([Path(path)])
            if sum(any(map(str.isalpha, form)) for form in sentence.forms) >= MIN_WORDS
        ]
        print(f"{path}: {len(texts):,} sentences")
        seconds = {}
        for name, respelled in SPELLINGS.items():
            detector = LanguageDetector(list(folders.values()))  # with empty caches
            own = list(map(respelled, texts))
            gc.collect()
            start = time.process_time()
            found = Counter(map(detector.model_of, own))
            seconds[name] = time.process_time() - start
            n_right = found.pop(folders[model].name, 0)
            print(f"  {name}: {100 * n_right / len(texts):.2f}%, mistaken for {dict(found)}")
        analyzer = lemmata.load(model, device="cpu", threads=1)
        start = time.process_time()
        for _ in analyzer.pipe(texts):
            pass
        print(f"  {seconds['clean'] / (time.process_time() - start):.1%} of the time of `pipe`")


if __name__ == "__main__":
    main()
