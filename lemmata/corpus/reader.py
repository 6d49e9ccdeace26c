"""Streams sentences from CoNLL-U, CoNLL-U Plus and vertical files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from lemmata.corpus.files import format_suffix, line_error, read_lines
from lemmata.corpus.tags import make_tag
from lemmata.document import ABSENT, Analysis
from lemmata.errors import InputError

CONLLU_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
VERTICAL_COLUMNS = ("FORM", "LEMMA", "XPOS")
COLUMNS_COMMENT = re.compile(r"#\s*global\.columns\s*=(.*)")

CONLLU_SUFFIXES = (".conllu", ".conllup")
_CORPUS_SUFFIXES = (*CONLLU_SUFFIXES, ".conll", ".vert", ".vrt", ".tsv")
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")


@dataclass(slots=True)
class CorpusSentence:
    """The words of a sentence, and all of its lines, so that it can be written back whole."""

    columns: tuple[str, ...]
    comments: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)  # words, ranges and empty nodes
    word_rows: list[int] = field(default_factory=list)  # where in `rows` each word is
    forms: list[str] = field(default_factory=list)
    analyses: list[Analysis] = field(default_factory=list)


def read_corpus(paths: Iterable[Path]) -> Iterator[CorpusSentence]:
    """The sentences of files and folders, in a fixed order."""
    for path in paths:
        for file in _corpus_files(path):
            yield from (
                sentence for sentence in read_file(file, read_lines(file)) if sentence.forms
            )


def read_file(path: Path, lines: Iterable[tuple[int, str]]) -> Iterator[CorpusSentence]:
    """Every block of lines in a file; one that holds only comments has no words."""
    columns, lines = _detect_columns(path, iter(lines))
    sentence = CorpusSentence(columns)
    for number, line in lines:
        line = line.rstrip("\r\n")
        if not line.strip():
            if sentence.rows or sentence.comments:
                yield sentence
                sentence = CorpusSentence(columns)
        elif _is_comment(line, columns):
            if declared := COLUMNS_COMMENT.match(line):
                columns = sentence.columns = tuple(declared[1].split())
                if "FORM" not in columns or sentence.rows:
                    problem = "global.columns must name FORM and stand before a sentence"
                    raise line_error(path, number, problem)
            sentence.comments.append(line.rstrip())
        else:
            try:
                _add_row(sentence, line)
            except InputError as error:
                raise line_error(path, number, str(error)) from None
    if sentence.rows or sentence.comments:
        yield sentence


def _corpus_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.rglob("*")
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    # Beside corpus files, a .txt is a licence or a treebank's raw text.
    for suffixes in (_CORPUS_SUFFIXES, (".txt",)):
        if found := [file for file in files if format_suffix(file) in suffixes]:
            return found
    raise InputError(f"{path} holds no corpus file ({', '.join(_CORPUS_SUFFIXES)} or .txt)")


def _detect_columns(
    path: Path, lines: Iterator[tuple[int, str]]
) -> tuple[tuple[str, ...], Iterator[tuple[int, str]]]:
    """Vertical, unless the file's name or the width of its first row says CoNLL-U."""
    if format_suffix(path) in CONLLU_SUFFIXES:
        return CONLLU_COLUMNS, lines
    head = []
    columns: tuple[str, ...] = CONLLU_COLUMNS
    for number, line in lines:
        head.append((number, line))
        if line.strip() and not _is_comment(line, VERTICAL_COLUMNS):
            if line.strip().count("\t") < len(VERTICAL_COLUMNS):
                columns = VERTICAL_COLUMNS
            if line.lower().split() == ["form", "lemma", "tag"]:
                head.pop()
            break
    return columns, chain(head, lines)


def _is_comment(line: str, columns: tuple[str, ...]) -> bool:
    if not line.startswith("#"):
        return False
    # Where a row begins with its form, `#Utøya<TAB>...` and `#<TAB>...` are words.
    return columns[0] == "ID" or line.startswith("# ") or (len(columns) > 1 and "\t" not in line)


def _add_row(sentence: CorpusSentence, line: str) -> None:
    columns = sentence.columns
    row = [value.strip() for value in line.split("\t")]
    if len(row) < len(columns) or any(row[len(columns) :]):
        raise InputError(
            f"expected {len(columns)} tab-separated columns ({' '.join(columns)}), found {len(row)}"
        )
    sentence.rows.append(row[: len(columns)])
    values = dict(zip(columns, row, strict=False))
    if "ID" in values:
        if _RANGE_OR_EMPTY_NODE.fullmatch(values["ID"]):
            return
        if values["ID"] != str(expected := len(sentence.forms) + 1):
            raise InputError(f"expected ID {expected}, a range or an empty node")
    if not values["FORM"]:
        raise InputError("FORM is empty")
    tag = make_tag(values.get("UPOS", ""), values.get("XPOS", ""), values.get("FEATS", ""))
    sentence.word_rows.append(len(sentence.rows) - 1)
    sentence.forms.append(values["FORM"])
    sentence.analyses.append(Analysis(values.get("LEMMA") or ABSENT, tag))
