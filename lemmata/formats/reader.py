"""Streams sentences from CoNLL-U, CoNLL-U Plus, vertical and `word_TAG` files."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from lemmata.document import ABSENT, Analysis
from lemmata.errors import InputError
from lemmata.formats.files import files_under, format_suffix, line_error, read_lines
from lemmata.formats.sentence import (
    COLUMNS_COMMENT,
    CONLLU_COLUMNS,
    VERTICAL_COLUMNS,
    WORD_TAG_COLUMNS,
    CorpusSentence,
    Token,
)
from lemmata.formats.tags import make_tag
from lemmata.formats.vertical import MARKUP, in_standard_order, is_row

CONLLU_SUFFIXES = (".conllu", ".conllup")
CORPUS_SUFFIXES = (*CONLLU_SUFFIXES, ".conll", ".vert", ".vrt", ".tsv")
_MAX_PEEKED_LINES = 1000
_WORD_TAG = re.compile(r"(\S+)_([^\s_]+)")
_RANGE_OR_EMPTY_NODE = re.compile(r"(\d{1,9})([-.])(\d{1,9})")


def read_corpus(paths: Iterable[Path], encoding: str = "utf-8") -> Iterator[CorpusSentence]:
    """Yield the sentences of files and folders, in a fixed order."""
    for path in paths:
        for file in corpus_files(path):
            sentences = read_file(file, read_lines(file, encoding=encoding))
            yield from (sentence for sentence in sentences if sentence.forms)


def read_file(path: Path, lines: Iterable[tuple[int, str]]) -> Iterator[CorpusSentence]:
    """Yield every block of lines in a file; one that holds only comments has no words."""
    columns, lines = _detect_columns(path, iter(lines))
    sentence = CorpusSentence(columns)
    number = 0
    for given, line in chain(lines, [(0, "")]):  # a last blank line, which files often lack
        number = given or number
        try:
            ended = _add_line(sentence, line.rstrip("\r\n"))
        except InputError as error:
            raise line_error(path, number, str(error)) from None
        if ended and (sentence.rows or sentence.comments):
            yield sentence
            sentence = CorpusSentence(sentence.columns)


def corpus_files(path: Path) -> list[Path]:
    """Return a file itself, or the corpus files under a folder."""
    if not path.is_dir():
        return [path]
    files = files_under(path)
    # Beside corpus files, a .txt is a licence or a treebank's raw text.
    for suffixes in (CORPUS_SUFFIXES, (".txt",)):
        if found := [file for file in files if format_suffix(file) in suffixes]:
            return found
    raise InputError(f"{path} holds no corpus file ({', '.join(CORPUS_SUFFIXES)} or .txt)")


def peek(
    lines: Iterator[tuple[int, str]], is_last: Callable[[str], bool]
) -> tuple[list[str], Iterator[tuple[int, str]]]:
    """Return the first lines, up to one that `is_last`, and all the lines, none of them used up."""
    head = []
    for line in islice(lines, _MAX_PEEKED_LINES):
        head.append(line)
        if is_last(line[1]):
            break
    return [line for _, line in head], chain(head, lines)


def _detect_columns(
    path: Path, lines: Iterator[tuple[int, str]]
) -> tuple[tuple[str, ...], Iterator[tuple[int, str]]]:
    """Tell the format by the file's name, or else by its first row."""
    if format_suffix(path) in CONLLU_SUFFIXES:
        return CONLLU_COLUMNS, lines
    head, lines = peek(lines, is_row)
    if not head or not is_row(head[-1]) or any(map(COLUMNS_COMMENT.match, head)):
        return CONLLU_COLUMNS, lines
    row = head[-1].strip()
    if "\t" not in row and _WORD_TAG.fullmatch(MARKUP.sub(" ", row).strip().partition(" ")[0]):
        return WORD_TAG_COLUMNS, lines
    if row.count("\t") > 2 and row[0].isdigit():
        return CONLLU_COLUMNS, lines
    return VERTICAL_COLUMNS, in_standard_order(path, lines)


def _add_line(sentence: CorpusSentence, line: str) -> bool:
    """Add a line to the sentence, and tell whether it ends it."""
    columns = sentence.columns
    if not line.strip():
        if _range_is_open(sentence):
            raise InputError("the sentence ends before the last word of a range")
        return True
    if columns is VERTICAL_COLUMNS and MARKUP.fullmatch(line.strip()):
        return line.strip() == "</s>"
    if columns is WORD_TAG_COLUMNS and not line.startswith("# "):
        for position, token in enumerate(line.split(), 1):
            if pair := _WORD_TAG.fullmatch(token):
                _add_row(sentence, list(pair.groups()))
            elif MARKUP.sub("", token):
                raise InputError(f"token {position} is not of the form word_TAG")
        return True
    if _is_comment(line, columns):
        if declared := COLUMNS_COMMENT.match(line):
            sentence.columns = tuple(declared[1].split())
            if "FORM" not in sentence.columns or sentence.rows:
                raise InputError("global.columns must name FORM and stand before a sentence")
        sentence.comments.append(line.rstrip())
    else:
        _add_row(sentence, [value.strip() for value in line.split("\t")])
    return False


def _range_is_open(sentence: CorpusSentence) -> bool:
    last = next(reversed(sentence.contractions.values()), None)
    return last is not None and last.after > len(sentence.forms)


def _is_comment(line: str, columns: tuple[str, ...]) -> bool:
    if not line.startswith("#"):
        return False
    # Where a row begins with its form, `#Utøya<TAB>...` and `#<TAB>...` are words.
    return columns[0] == "ID" or line.startswith("# ") or (len(columns) > 1 and "\t" not in line)


def _add_row(sentence: CorpusSentence, row: list[str]) -> None:
    columns = sentence.columns
    if len(row) < len(columns) or any(row[len(columns) :]):
        raise InputError(
            f"expected {len(columns)} tab-separated columns ({' '.join(columns)}), found {len(row)}"
        )
    sentence.rows.append(row[: len(columns)])
    values = dict(zip(columns, row, strict=False))
    if not values["FORM"]:
        raise InputError("FORM is empty")
    if "ID" in values:
        expected = len(sentence.forms) + 1
        if other := _RANGE_OR_EMPTY_NODE.fullmatch(values["ID"]):
            if other[2] == "-":
                if (
                    int(other[1]) != expected
                    or int(other[3]) <= expected
                    or _range_is_open(sentence)
                ):
                    raise InputError(f"expected a range of the words that follow, from {expected}")
                token = Token(expected - 1, int(other[3]), values["FORM"])
                sentence.contractions[len(sentence.rows) - 1] = token
            return
        if values["ID"] != str(expected):
            raise InputError(f"expected ID {expected}, a range or an empty node")
    tag = make_tag(values.get("UPOS", ""), values.get("XPOS", ""), values.get("FEATS", ""))
    sentence.word_rows.append(len(sentence.rows) - 1)
    sentence.forms.append(values["FORM"])
    sentence.analyses.append(Analysis(values.get("LEMMA") or ABSENT, tag))
