"""Writes CSV that a spreadsheet opens rightly: with a BOM, and with no cell that is a formula."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from lemmata.analyzed import Analyzed
from lemmata.document import ABSENT, Tag
from lemmata.errors import InputError
from lemmata.formats.pieces import Context, Record, as_text
from lemmata.formats.writer import one_line, one_line_each

_WORD_COLUMNS = (
    *("doc_id", "sent_id", "form", "lemma", "upos", "xpos", "feats"),
    *("start", "end", "confidence", "known"),
)
_ADDED_COLUMNS = ("other_fields", "model", "lemmas")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[",;\s]')
_BOM = "\ufeff"  # without it, Excel takes the file to be in the system's old code page


def write_csv(sentence: Analyzed, context: Context) -> str:
    """Write a row for each record, with its lemmas in one cell, or else a row for each word."""
    record, first = context.document.record, context.first_document.record
    if record and first:
        return _record_row(sentence, context, record, first)
    if record or first:
        raise InputError("--to csv takes records or other documents, but not both at once")
    rows = [f"{_BOM}{_cells(_WORD_COLUMNS)}\r\n"] if context.opens_output else []
    sent_id = (context.original and context.original.comment("sent_id")) or str(context.number)
    ids = _cells([context.document.id or "", sent_id])
    choices = sentence.choices
    for form, lemma, tag, (start, end), confidence, known in zip(
        sentence.forms, one_line_each(choices.lemmas), choices.tags, sentence.spans,
        sentence.confidences(), choices.known, strict=True,
    ):  # fmt: skip
        is_plain = form.isalnum() and lemma.isalnum()
        texts = f"{form},{lemma}" if is_plain else f"{_cell(one_line(form))},{_cell(lemma)}"
        rows.append(f"{ids},{texts},{_tag_cells(tag)},{start},{end},{confidence},{known}\r\n")
    return "".join(rows)


def _record_row(sentence: Analyzed, context: Context, record: Record, first: Record) -> str:
    """Write a sentence's part of a record's row. The first record's fields are the columns."""
    lemmas = " ".join(one_line_each(sentence.choices.lemmas))
    text = (f" {lemmas}" if context.n_before else _as_plain_text(lemmas)).replace('"', '""')
    if context.opens_document:
        added = _ADDED_COLUMNS if first.json else _ADDED_COLUMNS[1:]
        columns, fields = first.fields_beside(added), record.fields_beside(added)
        cells = [as_text(fields.pop(name, None)) for name in columns]
        if first.json:  # later records of JSONL may have more fields than the first
            cells.append(json.dumps(fields, ensure_ascii=False) if fields else "")
        elif fields:
            problem = f"has the field {next(iter(fields))!r}, which the first record lacks"
            raise InputError(f"record {context.document.id} {problem}; write --to jsonl")
        own = (cell if _NEGATIVE_NUMBER.fullmatch(cell) else _cell(cell) for cell in cells)
        text = f'{",".join(own)},{_cell(context.document.model)},"{text}'
        if context.opens_output:
            text = f"{_BOM}{_cells([*columns, *added])}\r\n{text}"
    return f'{text}"\r\n' if context.closes_document else text


@lru_cache(maxsize=16384)
def _tag_cells(tag: Tag) -> str:
    return _cells("" if column == ABSENT else column for column in tag)


def _as_plain_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would compute, as OWASP advises."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _cell(text: str) -> str:
    text = _as_plain_text(text)
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def _cells(texts: Iterable[str]) -> str:
    return ",".join(map(_cell, texts))
