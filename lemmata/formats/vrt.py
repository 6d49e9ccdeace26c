"""Writes vertical text for CWB and Sketch Engine: well-formed XML with a token or tag a line."""

import re
from collections import deque
from collections.abc import Iterator, Sequence

from lemmata.analyzed import Analyzed
from lemmata.document import ABSENT
from lemmata.formats.markup import escape, start_tag
from lemmata.formats.pieces import Context, DocumentInfo, Markup
from lemmata.formats.writer import analysis_columns, one_line, written_tokens

_NO_ANALYSIS = "\t".join([ABSENT] * 4)
_NOT_IN_NAME = re.compile(r"[^A-Za-z0-9_À-ÖØ-öø-ıĴ-ľŁ-ňŊ-žΑ-Ρα-ώА-я一-龥]")

_Line = str | Markup  # the lines of one or more tokens, or a tag


def write_vrt(sentence: Analyzed, context: Context) -> str:
    """Write a sentence in `<s>`, among the input's own elements or else in `<doc>` and `<p>`."""
    document, first = context.document, context.first_document
    needs_root = not first.has_root
    lines = ["<corpus>"] if needs_root and context.opens_output else []
    is_wrapped = not document.has_markup
    if is_wrapped and context.opens_document:
        lines.append(start_tag("doc", _attributes(document)))
    if is_wrapped and sentence.forms and (context.opens_paragraph or not context.n_before):
        lines += ["</p>", "<p>"] if context.n_before else ["<p>"]
    own = _merged(sentence, context)
    if sentence.forms and not context.is_marked_sentence:
        sent_id = context.original and context.original.comment("sent_id")
        lines += _in_sentence(own, start_tag("s", {"id": sent_id} if sent_id else {}))
    else:
        lines += (line if isinstance(line, str) else line.line for line in own)
    if is_wrapped and context.closes_document:
        lines += ["</p>", "</doc>"] if sentence.forms or context.n_before else ["</doc>"]
    if needs_root and context.closes_output:
        lines.append("</corpus>")
    return "\n".join([*lines, ""])


def _attributes(document: DocumentInfo) -> dict[str, str]:
    """Return the document's id, and a record's other fields under names that XML allows."""
    attributes = {"id": document.id or str(document.number)}
    for key, value in document.record.other_fields().items() if document.record else ():
        name = _NOT_IN_NAME.sub("_", key)
        name = name if name and not name[0].isdigit() else f"_{name}"
        while name in attributes:
            name += f"_{len(attributes)}"
        attributes[name] = value
    return attributes


def _merged(sentence: Analyzed, context: Context) -> list[_Line]:
    """Return tokens and tags in the text's order."""
    original, text, offset = context.original, sentence.text, sentence.start
    tokens = original.tokens() if original else written_tokens(sentence)
    analyses, spans, tags = analysis_columns(sentence), sentence.spans, deque(context.markup)
    lines: list[_Line] = []
    run: list[str] = []
    for first, after, form in tokens:
        analysis = analyses[first]
        if after > first + 1:
            columns = zip(*(own.split("\t") for own in analyses[first:after]), strict=True)
            analysis = "\t".join(map("+".join, columns))
        start, end = spans[first]
        if is_exact := context.document.has_markup:  # then only line breaks leave the text
            form = text[start - offset : end - offset]
        if not (tags and tags[0][0] < end) and (not is_exact or form.isprintable()):
            run.append(f"{form}\t{analysis}")
            continue
        lines += [escape("\n".join(run))] if run else []
        lines += _parted(form, start, analysis, tags)
        run = []
    lines += [escape("\n".join(run))] if run else []
    return lines + [tag for _, tag in tags]


def _parted(
    written: str, start: int, analysis: str, tags: deque[tuple[int, Markup]]
) -> Iterator[_Line]:
    """Yield a token with the tags before it and inside it, which are taken off `tags`.

    A tag inside a token, as in `<hi>W</hi>ord`, parts it. The first part gets the whole's analysis.
    """
    done = 0
    while done < len(written):
        while tags and tags[0][0] <= start + done:
            yield tags.popleft()[1]
        cut = min(tags[0][0] - start, len(written)) if tags else len(written)
        if part := one_line("".join(map(str.strip, written[done:cut].splitlines()))):
            yield escape(f"{part}\t{analysis}")
            analysis = _NO_ANALYSIS
        done = cut


def _in_sentence(lines: Sequence[_Line], opening: str) -> Iterator[str]:
    """Put the tokens in `<s>`. It is closed and opened again at an element that crosses its end."""
    tokens = [at for at, line in enumerate(lines) if isinstance(line, str)]
    first, last = (tokens[0], tokens[-1]) if tokens else (0, 0)
    inner_ends: dict[int, int] = {}  # of the elements that lie within the sentence, by their starts
    starts = []
    for at, line in enumerate(lines):
        if isinstance(line, Markup) and line.depth_change > 0:
            starts.append(at)
        elif isinstance(line, Markup) and line.depth_change < 0 and starts:
            start = starts.pop()
            if first < start < last or first < at < last:
                inner_ends[start] = at
    is_open, inner_until = False, -1
    for at, line in enumerate(lines):
        inner_until = max(inner_until, inner_ends.get(at, -1))
        if isinstance(line, str) or at <= inner_until:
            if not is_open:
                is_open = True
                yield opening
                opening = "<s>"
        elif is_open and (line.depth_change or at > last):
            is_open = False
            yield "</s>"
        yield line if isinstance(line, str) else line.line
    if is_open:
        yield "</s>"
