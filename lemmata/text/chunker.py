"""Finds where sentences begin among the tokens of a text.

The layout and the conventions of dialogue decide first. At any other mark that may end a sentence,
a rule proposes and the classifier decides.

Written dialogue follows Branco and Silva's automaton. In a turn, which a dash opens, dashes switch
between the character's utterance and the narrator's aside. The dash that opens an aside continues
the sentence after any mark but a period: `– Bom dia! – exclamou ela.`
"""

import unicodedata
from enum import Enum, auto
from itertools import compress, count
from operator import not_

import regex

from lemmata.lemmas.emoji import is_emoji
from lemmata.text.classifier import Classifier, shape
from lemmata.text.language import Rules, spelling
from lemmata.text.lines import Gap, line_breaks
from lemmata.text.tokens import IsWord, Tokens, in_any_case

TERMINATORS = frozenset(".!?…؟।॥۔։።")
_WIDE_TERMINATORS = frozenset("。！？")  # no space follows these
_DASHES = frozenset(["-", "--", "–", "—", "―"])
_BULLETS = frozenset("•◦▪‣*")
_OPENING = regex.compile(r"[#@]?[\p{L}\p{N}]|[§\p{Sc}]")  # how a sentence may begin
_ITEM_NUMBER = regex.compile(r"\d{1,2}[.)][ \t]\p{Lu}")
_MAX_ABBREVIATION_CHARS = 7
_LOOK_AROUND = 4  # how many quotation marks, brackets and dashes may stand at a boundary


class Voice(Enum):
    """The state of the dialogue automaton."""

    PROSE = auto()
    UTTERANCE = auto()
    ASIDE = auto()


class Chunker:
    """Groups tokens into sentences."""

    def __init__(self, rules: Rules, classifier: Classifier, is_word: IsWord) -> None:
        self._rules, self._classifier, self._is_word = rules, classifier, is_word
        self._marks = TERMINATORS | _WIDE_TERMINATORS | set(rules.weak_marks)

    def starts(
        self, tokens: Tokens, start: int = 0, voice: Voice | None = None
    ) -> dict[int, Voice]:
        """Return the index of each sentence's first token, with the voice that it begins in.

        To resume, give a sentence's `start` and `voice`. The tokens before it are only context.
        """
        forms = tokens.forms
        voice = voice or (Voice.UTTERANCE if forms[start] in _DASHES else Voice.PROSE)
        starts = {start: voice}
        breaks = line_breaks(tokens)
        # A sentence can only end at a line's end or with a mark; only a dash changes the voice.
        places = set(breaks)
        for at in compress(count(), map(not_, map(str.isalnum, forms))):
            if (form := forms[at]) != "," and (not form[-1].isalnum() or form == "<3"):
                places.update((at, at + 1) if form in _DASHES else (at + 1,))
        places.discard(len(forms))
        for at in sorted(filter(start.__lt__, places)):
            if tokens.touches(at) and not self._lacks_space(tokens, at):
                continue
            gap, is_dash = breaks.get(at, Gap.SPACE), forms[at] in _DASHES
            opens_aside = is_dash and voice is Voice.UTTERANCE and gap is Gap.SPACE
            if self._begins_line(tokens, at, gap) or (
                not (opens_aside and self._continues_with_aside(tokens, at))
                and self._follows_end(tokens, start, at)
            ):
                in_turn = is_dash or (voice is not Voice.PROSE and gap is Gap.SPACE)
                start, voice = at, Voice.UTTERANCE if in_turn else Voice.PROSE
                starts[start] = voice
            elif is_dash and voice is not Voice.PROSE:
                voice = Voice.ASIDE if voice is Voice.UTTERANCE else Voice.UTTERANCE
        return starts

    def _lacks_space(self, tokens: Tokens, at: int) -> bool:
        """Tell whether a sentence may begin at a token although it touches the mark before it."""
        before, mark, word = tokens.form(at - 2), tokens.forms[at - 1], tokens.forms[at]
        if mark not in TERMINATORS:
            return mark in _WIDE_TERMINATORS
        if not (word.isalpha() and tokens.touches(at - 1) and len(before) > 1):
            return False
        if word.istitle():
            return word.lower() in self._rules.openers or in_any_case(self._is_word, before)
        return word.islower() and all(in_any_case(self._is_word, w) for w in (before, word))

    def _continues_with_aside(self, tokens: Tokens, at: int) -> bool:
        """Tell whether a dash in an utterance opens an aside, whatever the mark before it."""
        if tokens.forms[at - 1] == "." or tokens.is_uncased(at):
            return False
        return tokens.form(at + 1).islower() or self._rules.capitalised_asides

    def _begins_line(self, tokens: Tokens, at: int, gap: Gap) -> bool:
        """Headings, list items and turns need no closing mark before them. Wrapped lines run on."""
        if gap is Gap.SPACE or gap is Gap.PARAGRAPH:
            return gap is Gap.PARAGRAPH
        last, form = tokens.forms[at - 1], tokens.forms[at]
        if form in _BULLETS:
            return True
        if form in _DASHES and (last == ":" or last[-1] in TERMINATORS):
            return last == ":" or not tokens.form(at + 1).islower() or tokens.is_uncased(at)
        if _ITEM_NUMBER.match(tokens.text, tokens.spans[at][0]):
            is_date = tokens.form(at + 1).lower() in self._rules.after_ordinal
            return not (is_date or last.islower() or last == ",")
        first = tokens.form(_first_word(tokens, at))
        if not first[:1].isupper() or last == ",":
            return False
        is_shouted = first.isupper() and last.isupper()
        return gap is Gap.LONG_LINE or (first.lower() in self._rules.openers and not is_shouted)

    def _follows_end(self, tokens: Tokens, start: int, at: int) -> bool:
        """Tell whether the sentence that began at `start` ends before the token `at`."""
        forms, rules = tokens.forms, self._rules
        mark_at = at - 1
        while mark_at > max(start, at - _LOOK_AROUND) and _trails(forms[mark_at]):
            mark_at -= 1
        mark = forms[mark_at]
        if mark in _WIDE_TERMINATORS:
            return forms[at] not in _WIDE_TERMINATORS and _category(forms[at]) not in ("Pe", "Pf")
        first_at = _first_word(tokens, at)
        first = tokens.form(first_at)
        if mark[-1] not in self._marks:
            is_opener = first.istitle() and first.lower() in rules.openers
            return is_opener and not _trails(mark) and is_emoji(forms[at - 1])
        if not _OPENING.match(first) or _category(forms[at]) == "Pe":
            return False
        if _category(forms[at - 1]) == "Ps" and not is_emoji(forms[at - 1]):
            return False

        case = shape(first)[0]
        if case == "a" and first[0].islower():
            opening = tokens.form(_first_word(tokens, start))
            case = "uncased" if opening[:1].islower() or tokens.is_uncased(at) else "lower"
        kind, proposal = self._proposal(tokens, start, mark_at, first_at, case)
        if not kind:
            return proposal
        kind = f"{kind} {case}{proposal:d}"
        between = "".join(map(_mark_class, forms[mark_at + 1 : at])) + "|"
        between += "".join(map(_mark_class, forms[at:first_at]))
        last = mark if mark[0].isalnum() else tokens.form(mark_at - 1)
        features = [
            kind,
            f"{kind} {between}",
            f"{kind} m {mark[:4]} {between}",
            f"{kind} o {first.lower() in rules.openers:d} {between}",
            f"{kind} f {spelling(first)}",
            f"{kind} l {spelling(last)}",
            f"{kind} s {shape(last)} {min(len(last), 4)}",
            f"{kind} c {case == 'lower' and tokens.has_lower_starts(mark_at):d}",
            f"{kind} n {min(mark_at - start, 4)}",
            f"{kind} a {shape(first)} {shape(tokens.form(first_at + 1))}",
        ]
        return self._classifier.decide(tokens.spans[at][0], proposal, features)

    def _proposal(
        self, tokens: Tokens, start: int, mark_at: int, first_at: int, case: str
    ) -> tuple[str, bool]:
        """Return the kind of a mark, and whether the rules end the sentence with it.

        The kind is empty where the rules leave no doubt.
        """
        rules, mark, first = self._rules, tokens.forms[mark_at], tokens.forms[first_at]
        is_opener = first.lower() in rules.openers
        is_next = first_at == mark_at + 1
        if mark[-1] not in TERMINATORS:
            may_end = is_opener and is_next and first.istitle()
            return (mark[-1], rules.colon_ends) if may_end else ("", False)
        if mark == ".":
            if mark_at == start + 1 and tokens.forms[start].isdigit():
                return "label", False
            if case == "lower":
                may_end = is_next and not self._may_be_abbreviation(tokens, mark_at - 1)
                return ("period", is_opener) if may_end else ("", False)
            return "period", True
        if not mark[0].isalnum():
            is_ellipsis = mark[-1] in ".…"
            is_turn = is_opener and tokens.forms[first_at - 1] in _DASHES
            is_plain = case == "uncased" and (is_turn or (is_next and not is_ellipsis))
            return "..." if is_ellipsis else "!?", is_plain or case not in ("lower", "uncased")
        # The period of an abbreviation or an ordinal may end the sentence as well.
        is_label = mark_at == start or not tokens.forms[mark_at - 1][-1].isalnum()
        if case == "lower" or mark[:-1].lower() in rules.titles:
            return "", False
        has_number = mark[0].isdigit() or (is_next and first[0].isdigit())  # Vgl. Bl. 7
        if is_label and (has_number or tokens.forms[mark_at + 1] in _DASHES):
            return "", False
        is_final = mark[:-1].lower() in rules.final_abbreviations
        if "." in (first[-1], tokens.form(first_at + 1)) or tokens.forms[mark_at + 1] == "(":
            return "abbreviations", False
        ends = case == "A" and (is_opener or is_final)
        is_sure = mark[0].isdigit() or (ends and len(mark) == 2)  # Vitamin C. Das
        return "" if is_sure else "abbreviation", ends

    def _may_be_abbreviation(self, tokens: Tokens, at: int) -> bool:
        """Tell whether a token is no word, in a text whose other sentences begin with capitals."""
        form = tokens.form(at)
        is_short = form.isalpha() and len(form) <= _MAX_ABBREVIATION_CHARS
        return is_short and not (self._is_word(form) or tokens.has_lower_starts(at + 1))


def _first_word(tokens: Tokens, at: int) -> int:
    """Return the index of the first token from `at` on that is no opening mark."""
    for index, form in enumerate(tokens.forms[at : at + _LOOK_AROUND], at):
        if form[0].isalnum() or not (_is_enclosing(form) or form in _DASHES or form in "¿¡"):
            return index
    return len(tokens.forms)


def _category(form: str) -> str:
    return unicodedata.category(form[0])


def _is_enclosing(form: str) -> bool:
    return form[0] in "\"'`" or _category(form) in ("Ps", "Pe", "Pi", "Pf")


def _trails(form: str) -> bool:
    """Tell whether a token stays with the sentence whose closing mark it follows."""
    return form != "." and (_is_enclosing(form) or is_emoji(form))


def _mark_class(form: str) -> str:
    """Quotation marks of every style are one class, since a corpus has few of the styles."""
    return "-" if form in _DASHES else form if form in "()[]¿¡" else ":" if is_emoji(form) else '"'
