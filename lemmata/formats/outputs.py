"""The output formats of whole documents, in one table.

A writer returns the text for one sentence, with whatever opens or closes a document or the output
there. It keeps no state: `Context` tells it where the sentence stands.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any

from pydantic_core import to_json

from lemmata.document import Sentence
from lemmata.formats.pieces import Context, Record
from lemmata.formats.sentence import COLUMNS_COMMENT
from lemmata.formats.spreadsheet import write_csv
from lemmata.formats.vrt import write_vrt
from lemmata.formats.writer import align, as_annotated, as_conllu, as_table, as_vertical

Writer = Callable[[Sentence, Context], str]

_ADDED_FIELDS = ("model", "sentences")


def write_table(sentence: Sentence, context: Context) -> str:
    """Write aligned columns, under the document's id if it has one."""
    name = context.document.id if context.opens_document else None
    return (align([[f"# {name}"]]) if name else "") + (as_table(sentence) if sentence.words else "")


def write_vertical(sentence: Sentence, _: Context) -> str:
    """Write form, lemma and tags, with a blank line after each sentence."""
    return as_vertical(sentence) if sentence.words else ""


def write_conllu(sentence: Sentence, context: Context) -> str:
    """Write CoNLL-U with `# newdoc` and `# newpar`. A corpus keeps its own lines."""
    original = context.original
    if not sentence.words:
        return as_annotated(original, sentence, "") if original else ""
    comments = "" if context.n_before else "".join(_document_comments(context))
    if original is None:
        newpar = "# newpar\n" if context.opens_paragraph else ""
        return comments + newpar + as_conllu(sentence, context.number)
    text = as_annotated(original, sentence, context.number)
    if original.opens_document or context.document.id is None:
        return text
    at = text.index("\n") + 1 if COLUMNS_COMMENT.match(text) else 0  # that line must stay first
    return text[:at] + comments + text[at:]


def write_jsonl(sentence: Sentence, context: Context) -> str:
    """Write a line for each record, or else for each sentence, with its ids."""
    document = context.document
    if document.record is None:
        if not sentence.words:
            return ""
        sent_id = context.original and context.original.comment("sent_id")
        ids = {name: id for name, id in (("doc_id", document.id), ("sent_id", sent_id)) if id}
        before = f"{_json(ids)[:-1]}," if ids else "{"
        return _without_line_separators(f"{before}{to_json(sentence.to_dict()).decode()[1:]}\n")
    text = to_json(sentence.to_dict()).decode() if sentence.words else ""
    if context.opens_document:
        model = to_json(document.model).decode()
        text = f'{_record_json(document.record)[:-1]},"model":{model},"sentences":[{text}'
    elif text and context.n_before:
        text = f",{text}"
    return _without_line_separators(f"{text}]}}\n" if context.closes_document else text)


WRITERS: dict[str, Writer] = {
    "table": write_table,
    "conllu": write_conllu,
    "jsonl": write_jsonl,
    "vertical": write_vertical,
    "csv": write_csv,
    "vrt": write_vrt,
}


def _document_comments(context: Context) -> Iterator[str]:
    """Yield `# newdoc`, and a record's other fields as the GUM treebank writes its metadata."""
    name, record = context.document.id, context.document.record
    yield f"# newdoc id = {' '.join(name.split())}\n" if name and name.strip() else "# newdoc\n"
    for key, value in record.other_fields().items() if record else ():
        yield " ".join(f"# meta::{key} = {value}".split()) + "\n"


def _record_json(record: Record) -> str:
    if record.json and record.fields.keys().isdisjoint(_ADDED_FIELDS):
        return record.json
    return _json(record.fields_beside(_ADDED_FIELDS))


def _json(fields: dict[str, Any]) -> str:
    """Return JSON as `to_json` does, which is quicker but refuses lone surrogates."""
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _without_line_separators(text: str) -> str:
    """Escape the characters that JSON allows in a string, but some readers end a line at."""
    return text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
