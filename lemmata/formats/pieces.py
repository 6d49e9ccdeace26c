"""What every reader gives and every writer takes, whatever the format."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from lemmata.formats.sentence import CorpusSentence


class Markup(NamedTuple):
    """One XML tag, comment or instruction, written on one line."""

    line: str
    depth_change: int  # 1 for a start tag, -1 for an end tag, else 0


class Boundary(NamedTuple):
    """A place that no sentence crosses."""

    opens_paragraph: bool = False
    opens_sentence: bool = False  # an `<s>` of the input: all up to the next boundary is one


Piece = str | Markup | Boundary | CorpusSentence | list[str]

# How a document's strings are divided. `text`: running text, cut anywhere. `paragraphs`, `lines`
# and `tokens`: a line each, of whole sentences, of one sentence, or of one sentence's words.
# `vertical`: a written token each. `corpus`: it has no strings, only corpus sentences.
# `sentences`: it has only lists of words, which are never split.
Layout = Literal["text", "paragraphs", "lines", "tokens", "vertical", "corpus", "sentences"]


class Record(NamedTuple):
    """A JSONL or CSV record, one of whose fields is a document's text."""

    fields: dict[str, Any]
    text_field: str
    json: str | None = None  # its line of JSONL, which keeps the spelling of numbers

    def other_fields(self) -> dict[str, str]:
        """Return the fields other than the text and `id`, each as text."""
        others = (name for name in self.fields if name not in (self.text_field, "id"))
        return {name: as_text(self.fields[name]) for name in others}

    def fields_beside(self, added: Collection[str]) -> dict[str, Any]:
        """Return the fields, with `input_` before a name that one of the `added` ones has too."""
        fields = {}
        for name, value in self.fields.items():
            if name in added:
                while name in self.fields:
                    name = f"input_{name}"
            fields[name] = value
        return fields


def as_text(value: object) -> str:
    """Return a field's value as a string: JSON for all but a string, and nothing for null."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


class InputDocument(NamedTuple):
    """A document to analyze. Its pieces must be used up before the next document is drawn."""

    pieces: Iterable[Piece]
    layout: Layout = "text"
    id: str | None = None
    record: Record | None = None
    has_markup: bool = False  # whether its pieces hold all the elements around its text
    has_root: bool = False  # whether those elements are all that the output needs around them


class DocumentInfo(NamedTuple):
    """What a writer knows of a sentence's document."""

    number: int  # in the output, from 1
    id: str | None
    record: Record | None
    has_markup: bool
    has_root: bool
    model: str
    engine: str


@dataclass(slots=True)
class Context:
    """Where a sentence stands. It is all that a writer needs, so slices are written independently.

    A sentence may have no words: an empty document, trailing markup and a corpus's last comments
    each come as one.
    """

    document: DocumentInfo
    first_document: DocumentInfo  # which decides a table's columns and a root element
    number: int  # of sentences with words in the output, up to this one
    n_before: int  # sentences with words before this one in its document
    original: CorpusSentence | None = None
    markup: Sequence[tuple[int, Markup]] = ()  # each with the offset of the character after it
    opens_paragraph: bool = False
    is_marked_sentence: bool = False  # whether an `<s>` of the input encloses it
    opens_document: bool = False
    closes_document: bool = False
    closes_output: bool = False

    @property
    def opens_output(self) -> bool:
        """Tell whether nothing comes before this sentence."""
        return self.opens_document and self.document.number == 1
