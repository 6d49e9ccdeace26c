import io
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count, repeat
from pathlib import Path

from lemmata.analyzer import Analyzer, batches
from lemmata.cli.options import add_analyzer, load_analyzer
from lemmata.engines import ENGINES
from lemmata.errors import InputError
from lemmata.formats.files import STDIN, format_suffix, read_lines
from lemmata.formats.reader import CONLLU_SUFFIXES, read_file
from lemmata.formats.sentence import CorpusSentence
from lemmata.formats.writer import FORMATS, as_annotated
from lemmata.loading import runnable_engines
from lemmata.model.folder import ModelFolder
from lemmata.runtime.hardware import Hardware
from lemmata.runtime.memory import calm_collector
from lemmata.runtime.parallel import CAN_FORK, forked_map
from lemmata.text.segmenter import Segment

_MAX_PART_CHARS = 1 << 16
_LARGE_FILE_BYTES = 200_000

_Item = tuple[int, Segment, CorpusSentence | None]  # a sentence, after its number


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("file", nargs="?", type=Path, help="plain, .gz or .xz (default: stdin)")
    source.add_argument("--text", help="analyze this instead of a file")
    parser.add_argument(
        "--from",
        dest="source",
        choices=("text", "lines", "tokens", "conllu"),
        help="lines: a sentence a line; tokens: the same, with spaces between the words "
        "(default: conllu for a .conllu or .conllup file, else text)",
    )
    parser.add_argument("--to", choices=FORMATS, help="default: table on a terminal, else conllu")
    parser.add_argument(
        "--alternatives", type=int, default=0, metavar="N", help="list N analyses a word in jsonl"
    )
    add_analyzer(parser)


def run(arguments: Namespace) -> None:
    """Give each word of a text its lemma and tags."""
    path = arguments.file or STDIN
    source = arguments.source or ("conllu" if format_suffix(path) in CONLLU_SUFFIXES else "text")
    to = arguments.to or ("table" if sys.stdout.isatty() else "conllu")
    if arguments.alternatives and to != "jsonl":
        raise InputError("--alternatives needs --to jsonl")
    if arguments.text is None:
        lines: Iterable[tuple[int, str]]
        lines = read_lines(path, _MAX_PART_CHARS if source == "text" else -1, arguments.encoding)
    elif re.search("[\ud800-\udfff]", arguments.text):
        raise InputError("--text is not valid UTF-8")
    else:
        path, lines = Path("--text"), enumerate(io.StringIO(arguments.text, newline=""), 1)

    n_processes = _n_processes(arguments)
    if n_processes > 1:
        arguments.threads = 1
    analyzer = load_analyzer(arguments)
    calm_collector()
    items: Iterator[_Item]
    if source == "conllu":
        pairs = Segment.of_corpus(read_file(path, lines))
        items = ((number, *pair) for number, pair in enumerate(pairs, 1))
    else:
        parts = (line for _, line in lines)
        if source == "text":
            segments = analyzer.segmenter.stream(parts)
        else:
            segments = analyzer.segmenter.lines(parts, tokenized=source == "tokens")
        items = zip(count(1), segments, repeat(None))
    write = partial(_written, analyzer, to, arguments.alternatives)
    work = batches(items, lambda item: len(item[1].forms), analyzer.batch_words)
    for text in forked_map(write, work, n_processes) if n_processes > 1 else map(write, work):
        sys.stdout.write(text)


def _n_processes(arguments: Namespace) -> int:
    """Most of the work is Python's, so only processes make good use of more cores."""
    path, hardware = arguments.file, Hardware(arguments.device, arguments.threads)
    is_large = path and path.is_file() and path.stat().st_size >= _LARGE_FILE_BYTES
    if not (is_large and CAN_FORK):
        return 1
    folder = ModelFolder.open(arguments.model)
    specs = [ENGINES[name] for name in runnable_engines(folder) if arguments.engine in (name, None)]
    on_torch = any(spec.needs_torch or spec.device(folder, hardware) != "cpu" for spec in specs)
    return 1 if on_torch else hardware.n_threads


def _written(analyzer: Analyzer, to: str, alternatives: int, batch: list[_Item]) -> str:
    sentences = analyzer.annotate((segment for _, segment, _ in batch), alternatives)
    return "".join(
        as_annotated(original, sentence, number)
        if original and to == "conllu"
        else FORMATS[to](sentence, number)
        for (number, _, original), sentence in zip(batch, sentences, strict=True)
        if sentence.words or to == "conllu"
    )
