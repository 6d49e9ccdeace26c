"""The command `evaluate`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lemmata.cli.options import add_analyzer, load_analyzer
from lemmata.formats.writer import align
from lemmata.scoring.breakdown import GROUPS
from lemmata.scoring.evaluation import evaluate
from lemmata.scoring.metrics import MEASURES


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of `evaluate`."""
    parser.add_argument("gold", nargs="+", type=Path, help="corpus files or folders")
    parser.add_argument(
        "--from",
        dest="source",
        choices=("tokens", "text"),
        default="tokens",
        help="start from the corpus's own words (default), or from its raw text",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    parser.add_argument(
        "--errors", type=int, default=10, metavar="N", help="commonest errors to list (default: 10)"
    )
    parser.add_argument("--values", action="store_true", help="list each feature value's F1 too")
    add_analyzer(parser)


def run(arguments: Namespace) -> None:
    """Score a model on a gold corpus."""
    report = evaluate(
        load_analyzer(arguments),
        arguments.gold,
        arguments.errors,
        from_text=arguments.source == "text",
        encoding=arguments.encoding,
    )
    if arguments.json:
        print(json.dumps(report, ensure_ascii=False, indent=1))
        return
    print(f"{report['model']}, {report['engine']}")
    if "f1" in report:
        print(f"{f1_table(report['f1'])}\nAccuracy on the words that were found")
    print(score_table(report["scores"]), end="")
    print(f"\n{_feature_table(report['features'], arguments.values)}")
    sure = report["confidence"]
    print(f"Expected calibration error: {sure['ece']:.4f}")
    if (share := sure["errors_in_least_sure_tenth"]) is not None:
        print(f"Errors that are in the least sure tenth of the words: {share:.1f}%")
    for kind, errors in report["errors"].items():
        if errors:
            rows = [list(errors[0]), *([str(value) for value in e.values()] for e in errors)]
            print(f"\nCommonest errors in {kind}\n{align(rows, max_width=150)}", end="")


def score_table(scores: Mapping[str, Mapping[str, float | None]]) -> str:
    """Lay out the measures as rows, and the groups of words as columns."""
    rows = [["", *scores], ["words", *(str(group["words"]) for group in scores.values())]]
    for name in MEASURES:
        rows.append([name, *(_shown(group[name]) for group in scores.values())])
    return align(rows)


def f1_table(scores: Mapping[str, float]) -> str:
    """Lay out the scores from raw text."""
    return align([["", "F1"], *([name, _shown(value)] for name, value in scores.items())])


def _feature_table(features: Mapping[str, Any], with_values: bool) -> str:
    rows = [["feature", "words", "F1", *(f"accuracy, {group}" for group in GROUPS)]]
    for name, scored in features.items():
        accuracies = map(_shown, scored["accuracy"].values())
        rows.append([name, str(scored["words"]), _shown(scored["f1"]), *accuracies])
        for value, row in scored["values"].items() if with_values else ():
            rows.append([f"  {value}", str(row["words"]), _shown(row["f1"]), *[""] * len(GROUPS)])
    return align(rows)


def _shown(percent: float | None) -> str:
    return "-" if percent is None else f"{percent:.2f}"
