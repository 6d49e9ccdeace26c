"""A sentence of a corpus file."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from lemmata.document import Analysis

CONLLU_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
VERTICAL_COLUMNS = ("FORM", "LEMMA", "UPOS", "XPOS", "FEATS")
WORD_TAG_COLUMNS = ("FORM", "XPOS")
COLUMNS_COMMENT = re.compile(r"#\s*global\.columns\s*=(.*)")

_DOCUMENT_COMMENT = re.compile(r"#\s*newdoc\b")
_PARAGRAPH_COMMENT = re.compile(r"#\s*new(?:par|doc)\b")


class Token(NamedTuple):
    """What is written for the words `first` to `after - 1`."""

    first: int
    after: int
    form: str


@dataclass(slots=True)
class CorpusSentence:
    """The words of a sentence, and all of its lines, so that it can be written back whole."""

    columns: tuple[str, ...]
    comments: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)  # words, ranges and empty nodes
    word_rows: list[int] = field(default_factory=list)  # where in `rows` each word is
    forms: list[str] = field(default_factory=list)
    analyses: list[Analysis] = field(default_factory=list)
    contractions: dict[int, Token] = field(default_factory=dict)  # by the row of their range

    @property
    def is_conllu(self) -> bool:
        """Tell whether the sentence comes from CoNLL-U or CoNLL-U Plus."""
        return self.columns is not VERTICAL_COLUMNS and self.columns is not WORD_TAG_COLUMNS

    @property
    def opens_document(self) -> bool:
        """Tell whether the sentence has a `# newdoc` comment."""
        return any(map(_DOCUMENT_COMMENT.match, self.comments))

    @property
    def opens_paragraph(self) -> bool:
        """Tell whether the sentence has a `# newpar` or `# newdoc` comment."""
        return any(map(_PARAGRAPH_COMMENT.match, self.comments))

    def comment(self, name: str) -> str | None:
        """Return the value of the first comment `# name = value`, if there is one."""
        pairs = (comment[1:].partition("=") for comment in self.comments)
        return next((value.strip() for key, _, value in pairs if key.strip() == name), None)

    def tokens(self) -> list[Token]:
        """Return the tokens as they are written: a contraction is one."""
        return list(self._tokens_by_row().values())

    def text(self) -> str:
        """Return the `# text` comment if it spells the tokens, or else the tokens, spaced."""
        misc = self.columns.index("MISC") if "MISC" in self.columns else None
        spaced = "".join(
            token.form
            + ("" if misc is not None and "SpaceAfter=No" in self.rows[row][misc] else " ")
            for row, token in self._tokens_by_row().items()
        )
        written = self.comment("text") or ""
        return written if "".join(written.split()) == "".join(spaced.split()) else spaced.strip()

    def _tokens_by_row(self) -> dict[int, Token]:
        contracted = {at for token in self.contractions.values() for at in range(*token[:2])}
        words = enumerate(zip(self.word_rows, self.forms, strict=True))
        alone = {row: Token(at, at + 1, form) for at, (row, form) in words if at not in contracted}
        return dict(sorted((alone | self.contractions).items()))
