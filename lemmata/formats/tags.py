"""Tags as bracket sequences: the public `tags`, and the longer form that a target line carries."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from sys import intern

from lemmata.document import ABSENT, Tag

_BRACKET = re.compile(r"\[(?:[^\[\]]|\[\w+\](?==))*\]")  # also [Number[psor]=Sing]
_BRACKETS = re.compile(f"(?:{_BRACKET.pattern})+")
_SPACE = re.compile(r"\s")


def parse_feats(feats: str) -> dict[str, str]:
    """Return the features of a FEATS column by their names."""
    if feats == ABSENT:
        return {}
    return {name: value for name, _, value in (pair.partition("=") for pair in feats.split("|"))}


def format_feats(feats: Mapping[str, str]) -> str:
    """Return a FEATS column in UD's order, which ignores case."""
    pairs = (f"{name}={value}" if value else name for name, value in feats.items())
    return "|".join(sorted(pairs, key=str.lower)) or ABSENT


@lru_cache(maxsize=16384)
def make_tag(upos: str, xpos: str, feats: str) -> Tag:
    """Return a tag in its one spelling, whatever order the corpus gave the features in."""
    return Tag(upos or ABSENT, xpos or ABSENT, format_feats(parse_feats(feats or ABSENT)))


def split_brackets(text: str) -> tuple[str, ...]:
    """Return the brackets of a text that is nothing but brackets, or else none."""
    return tuple(_BRACKET.findall(text)) if _BRACKETS.fullmatch(text) else ()


@lru_cache(maxsize=16384)
def brackets(tag: Tag) -> tuple[str, ...]:
    """Return the corpus's own bracket sequence, else `[XPOS or UPOS][Feature=Value]...`."""
    if own := split_brackets(tag.xpos):
        return own
    head = tag.upos if tag.xpos == ABSENT else tag.xpos
    feats = [] if tag.feats == ABSENT else tag.feats.split("|")
    return tuple([intern(f"[{part}]") for part in (head, *feats)])


def category(tag: Tag) -> str:
    """Return the UPOS, or else the first bracket without its brackets."""
    return brackets(tag)[0][1:-1] if tag.upos == ABSENT else tag.upos


def target_symbols(tags: Sequence[Tag]) -> list[tuple[str, ...]]:
    """Return a different symbol sequence for each of `tags`, which come commonest first.

    The brackets are followed by the UPOS, and then by the features in which the tag differs from
    the commonest tag that begins the same way: `[/Adv] [ADV]` and `[/Adv] [ADV] [PronType=Neg]`.
    """
    usual_feats: dict[tuple[str, ...], str] = {}
    taken: Counter[tuple[str, ...]] = Counter()
    sequences = []
    for tag in tags:
        symbols = brackets(tag)
        if ABSENT not in (tag.upos, tag.xpos):
            symbols += (f"[{tag.upos}]",)
        if (first := usual_feats.setdefault(symbols, tag.feats)) != tag.feats:
            usual, feats = parse_feats(first), parse_feats(tag.feats)
            symbols += tuple(
                f"[{name}={feats.get(name, ABSENT)}]"
                for name in sorted(usual | feats)
                if feats.get(name) != usual.get(name)
            )
        if _SPACE.search("".join(symbols)):
            symbols = tuple(_SPACE.sub("_", symbol) for symbol in symbols)
        taken[symbols] += 1
        # Only corpora that mix tag sets get here twice, as with XPOS `ADV` beside UPOS `ADV`.
        sequences.append(symbols if taken[symbols] == 1 else (*symbols, f"[#{taken[symbols]}]"))
    return sequences
