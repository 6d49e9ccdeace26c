"""Scores an analyzer on the words of a gold corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lemmata.analyzer import Analyzer
from lemmata.corpus.gold import normalize
from lemmata.corpus.metrics import Scorer
from lemmata.corpus.reader import read_corpus
from lemmata.errors import InputError


def evaluate(analyzer: Analyzer, paths: Sequence[Path], n_errors: int = 10) -> dict[str, Any]:
    """The JSON that `lemmata evaluate --json` prints."""
    scorer = Scorer()
    for sentence, choices in analyzer.choices(read_corpus(paths), lambda gold: gold.forms):
        for form, gold, choice in zip(sentence.forms, sentence.analyses, choices, strict=True):
            form = normalize(form)
            gold = gold._replace(lemma=normalize(gold.lemma))
            scorer.add(form, gold, choice.ranking[0][0], len(analyzer.dictionary.lookup(form)))
    scores = scorer.scores()
    if not scores["all"]["words"]:
        raise InputError(f"no words in {', '.join(map(str, paths))}")
    return {
        "model": analyzer.model,
        "engine": analyzer.engine,
        "scores": scores,
        "errors": scorer.errors(n_errors),
    }
