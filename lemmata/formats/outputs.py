"""The output formats of whole documents, in one table.

A writer returns the text for one sentence, with whatever opens or closes a document or the output
there. It keeps no state: `Context` tells it where the sentence stands.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import orjson

from lemmata.analyzed import Analyzed
from lemmata.formats.pieces import Context, Record
from lemmata.formats.sentence import COLUMNS_COMMENT
from lemmata.formats.spreadsheet import write_csv
from lemmata.formats.vrt import write_vrt
from lemmata.formats.writer import align, as_annotated, as_conllu, as_table, as_vertical, one_line

Writer = Callable[[Analyzed, Context], str]

_ADDED_FIELDS = ("model", "sentences")
_JSON_WORDS = 2000  # a longer sentence is dumped in parts, since its dicts take 1 kB a word


def write_table(sentence: Analyzed, context: Context) -> str:
    """Write aligned columns, under the document's id if it has one."""
    name = context.document.id if context.opens_document else None
    return (align([[f"# {name}"]]) if name else "") + (as_table(sentence) if sentence.forms else "")


def write_vertical(sentence: Analyzed, _: Context) -> str:
    """Write form, lemma and tags, with a blank line after each sentence."""
    return as_vertical(sentence) if sentence.forms else ""


def write_conllu(sentence: Analyzed, context: Context) -> str:
    """Write CoNLL-U with `# newdoc` and `# newpar`. A corpus keeps its own lines."""
    original = context.original
    if not sentence.forms:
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


def write_jsonl(sentence: Analyzed, context: Context) -> str:
    """Write a line for each record, or else for each sentence, with its ids."""
    document = context.document
    if document.record is None:
        if not sentence.forms:
            return ""
        sent_id = context.original and context.original.comment("sent_id")
        ids = {name: id for name, id in (("doc_id", document.id), ("sent_id", sent_id)) if id}
        before = f"{_json(ids)[:-1]}," if ids else "{"
        return _without_line_separators(f"{before}{_sentence_json(sentence)[1:]}\n")
    text = _sentence_json(sentence) if sentence.forms else ""
    if context.opens_document:
        model = _json(document.model)
        text = f'{_record_json(document.record)[:-1]},"model":{model},"sentences":[{text}'
    elif text and context.n_before:
        text = f",{text}"
    return _without_line_separators(f"{text}]}}\n" if context.closes_document else text)


def write_json(
    sentence: Analyzed,
    context: Context,
    *,
    is_batch: bool = False,
    ids: Sequence[str | int] | None = None,
    keeps_empty: bool = False,
) -> str:
    """Write `Document.to_dict()`, or for a batch `{"documents": [...]}`, each with its id if any.

    `keeps_empty` is for given sentences, where one without words has its place too.
    """
    text = _sentence_json(sentence) if sentence.forms or keeps_empty else ""
    if context.opens_document:
        document = context.document
        head = {"id": ids[document.number - 1]} if ids else {}
        head |= {"model": document.model, "engine": document.engine}
        before = "" if not is_batch else '{"documents":[' if context.opens_output else ","
        text = f'{before}{_json(head)[:-1]},"sentences":[{text}'
    elif text and (context.n_before or keeps_empty):
        text = f",{text}"
    return text + "]}" * (context.closes_document + (is_batch and context.closes_output))


def write_terms(sentence: Analyzed, context: Context, *, parts: bool = False) -> str:
    """Write search terms with spaces between them, a line for each record or else each sentence.

    A sentence's line begins with its document's id and a tab, if that has one.
    """
    terms = one_line(" ".join(sentence.terms(parts)))
    if context.document.record:
        text = f" {terms}" if terms and context.n_before else terms
        return f"{text}\n" if context.closes_document else text
    before = f"{one_line(context.document.id)}\t" if context.document.id else ""
    return f"{before}{terms}\n" if sentence.forms else ""


WRITERS: dict[str, Writer] = {
    "table": write_table,
    "conllu": write_conllu,
    "jsonl": write_jsonl,
    "vertical": write_vertical,
    "csv": write_csv,
    "vrt": write_vrt,
    "terms": write_terms,
}


def _sentence_json(analyzed: Analyzed) -> str:
    sentence = analyzed.sentence()
    words = sentence.words
    if len(words) <= _JSON_WORDS:
        return orjson.dumps(sentence.to_dict()).decode()
    data = bytearray(orjson.dumps(replace(sentence, words=[]).to_dict()).removesuffix(b"]}"))
    for at in range(0, len(words), _JSON_WORDS):
        data += orjson.dumps([word.to_dict() for word in words[at : at + _JSON_WORDS]])[1:-1] + b","
    data[-1:] = b"]}"
    return data.decode()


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


def _json(value: object) -> str:
    """Return JSON as `orjson` does, which is quicker but refuses lone surrogates and huge ints."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _without_line_separators(text: str) -> str:
    """Escape the characters that JSON allows in a string, but some readers end a line at."""
    return text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
