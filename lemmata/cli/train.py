"""The commands `train` and `prepare`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from lemmata.cli.evaluate import f1_table, score_table
from lemmata.cli.options import add_encodings, add_hardware, table_encoding
from lemmata.engines import DEFAULT_ENGINE, ENGINES, PRESETS
from lemmata.errors import InputError
from lemmata.formats.writer import align
from lemmata.model.folder import ModelFolder
from lemmata.runtime.hardware import DEVICES, Hardware
from lemmata.training.adapting import adapt
from lemmata.training.corpora import implied_language, read_corpora
from lemmata.training.driver import train
from lemmata.training.prepare import prepare
from lemmata.training.recipe import adapting_recipe, default_engine, read_recipe


def _add_corpus_arguments(parser: ArgumentParser, default_preset: str) -> None:
    for name, role in (
        ("--train", "to learn from; a UD folder is enough"),
        ("--dev", "to tune and score on (default: a UD folder's dev file)"),
    ):
        parser.add_argument(
            name,
            nargs="+",
            action="extend",
            type=Path,
            default=[],
            required=name == "--train",
            metavar="FILE",
            help=f"corpus files or folders {role}",
        )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="a new or empty folder"
    )
    parser.add_argument("--preset", choices=PRESETS, help=f"default: {default_preset}")
    parser.add_argument("--recipe", type=Path, metavar="FILE", help="settings in TOML")
    add_encodings(parser)


def add_train_arguments(parser: ArgumentParser) -> None:
    """Add the options of `train`."""
    parser.add_argument("--engine", help=f"{', '.join(ENGINES)} (default: {DEFAULT_ENGINE})")
    parser.add_argument(
        "--language", help="a code such as hu (default: the one in UD's file names)"
    )
    _add_corpus_arguments(parser, "small")
    parser.add_argument(
        "--start-from",
        metavar="MODEL",
        help="adapt this bundled model or folder to the corrections in --train",
    )
    parser.add_argument("--synthetic", type=Path, metavar="DIR", help="the output of lemmata synth")
    parser.add_argument(
        "--synthetic-weight",
        type=float,
        metavar="W",
        help="synthetic examples for each gold one (default: 1)",
    )
    parser.add_argument(
        "--analyser",
        type=Path,
        metavar="FILE",
        help="a table of forms or a Hunspell .dic, which becomes the model's dictionary",
    )
    parser.add_argument("--vectors", type=Path, metavar="FILE", help="fastText's .vec, for crf")
    parser.add_argument("--seed", type=int, help="default: 1")
    parser.add_argument(
        "--checkpoints",
        type=Path,
        metavar="DIR",
        help="keep checkpoints here (default: OUT.checkpoints, removed at the end)",
    )
    add_hardware(parser)


def run_train(arguments: Namespace) -> None:
    """Train a model on a corpus. The same command resumes a run that was stopped."""
    names = ("engine", "language", "preset", "seed", "synthetic_weight")
    options = {name: getattr(arguments, name) for name in names}
    if arguments.start_from is not None:
        _run_adapt(arguments, options)
        return
    language = implied_language(arguments.train)
    defaults = {"preset": "small", "engine": default_engine(), "language": language}
    recipe = read_recipe(arguments.recipe, options, defaults)
    hardware = Hardware(arguments.device, arguments.threads)
    card = train(
        recipe,
        arguments.train,
        arguments.dev,
        arguments.out,
        hardware,
        synthetic=arguments.synthetic,
        analyser=arguments.analyser,
        vectors=arguments.vectors,
        checkpoints=arguments.checkpoints,
        encoding=arguments.encoding,
        table_encoding=table_encoding(arguments),
    )
    for engine, scores in card.scores.items():
        print(f"{engine} on dev\n{score_table(scores['dev'])}", end="")
        if "dev_from_text" in scores:
            print(f"{engine} on dev, from raw text\n{f1_table(scores['dev_from_text'])}", end="")


def _run_adapt(arguments: Namespace, options: dict[str, Any]) -> None:
    if arguments.analyser:
        raise InputError(
            "--start-from keeps the model's dictionary: give --analyser to analyze or serve instead"
        )
    if arguments.vectors:
        raise InputError("--start-from keeps the model's vectors: leave --vectors out")
    folder = ModelFolder.open(arguments.start_from)
    card = adapt(
        folder,
        adapting_recipe(arguments.recipe, options | {"preset": arguments.preset}, folder),
        arguments.train,
        arguments.dev,
        arguments.out,
        Hardware(arguments.device, arguments.threads),
        synthetic=arguments.synthetic,
        checkpoints=arguments.checkpoints,
        encoding=arguments.encoding,
    )
    for engine, scores in card.scores.items():
        for name, columns in scores["adapted"].items():
            rows = [
                [column, str(found["words"]), f"{found['before']:.2f}", f"{found['after']:.2f}"]
                for column, found in columns.items()
            ]
            print(f"{engine} on {name}\n{align([['', 'words', 'before', 'after'], *rows])}", end="")


def add_prepare_arguments(parser: ArgumentParser) -> None:
    """Add the options of `prepare`."""
    _add_corpus_arguments(parser, "paper")
    parser.add_argument(
        "--device", choices=DEVICES, default="auto", help="for onmt_train (default: a GPU if any)"
    )


def run_prepare(arguments: Namespace) -> None:
    """Write a corpus as the source and target files that OpenNMT reads."""
    defaults = {"preset": "paper", "language": "und"}
    recipe = read_recipe(arguments.recipe, {"preset": arguments.preset}, defaults)
    corpora = read_corpora(arguments.train, arguments.dev, arguments.encoding)
    prepare(recipe, corpora, arguments.out, arguments.device)
