"""The options that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lemmata.analyzer import BaseAnalyzer
from lemmata.auto import AUTO
from lemmata.loading import DECODINGS, load
from lemmata.runtime.hardware import DEVICES


def add_hardware(parser: ArgumentParser) -> None:
    """Add the options that say where a model runs."""
    parser.add_argument(
        "--device", choices=DEVICES, default="auto", help="default: a GPU if it helps"
    )
    parser.add_argument("--threads", type=int, metavar="N", help="CPU cores to use")


def add_field(parser: ArgumentParser) -> None:
    """Add the option that names the text of a record."""
    parser.add_argument(
        "--field", metavar="NAME", help="of JSONL or CSV records, with the text (default: text)"
    )


def add_encodings(parser: ArgumentParser) -> None:
    """Add the options that name the encodings of input files."""
    parser.add_argument(
        "--encoding", default="utf-8", help="of texts and corpora, such as cp1250 (default: utf-8)"
    )
    parser.add_argument(
        "--table-encoding",
        metavar="ENCODING",
        help="of lexicons and analyser tables (default: as --encoding)",
    )


def table_encoding(arguments: Namespace) -> str:
    """Return the encoding of lexicons and analyser tables."""
    return str(arguments.table_encoding or arguments.encoding)


def add_analyzer(parser: ArgumentParser) -> None:
    """Add the arguments of `lemmata.load` as options."""
    parser.add_argument(
        "--model",
        default=AUTO,
        help="a bundled model or a folder (default: auto, by each document's language)",
    )
    parser.add_argument("--engine", help="default: the best that the model holds")
    add_hardware(parser)
    parser.add_argument("--lexicon", type=Path, metavar="FILE", help="lemmas that always win")
    parser.add_argument("--analyser", type=Path, metavar="FILE", help="analyses to favour")
    parser.add_argument(
        "--decoding",
        choices=DECODINGS,
        default="grounded",
        help="'free' decodes as in Ugray's paper, and may invent lemmas (default: grounded)",
    )
    parser.add_argument("--beam", type=int, metavar="N", help="width of the search")
    add_encodings(parser)


def load_analyzer(arguments: Namespace) -> BaseAnalyzer:
    """Load the analyzer that the options of `add_analyzer` describe."""
    analyzer: BaseAnalyzer = load(
        arguments.model,
        arguments.engine,
        arguments.device,
        arguments.threads,
        arguments.lexicon,
        analyser=arguments.analyser,
        decoding=arguments.decoding,
        beam=arguments.beam,
        encoding=table_encoding(arguments),
    )
    return analyzer
