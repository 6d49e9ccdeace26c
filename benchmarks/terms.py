"""How right `full_lemma` and `parts` are: python -m benchmarks.terms MODEL [CORPUS]

It scores the model-labelled samples in tests/data/terms, and the `JoinedLemma` of a corpus such as
EmpiriST, and lists the errors.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import lemmata
from lemmata.formats.reader import read_corpus

SAMPLES = Path(__file__).parent.parent / "tests/data/terms"

Case = tuple[str, set[str], set[str]]  # a text, what is right in it, and what was found


def sample_cases(analyzer: lemmata.Analyzer, kind: str) -> Iterator[Case]:
    """Yield the cases of a language's sample of `verbs` or `parts`."""
    for line in (SAMPLES / f"{analyzer.card.language}-{kind}.tsv").read_text("utf-8").splitlines():
        text, _, right = line.partition("\t")
        words = analyzer.analyze(text).words
        if kind == "verbs":
            yield text, set(right.split()), {w.full_lemma for w in words if w.full_lemma != w.lemma}
        else:
            yield text, {right.lower()} - {""}, {" ".join(words[0].parts).lower()} - {""}


def corpus_cases(analyzer: lemmata.Analyzer, path: Path) -> Iterator[Case]:
    """Yield a case for each word of a corpus."""
    corpus = list(read_corpus([path]))
    found = analyzer.analyze_tokens(sentence.forms for sentence in corpus).sentences
    for gold, sentence in zip(corpus, found, strict=True):
        for row, word in zip(gold.word_rows, sentence.words, strict=True):
            right = re.findall(r"JoinedLemma=(\w+)", gold.rows[row][-1])
            yield sentence.text, set(right), {word.full_lemma} - {word.lemma}


def counts(cases: list[Case]) -> tuple[int, int, int]:
    """Count what is labelled, what was found, and what is both."""
    n_right = sum(len(right & found) for _, right, found in cases)
    return sum(len(case[1]) for case in cases), sum(len(case[2]) for case in cases), n_right


def main() -> None:
    """Print the recall, the precision and the errors of each set."""
    analyzer = lemmata.load(sys.argv[1], device="cpu")
    sets = {kind: list(sample_cases(analyzer, kind)) for kind in ("verbs", "parts")}
    sets |= {path: list(corpus_cases(analyzer, Path(path))) for path in sys.argv[2:]}
    for name, cases in sets.items():
        n_labelled, n_found, n_right = counts(cases)
        print(f"{name}: {n_right} right of {n_labelled} labelled and {n_found} found")
        for text, right, found in cases:
            if right != found:
                print(f"  {sorted(found)} for {sorted(right)}: {text[:80]}")


if __name__ == "__main__":
    main()
