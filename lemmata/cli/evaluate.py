import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path

from lemmata.cli.options import add_analyzer, load_analyzer
from lemmata.corpus.metrics import MEASURES
from lemmata.corpus.writer import align
from lemmata.evaluation import evaluate


def add_arguments(parser: ArgumentParser) -> None:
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
    add_analyzer(parser)


def run(arguments: Namespace) -> None:
    """Score a model on a gold corpus."""
    report = evaluate(
        load_analyzer(arguments),
        arguments.gold,
        arguments.errors,
        from_text=arguments.source == "text",
    )
    if arguments.json:
        print(json.dumps(report, ensure_ascii=False, indent=1))
        return
    print(f"{report['model']}, {report['engine']}")
    if "f1" in report:
        rows = [["", "F1"], *([name, f"{value:.2f}"] for name, value in report["f1"].items())]
        print(f"{align(rows)}\nAccuracy on the words that were found")
    print(score_table(report["scores"]), end="")
    for kind, errors in report["errors"].items():
        if errors:
            rows = [list(errors[0]), *([str(value) for value in e.values()] for e in errors)]
            print(f"\nCommonest errors in {kind}\n{align(rows, max_width=150)}", end="")


def score_table(scores: Mapping[str, Mapping[str, float | None]]) -> str:
    rows = [["", *scores], ["words", *(str(group["words"]) for group in scores.values())]]
    for name in MEASURES:
        values = (group[name] for group in scores.values())
        rows.append([name, *("-" if value is None else f"{value:.2f}" for value in values)])
    return align(rows)
