"""The command `synth`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lemmata.cli.options import add_encodings, add_field, table_encoding
from lemmata.errors import InputError, require_extra
from lemmata.runtime.hardware import DEVICES
from lemmata.synth.settings import LAYOUTS, SynthSettings


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of `synth`."""
    parser.add_argument("raw", nargs="+", type=Path, help="files or folders, as for analyze")
    parser.add_argument("--teacher", required=True, help="a bundled model or a folder")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--engine", help="default: the best that the teacher holds")
    parser.add_argument("--analyser", type=Path, metavar="FILE", help="a table for the teacher")
    parser.add_argument(
        "--from",
        dest="layout",
        choices=LAYOUTS,
        default=SynthSettings.layout,
        help="of plain files: running text (default), or a line is a paragraph, or one sentence",
    )
    add_field(parser)
    parser.add_argument(
        "--exclude",
        nargs="+",
        action="extend",
        type=Path,
        default=[],
        metavar="FILE",
        help="corpora or texts whose sentences are left out",
    )
    parser.add_argument(
        "--min-confidence",
        type=float,
        default=SynthSettings.min_confidence,
        metavar="P",
        help="leave out sentences with a word less sure than this",
    )
    parser.add_argument(
        "--shard-chars",
        type=int,
        default=SynthSettings.shard_chars,
        metavar="N",
        help="characters of input for each shard (default: %(default)s)",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--scheduler", metavar="ADDRESS", help="of a running Dask cluster")
    where.add_argument("--workers", type=int, metavar="N", help="local ones (default: one a core)")
    parser.add_argument("--device", choices=DEVICES, default="auto", help="on each worker")
    add_encodings(parser)


def run(arguments: Namespace) -> None:
    """Label raw text with a teacher model. The same command resumes a job that was stopped."""
    require_extra("synth", "lemmata synth")
    from lemmata.synth.job import Job, synthesize

    if arguments.workers is not None and arguments.workers < 1:
        raise InputError(f"--workers must be at least 1, not {arguments.workers}")
    job = Job(
        arguments.raw,
        arguments.teacher,
        arguments.out,
        SynthSettings(arguments.layout, arguments.min_confidence, arguments.shard_chars),
        arguments.engine,
        arguments.analyser,
        arguments.exclude,
        arguments.encoding,
        table_encoding(arguments),
        arguments.field,
    )
    manifest = synthesize(job, arguments.scheduler, arguments.workers, arguments.device)
    print(
        "{sentences} sentences, {words} words; left out: {duplicates} duplicates, "
        "{excluded} excluded, {unsure} unsure".format_map(manifest["counts"])
    )
