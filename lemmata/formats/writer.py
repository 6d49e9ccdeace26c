"""Writes analyzed sentences as CoNLL-U, JSON lines, vertical text or an aligned table."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from lemmata.document import ABSENT, Sentence, Word
from lemmata.formats.sentence import COLUMNS_COMMENT, CorpusSentence
from lemmata.formats.tags import format_feats

_SPAN = attrgetter("start", "end")
_ANALYSIS_COLUMNS = ("LEMMA", "UPOS", "XPOS", "FEATS")
# Controls and direction overrides would act on a terminal instead of showing.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def as_conllu(sentence: Sentence, name: object) -> str:
    lines = [f"# sent_id = {name}", f"# text = {' '.join(sentence.text.split())}"]
    # The words of a contraction share its span.
    tokens = [(span, list(words)) for span, words in groupby(sentence.words, _SPAN)]
    starts = {start for (start, _), _ in tokens}
    number = 0
    for (start, end), words in tokens:
        misc = "SpaceAfter=No" if end in starts else ABSENT
        if len(words) > 1:
            written = sentence.text[start - sentence.start : end - sentence.start]
            lines.append(
                "\t".join((f"{number + 1}-{number + len(words)}", written, *"_" * 7, misc))
            )
            misc = ABSENT
        for word in words:
            number += 1
            lines.append("\t".join((str(number), word.form, *_analysis(word), "_\t_\t_", misc)))
    return unicodedata.normalize("NFC", "\n".join(lines)) + "\n\n"  # as the format demands


def as_annotated(original: CorpusSentence, sentence: Sentence, name: object) -> str:
    """The original's lines with new analyses. A CoNLL-U Plus file gains the columns it lacks."""
    if not original.is_conllu:
        return as_conllu(sentence, name) if sentence.words else ""
    missing = [name for name in _ANALYSIS_COLUMNS if name not in original.columns]
    places = [[*original.columns, *missing].index(name) for name in _ANALYSIS_COLUMNS]
    rows = [row + [ABSENT] * len(missing) for row in original.rows]
    for row, word in zip(original.word_rows, sentence.words, strict=True):
        for place, value in zip(places, _analysis(word), strict=True):
            rows[row][place] = value
    comments = [
        " ".join([comment, *missing]) if COLUMNS_COMMENT.match(comment) else comment
        for comment in original.comments
    ]
    return "\n".join([*comments, *map("\t".join, rows)]) + "\n\n"


def as_jsonl(sentence: Sentence, _: object) -> str:
    return json.dumps(sentence.to_dict(), ensure_ascii=False) + "\n"


def as_vertical(sentence: Sentence, _: object) -> str:
    return "".join(f"{w.form}\t{w.lemma}\t{''.join(w.tags)}\n" for w in sentence.words) + "\n"


def as_table(sentence: Sentence, _: object) -> str:
    rows = [
        (w.form, w.lemma, w.upos or ABSENT, "".join(w.tags), f"{w.confidence:.2f}")
        for w in sentence.words
    ]
    return align([("FORM", "LEMMA", "UPOS", "TAGS", "CONFIDENCE"), *rows]) + "\n"


# Each takes a sentence and its number.
FORMATS: dict[str, Callable[[Sentence, object], str]] = {
    "table": as_table,
    "conllu": as_conllu,
    "jsonl": as_jsonl,
    "vertical": as_vertical,
}


def align(rows: Iterable[Sequence[str]], max_width: int = 100) -> str:
    """Lines of padded columns. A cell over `max_width` sticks out, and widens no other row."""
    shown = [[_UNPRINTABLE.sub(lambda c: ascii(c[0])[1:-1], cell) for cell in row] for row in rows]
    widths = [
        max((width for width in map(_width, column) if width <= max_width), default=0)
        for column in zip(*shown, strict=True)
    ]

    def padded(row: Sequence[str]) -> Iterator[str]:
        return (cell + " " * (n - _width(cell)) for cell, n in zip(row, widths, strict=True))

    return "".join("  ".join(padded(row)).rstrip() + "\n" for row in shown)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def _analysis(word: Word) -> tuple[str, str, str, str]:
    feats = _feats_column(*word.feats.items())
    return word.lemma, word.upos or ABSENT, word.xpos or ABSENT, feats


@lru_cache(maxsize=16384)
def _feats_column(*feats: tuple[str, str]) -> str:
    return format_feats(dict(feats))
