"""Segmentation F1 from raw text: python segmentation.py MODEL GOLD.conllu...

Beside the plain CoNLL 2018 figures, it gives them with two properties of the treebanks set aside,
and the accuracy on the strings of Branco and Silva's Annex B.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import lemmata
from lemmata.formats.reader import read_corpus
from lemmata.formats.sentence import CorpusSentence
from lemmata.scoring.evaluation import evaluate, raw_text

ANNEX_B = re.compile("consigo|desses?|deste|mas|n[ao]s?|nele|pelas?|pelo", re.IGNORECASE)
CLOSED = re.compile(r"""[.!?…]["'`»”’)\]]*$""")


def with_whole_compounds(sentence: CorpusSentence) -> list[list[str]]:
    """A row for each token, with those that only a hyphen parts joined again."""
    text, end = sentence.text(), 0
    forms: list[str] = []
    for token in sentence.tokens():
        start = text.index(token.form, end)
        touches = forms and start == end
        if touches and re.search(r"\w-$|\w-\w$", text[max(0, start - 2) : start + 1]):
            forms[-1] += token.form
        else:
            forms.append(token.form)
        end = start + len(token.form)
    return [[str(number), form, *"_" * 8] for number, form in enumerate(forms, 1)]


def f1(analyzer: lemmata.Analyzer, blocks: list[tuple[list[str], list[list[str]]]]) -> dict:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "gold.conllu"
        lines = ("\n".join([*comments, *map("\t".join, rows)]) for comments, rows in blocks)
        path.write_text("\n\n".join(lines), "utf-8")
        return evaluate(analyzer, [path], from_text=True)["f1"]


def annex_b(analyzer: lemmata.Analyzer, corpus: list[CorpusSentence]) -> None:
    found = Counter(
        span for segment in analyzer.segmenter.sentences(raw_text(corpus)) for span in segment.spans
    )
    text, end = raw_text(corpus), 0
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for token in (token for sentence in corpus for token in sentence.tokens()):
        start = text.index(token.form, end)
        end = start + len(token.form)
        if ANNEX_B.fullmatch(token.form):
            for name in {"all", token.form.lower()}:
                total[name] += 1
                right[name] += found[start, end] == token.after - token.first
    for name, n in total.most_common():
        print(f"Annex B, {name}: {right[name]} of {n} right, {right[name] / n:.2%}")


def main() -> None:
    analyzer = lemmata.load(sys.argv[1])
    corpus = list(read_corpus(map(Path, sys.argv[2:])))
    plain = f1(analyzer, [(s.comments, s.rows) for s in corpus])
    print(*(f"{name} {plain[name]:.2f}" for name in ("Tokens", "Words", "Sentences")), sep="  ")

    joined = f1(analyzer, [(s.comments, with_whole_compounds(s)) for s in corpus])
    print(f"with hyphenated compounds whole: Tokens {joined['Tokens']:.2f}")

    unclosed = [not CLOSED.search(sentence.text()) for sentence in corpus]
    marked = [
        (["# newpar"] * follows + sentence.comments, sentence.rows)
        for sentence, follows in zip(corpus, [False, *unclosed], strict=False)
    ]
    print(
        f"with a paragraph break after the {sum(unclosed)} of {len(corpus)} sentences that have "
        f"no closing mark: Sentences {f1(analyzer, marked)['Sentences']:.2f}"
    )
    if analyzer.card.language == "pt":
        annex_b(analyzer, corpus)


if __name__ == "__main__":
    main()
