"""Writes one analyzed sentence as CoNLL-U, vertical text or an aligned table."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat

from lemmata.analyzed import Analyzed
from lemmata.document import ABSENT, Tag
from lemmata.formats.normalization import nfc, normalize
from lemmata.formats.sentence import COLUMNS_COMMENT, CorpusSentence
from lemmata.formats.tags import brackets

_ANALYSIS_COLUMNS = ("LEMMA", "UPOS", "XPOS", "FEATS")
# Controls and direction overrides would act on a terminal instead of showing.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_BREAK = re.compile("[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
_BEYOND_LATIN = re.compile("[^\0-\xac\xae-\u02ff]")  # any other character is one column wide
_MAX_WIDTH = 100

WrittenToken = tuple[int, int, str]  # its first word, the word after its last, and its text


def one_line(form: str) -> str:
    """Return a form or lemma without the tabs and line breaks that a given token may hold."""
    if form.isprintable() or not _BREAK.search(form):
        return form
    return " ".join(normalize(form).split()) or ABSENT


def one_line_each(forms: Sequence[str]) -> Sequence[str]:
    """Apply `one_line` to a column. Most need no change, and one look at the whole tells."""
    return forms if "".join(forms).isprintable() else list(map(one_line, forms))


def written_tokens(sentence: Analyzed) -> list[WrittenToken]:
    """Return the tokens as they are written. The words of a contraction share one.

    A single word's form is joined already where a line's end broke it.
    """
    text, offset, forms = sentence.text, sentence.start, one_line_each(sentence.forms)
    tokens: list[WrittenToken] = []
    previous = None
    for at, span in enumerate(sentence.spans):
        if span != previous:
            tokens.append((at, at + 1, forms[at]))
        else:
            tokens[-1] = tokens[-1][0], at + 1, one_line(text[span[0] - offset : span[1] - offset])
        previous = span
    return tokens


def analysis_columns(sentence: Analyzed) -> list[str]:
    """Return each word's LEMMA, UPOS, XPOS and FEATS, with tabs between them."""
    analyses = zip(one_line_each(sentence.choices.lemmas), sentence.choices.tags, strict=True)
    return [f"{lemma}\t{upos}\t{xpos}\t{feats}" for lemma, (upos, xpos, feats) in analyses]


def as_conllu(sentence: Analyzed, name: object) -> str:
    """Write a sentence as CoNLL-U, with `name` as its id."""
    spans, analyses = sentence.spans, analysis_columns(sentence)
    starts = {start for start, _ in spans}
    lines = []
    text = []  # made of the tokens, since the format allows nothing else between them
    for first, after, written in written_tokens(sentence):
        is_touched = spans[first][1] in starts
        misc = "SpaceAfter=No" if is_touched else ABSENT
        text.append(written if is_touched else f"{written} ")
        if after == first + 1:
            lines.append(f"{after}\t{written}\t{analyses[first]}\t_\t_\t_\t{misc}")
            continue
        lines.append(f"{first + 1}-{after}\t{written}\t_\t_\t_\t_\t_\t_\t_\t{misc}")
        for at in range(first, after):
            lines.append(f"{at + 1}\t{one_line(sentence.forms[at])}\t{analyses[at]}\t_\t_\t_\t_")
    comments = f"# sent_id = {name}\n# text = {''.join(text).rstrip()}\n"
    return nfc(comments + "\n".join(lines)) + "\n\n"  # NFC, as the format demands


def as_annotated(original: CorpusSentence, sentence: Analyzed, name: object) -> str:
    """Write the original's lines with new analyses. CoNLL-U Plus gains the columns it lacks."""
    if not original.is_conllu:
        return as_conllu(sentence, name) if sentence.forms else ""
    missing = [name for name in _ANALYSIS_COLUMNS if name not in original.columns]
    places = [[*original.columns, *missing].index(name) for name in _ANALYSIS_COLUMNS]
    rows = [row + [ABSENT] * len(missing) for row in original.rows]
    for row, analysis in zip(original.word_rows, analysis_columns(sentence), strict=True):
        for place, value in zip(places, analysis.split("\t"), strict=True):
            rows[row][place] = value
    comments = [
        " ".join([comment, *missing]) if COLUMNS_COMMENT.match(comment) else comment
        for comment in original.comments
    ]
    return "\n".join([*comments, *map("\t".join, rows)]) + "\n\n"


def as_vertical(sentence: Analyzed) -> str:
    """Write a line of form, lemma and tags for each word, and a blank line."""
    forms, lemmas = one_line_each(sentence.forms), one_line_each(sentence.choices.lemmas)
    rows = zip(forms, lemmas, map(_tags_column, sentence.choices.tags), strict=True)
    return "\n".join([*map("\t".join, rows), "\n"])


def as_table(sentence: Analyzed) -> str:
    """Write a sentence as aligned columns, for a terminal."""
    choices = sentence.choices
    columns = [
        ["FORM", *one_line_each(sentence.forms)],
        ["LEMMA", *choices.lemmas],
        ["UPOS", *[tag.upos for tag in choices.tags]],
        ["TAGS", *map(_tags_column, choices.tags)],
        ["CONFIDENCE", *[f"{confidence:.2f}" for confidence in sentence.confidences()]],
    ]
    return _aligned(columns, _MAX_WIDTH) + "\n"


def align(rows: Iterable[Sequence[str]], max_width: int = _MAX_WIDTH) -> str:
    """Lay out rows in padded columns. A cell over `max_width` sticks out, and widens no other."""
    return _aligned(zip(*rows, strict=True), max_width)


def _aligned(columns: Iterable[Sequence[str]], max_width: int) -> str:
    rows = zip(*[_padded(column, max_width) for column in columns], strict=True)
    return "\n".join([*map(str.rstrip, map("  ".join, rows)), ""])


def _padded(cells: Sequence[str], max_width: int) -> Iterable[str]:
    if not (text := "".join(cells)).isprintable():
        cells = [_UNPRINTABLE.sub(lambda c: ascii(c[0])[1:-1], cell) for cell in cells]
    is_plain = text.isascii() or not _BEYOND_LATIN.search(text)
    widths = list(map(len if is_plain else _width, cells))
    if (most := max(widths)) > max_width:
        most = max(filter(max_width.__ge__, widths), default=0)
    if is_plain:
        return map(str.ljust, cells, repeat(most))
    return [cell + " " * (most - width) for cell, width in zip(cells, widths, strict=True)]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


@lru_cache(maxsize=16384)
def _tags_column(tag: Tag) -> str:
    return "".join(brackets(tag))
