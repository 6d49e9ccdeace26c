"""Segmentation F1 and speed from raw text: python segmentation.py MODEL GOLD.conllu... [--errors]

Beside the plain CoNLL 2018 figures, it gives them with two properties of the treebanks set aside,
in lower case, and the accuracy on the strings of Branco and Silva's Annex B.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import lemmata
from lemmata.formats.reader import read_corpus
from lemmata.formats.sentence import CorpusSentence, Token
from lemmata.scoring.breakdown import f1
from lemmata.scoring.evaluation import evaluate, raw_text
from lemmata.text.segmenter import Segmenter

ANNEX_B = re.compile("consigo|desses?|deste|mas|n[ao]s?|nele|pelas?|pelo", re.IGNORECASE)
CLOSED = re.compile(r"""[.!?…]["'`»”’)\]]*$""")

Span = tuple[int, int]


def gold_tokens(corpus: list[CorpusSentence], text: str) -> Iterator[tuple[Span, Token]]:
    """Yield each token of the corpus with its span in `text`."""
    end = 0
    for token in (token for sentence in corpus for token in sentence.tokens()):
        start = text.index(token.form, end)
        end = start + len(token.form)
        yield (start, end), token


def with_whole_compounds(spans: list[Span], text: str) -> set[Span]:
    """Join the tokens that only a hyphen parts."""
    joined: list[Span] = []
    for start, end in spans:
        touches = joined and start == joined[-1][1]
        if touches and re.search(r"\w-$|\w-\w$", text[max(0, start - 2) : start + 1]):
            start = joined.pop()[0]
        joined.append((start, end))
    return set(joined)


def with_paragraphs(corpus: list[CorpusSentence]) -> tuple[str, set[Span]]:
    """Return the text with a blank line after each unclosed sentence, and its sentences' spans."""
    text, spans, is_closed = "", set(), True
    for sentence in corpus:
        text += " " if is_closed and not sentence.opens_paragraph else "\n\n"
        spans.add((len(text), len(text) + len(sentence.text())))
        text += sentence.text()
        is_closed = bool(CLOSED.search(sentence.text()))
    return text, spans


def report(name: str, text: str, gold: set[Span], found: set[Span], errors: bool) -> None:
    """Print an F1, and with `errors` each boundary that is missed or extra."""
    print(f"{name} {f1(len(gold & found), len(gold), len(found)):.2f}")
    starts = {start for start, _ in gold}
    for at in sorted(starts ^ {start for start, _ in found}) if errors else ():
        place = f"{text[max(0, at - 30) : at]}¶{text[at : at + 20]}"
        print(f"  {'missed' if at in starts else 'extra '} {place!r}")


def words_a_second(segmenter: Segmenter, text: str) -> float:
    """Time one pass by the processor's clock, so no cache has seen the text."""
    start = time.process_time()
    n_words = sum(len(segment.forms) for segment in segmenter.text(text))
    return n_words / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("gold", nargs="+", type=Path)
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--speed-on", type=Path, help="a longer text to time")
    options = parser.parse_args()
    analyzer = lemmata.load(options.model, threads=1)
    segmenter, corpus = analyzer.segmenter, list(read_corpus(options.gold))
    text = raw_text(corpus)
    timed = options.speed_on.read_text("utf-8") if options.speed_on else text
    print(f"{words_a_second(segmenter, timed):,.0f} words a second")
    plain = evaluate(analyzer, options.gold, from_text=True)["f1"]
    print(*(f"{name} {plain[name]:.2f}" for name in ("Tokens", "Words", "Sentences")), sep="  ")

    tokens = dict(gold_tokens(corpus, text))
    n_words = Counter(span for segment in segmenter.text(text) for span in segment.spans)
    whole = [with_whole_compounds(list(spans), text) for spans in (tokens, n_words)]
    report("with hyphenated compounds whole: Tokens", text, *whole, options.errors)
    if analyzer.card.language == "pt":
        right = [
            n_words[span] == token.after - token.first
            for span, token in tokens.items()
            if ANNEX_B.fullmatch(token.form)
        ]
        print(f"Annex B: {sum(right)} of {len(right)} right, {sum(right) / len(right):.2%}")

    text, gold = with_paragraphs(corpus)
    for name, variant in (
        ("with a paragraph break after each sentence that has no closing mark", text),
        ("the same in lower case", text.replace("İ", "i").lower()),
    ):
        found = {(s.start, s.start + len(s.text)) for s in segmenter.text(variant)}
        report(f"{name}: Sentences", variant, gold, found, options.errors)


if __name__ == "__main__":
    main()
