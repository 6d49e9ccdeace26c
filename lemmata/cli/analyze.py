import io
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path

from lemmata.analyzer import Analyzer
from lemmata.cli.options import add_analyzer, load_analyzer
from lemmata.corpus.files import STDIN, format_suffix, read_lines
from lemmata.corpus.reader import CONLLU_SUFFIXES, read_file
from lemmata.corpus.sentence import CorpusSentence
from lemmata.corpus.writer import FORMATS, as_annotated
from lemmata.errors import InputError
from lemmata.runtime.memory import calm_collector
from lemmata.text.segmenter import Segment

_MAX_PART_CHARS = 1 << 16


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

    analyzer = load_analyzer(arguments)
    calm_collector()
    if source == "conllu":
        output = _annotate_corpus(analyzer, read_file(path, lines), to, arguments.alternatives)
    else:
        parts = (line for _, line in lines)
        if source == "text":
            segments = analyzer.segmenter.stream(parts)
        else:
            segments = analyzer.segmenter.lines(parts, tokenized=source == "tokens")
        sentences = analyzer.annotate(segments, arguments.alternatives)
        output = (FORMATS[to](sentence, number) for number, sentence in enumerate(sentences, 1))
    sys.stdout.writelines(output)


def _annotate_corpus(
    analyzer: Analyzer, corpus: Iterable[CorpusSentence], to: str, alternatives: int
) -> Iterator[str]:
    originals, copies = tee(corpus)
    sentences = analyzer.annotate(Segment.of_sentences(s.forms for s in copies), alternatives)
    for number, (original, sentence) in enumerate(zip(originals, sentences, strict=True), 1):
        if to == "conllu":
            yield as_annotated(original, sentence, number)
        elif sentence.words:
            yield FORMATS[to](sentence, number)
