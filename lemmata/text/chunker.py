"""Finds where sentences begin among the tokens of a text.

Written dialogue follows Branco and Silva's automaton. In a turn, which a dash opens, dashes switch
between the character's utterance and the narrator's aside. The dash that opens an aside continues
the sentence after any mark but a period: `– Bom dia! – exclamou ela.`
"""

import re
import unicodedata
from bisect import bisect_left
from enum import Enum, auto

from lemmata.text.language import Language
from lemmata.text.tokenizer import Tokens

_TERMINATORS = frozenset(".!?…؟।")
_WIDE_TERMINATORS = frozenset("。！？")  # no space follows these
_DASHES = frozenset(["-", "--", "–", "—", "―"])
_BULLETS = frozenset("•◦▪‣*")
_LINE_BREAK = re.compile("[\r\n\x85\u2028\f\u2029](?:(?<=\r)\n)?")
_PARAGRAPH_BREAKS = ("\f", "\u2029")
_MAX_WRAPPED_CHARS = 160  # a longer line was not wrapped, so its writer meant it to end
_LOOK_AROUND = 4  # how many quotation marks, brackets and dashes may stand at a boundary


class _Voice(Enum):
    PROSE = auto()
    UTTERANCE = auto()
    ASIDE = auto()


class _Break(Enum):
    SPACE = auto()
    LINE = auto()
    LONG_LINE = auto()
    PARAGRAPH = auto()


def sentence_starts(text: str, tokens: Tokens, language: Language) -> list[int]:
    """The index of each sentence's first token."""
    forms, spans = tokens
    breaks = _line_breaks(text, spans)
    # A sentence can only end at a line's end or with a mark; only a dash changes the voice.
    after_marks = (at for at, form in enumerate(forms, 1) if not form[-1].isalnum())
    dashes = (at for at, form in enumerate(forms) if form in _DASHES)
    run_on = _run_on_starts(forms, language) if language.headlines_run_on else set()
    starts = [0]
    voice = _Voice.UTTERANCE if forms[0] in _DASHES else _Voice.PROSE
    for at in sorted({*breaks, *after_marks, *dashes, *run_on} - {0, len(forms)}):
        if spans[at - 1][1] == spans[at][0] and forms[at - 1] not in _WIDE_TERMINATORS:
            continue
        gap = breaks.get(at, _Break.SPACE)
        is_dash = forms[at] in _DASHES
        opens_aside = (
            language.capitalised_asides
            and is_dash
            and voice is _Voice.UTTERANCE
            and gap is _Break.SPACE
        )
        if (
            gap is _Break.PARAGRAPH
            or at in run_on
            or (gap is not _Break.SPACE and _begins_line(forms, at, gap, language))
            or (_follows_end(forms, at, language) and not (opens_aside and forms[at - 1] != "."))
        ):
            starts.append(at)
            in_turn = is_dash or (voice is not _Voice.PROSE and gap is _Break.SPACE)
            voice = _Voice.UTTERANCE if in_turn else _Voice.PROSE
        elif is_dash and voice is not _Voice.PROSE:
            voice = _Voice.ASIDE if voice is _Voice.UTTERANCE else _Voice.UTTERANCE
    return starts


def _line_breaks(text: str, spans: list[tuple[int, int]]) -> dict[int, _Break]:
    """The tokens that begin a line, each with what lies before it."""
    breaks: dict[int, _Break] = {}
    line_start = 0
    for match in _LINE_BREAK.finditer(text):
        at = bisect_left(spans, (match.end(), 0))
        if at in breaks or match[0] in _PARAGRAPH_BREAKS:
            breaks[at] = _Break.PARAGRAPH
        else:
            is_long = match.start() - line_start > _MAX_WRAPPED_CHARS
            breaks[at] = _Break.LONG_LINE if is_long else _Break.LINE
        line_start = match.end()
    return breaks


def _run_on_starts(forms: list[str], language: Language) -> set[int]:
    """Capitalised openers between two words, the second in lower case: not `jornal O Globo`."""
    return {
        at
        for at, form in enumerate(forms[1:-1], 1)
        if form.istitle()
        and form.lower() in language.openers
        and forms[at - 1][-1].isalnum()
        and forms[at + 1][0].islower()
        and forms[at - 1].lower() not in language.openers
        and not (
            len(form) == 1
            and (forms[at - 1].lower() in language.labelled or forms[at + 1] in language.openers)
        )
    }


def _begins_line(forms: list[str], at: int, gap: _Break, language: Language) -> bool:
    """Headings, list items and turns need no closing mark before them. Wrapped lines run on."""
    if forms[at] in _BULLETS:
        return True
    if forms[at] in _DASHES and (forms[at - 1] == ":" or forms[at - 1][-1] in _TERMINATORS):
        return not "".join(forms[at + 1 : at + 2]).islower() or forms[at - 1] == ":"
    first = _first_word(forms, at)
    if not first[:1].isupper() or forms[at - 1] == ",":
        return False
    is_shouted = first.isupper() and forms[at - 1].isupper()
    return gap is _Break.LONG_LINE or (first.lower() in language.openers and not is_shouted)


def _follows_end(forms: list[str], at: int, language: Language) -> bool:
    before = reversed(forms[max(0, at - _LOOK_AROUND) : at])
    last = next((form for form in before if not _is_enclosing(form)), " ")
    if last in _WIDE_TERMINATORS:
        return forms[at] not in _WIDE_TERMINATORS and _category(forms[at]) not in ("Pe", "Pf")
    if language.colon_ends and forms[at - 1] in (":", ";"):
        return forms[at].istitle() and forms[at].lower() in language.openers
    if last[-1] not in _TERMINATORS or _category(forms[at]) == "Pe":
        return False
    first = _first_word(forms, at)
    if not first[:1].isalnum() or first[0].islower():
        return False
    if last[0] in _TERMINATORS:
        return _category(forms[at - 1]) != "Ps"
    # The period of an abbreviation or an ordinal may end the sentence as well.
    if (
        not first[0].isupper()
        or forms[at] == "("
        or forms[at + 1 : at + 2] == ["."]
        or first[-1] == "."
    ):
        return False
    is_label = (last[0].isdigit() or forms[at] in _DASHES) and (
        at == 1 or not forms[at - 2][-1].isalnum()
    )
    return not is_label and (
        first.lower() in language.openers or last[:-1].lower() in language.final_abbreviations
    )


def _first_word(forms: list[str], at: int) -> str:
    ahead = forms[at : at + _LOOK_AROUND]
    return next((f for f in ahead if not (_is_enclosing(f) or f in _DASHES or f in "¿¡")), "")


def _category(form: str) -> str:
    return unicodedata.category(form[0])


def _is_enclosing(form: str) -> bool:
    return form[0] in "\"'`" or _category(form) in ("Ps", "Pe", "Pi", "Pf")
