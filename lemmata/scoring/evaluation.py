"""Scores an analyzer against a gold corpus: on the corpus's own words, or from its raw text."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from lemmata.analyzer import Analyzer, BaseAnalyzer
from lemmata.document import Analysis
from lemmata.errors import InputError
from lemmata.formats.normalization import normalize
from lemmata.formats.reader import read_corpus
from lemmata.formats.sentence import CorpusSentence
from lemmata.scoring.alignment import Segmentation, Span, align_words
from lemmata.scoring.breakdown import f1
from lemmata.scoring.metrics import Scorer

_TEXT_COMMENT = re.compile(r"#\s*text\s*=")
_N_FIRST_SENTENCES = 100

# A form, its gold analysis, and the analyzer's with its confidence.
_Pair = tuple[str, Analysis, tuple[Analysis, float]]


def evaluate(
    analyzer: BaseAnalyzer,
    paths: Sequence[Path],
    n_errors: int = 10,
    *,
    from_text: bool = False,
    encoding: str = "utf-8",
) -> dict[str, Any]:
    """Score an analyzer on corpus files, and return what `lemmata evaluate --json` prints.

    With several models, the corpus's first sentences choose the one that is scored.
    """
    corpus = iter(read_corpus(paths, encoding))
    first = list(islice(corpus, _N_FIRST_SENTENCES))
    own = analyzer.for_text(" ".join(form for sentence in first for form in sentence.forms))
    report = score_sentences(own, chain(first, corpus), n_errors, from_text=from_text)
    if not report["scores"]["all"]["words"]:
        raise InputError(f"no words to score in {', '.join(map(str, paths))}")
    return report


def score_sentences(
    analyzer: Analyzer,
    corpus: Iterable[CorpusSentence],
    n_errors: int = 10,
    *,
    from_text: bool = False,
) -> dict[str, Any]:
    """Return the report of `evaluate` for sentences that have been read."""
    report: dict[str, Any] = {"model": analyzer.model, "engine": analyzer.engine}
    if from_text:
        gold, found, pairs = _analyze_text(analyzer, list(corpus))
        scorer = _score(analyzer, pairs)
        n_words = (len(gold.words), len(found.words))
        report["f1"] = {
            "Tokens": _span_f1(gold.tokens, found.tokens),
            "Sentences": _span_f1(gold.sentences, found.sentences),
            "Words": f1(len(pairs), *n_words),
        } | {measure: f1(n_right, *n_words) for measure, n_right in scorer.n_right().items()}
    else:
        scorer = _score(analyzer, _analyze_words(analyzer, corpus))
    return report | {
        "scores": scorer.scores(),
        "features": scorer.features(),
        "confidence": scorer.calibration(),
        "errors": scorer.errors(n_errors),
    }


def has_raw_text(corpus: Iterable[CorpusSentence]) -> bool:
    """Tell whether a corpus records how its text was spaced."""
    return any(
        any(map(_TEXT_COMMENT.match, sentence.comments))
        or sentence.text() != " ".join(token.form for token in sentence.tokens())
        for sentence in corpus
    )


def raw_text(corpus: Iterable[CorpusSentence]) -> str:
    """Rebuild a corpus's text. As in CoNLL 2018, sentences run on up to a paragraph's comment."""
    return "".join(("\n\n" if s.opens_paragraph else " ") + s.text() for s in corpus).lstrip()


def _analyze_words(analyzer: Analyzer, corpus: Iterable[CorpusSentence]) -> Iterator[_Pair]:
    for sentence, choices in analyzer.choices(corpus, lambda gold: gold.forms):
        found = (choice.ranking[0] for choice in choices)
        yield from zip(sentence.forms, sentence.analyses, found, strict=True)


def _analyze_text(
    analyzer: Analyzer, corpus: list[CorpusSentence]
) -> tuple[Segmentation, Segmentation, list[_Pair]]:
    gold, found = Segmentation(), Segmentation()
    for sentence in corpus:
        gold.add_sentence([(t.form, sentence.forms[t.first : t.after]) for t in sentence.tokens()])
    analyses: list[tuple[Analysis, float]] = []
    segments = analyzer.segmenter.sentences(raw_text(corpus))
    for segment, choices in analyzer.choices(segments, lambda segment: segment.forms):
        found.add_sentence(segment.tokens())
        analyses += (choice.ranking[0] for choice in choices)
    words = [word for s in corpus for word in zip(s.forms, s.analyses, strict=True)]
    return gold, found, [(*words[g], analyses[f]) for g, f in align_words(gold.words, found.words)]


def _score(analyzer: Analyzer, pairs: Iterable[_Pair]) -> Scorer:
    scorer = Scorer()
    for form, gold, found in pairs:
        form, gold = normalize(form), gold._replace(lemma=normalize(gold.lemma))
        scorer.add(form, gold, *found, len(analyzer.corpus.lookup(form)))
    return scorer


def _span_f1(gold: Collection[Span], found: Collection[Span]) -> float:
    return f1(len(set(gold) & set(found)), len(gold), len(found))
