"""Cuts sentences into windows and groups them into batches, which bounds an engine's memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from lemmata.errors import InputError

WINDOW_WORDS, _CONTEXT_WORDS = 300, 20
MAX_SENTENCE_WORDS = 250_000
_WHOLE = slice(None)
_Item = TypeVar("_Item")


class Window(NamedTuple):
    """Holds a part of a sentence, with some words on each side for its context."""

    sentence: int  # the index of its sentence
    forms: Sequence[str]
    own: slice  # of `forms`


def check_length(n_words: int) -> None:
    """Refuse a sentence whose result would take too much memory."""
    if n_words > MAX_SENTENCE_WORDS:
        raise InputError(
            f"a sentence has over {MAX_SENTENCE_WORDS:,} words: part it with blank lines, "
            "or take each line as a sentence"
        )


def windows(sentences: Iterable[Sequence[str]]) -> Iterator[Window]:
    """Cut sentences into windows of at most `WINDOW_WORDS`. A sentence without words has none."""
    step = WINDOW_WORDS - 2 * _CONTEXT_WORDS
    for at, forms in enumerate(sentences):
        if len(forms) > WINDOW_WORDS:
            check_length(len(forms))
            for start in range(0, len(forms), step):
                first = max(0, start - _CONTEXT_WORDS)
                own = slice(start - first, start - first + step)
                yield Window(at, forms[first : start + step + _CONTEXT_WORDS], own)
        elif forms:
            yield Window(at, forms, _WHOLE)


def window_batches(sentences: Iterable[Sequence[str]], limit: int) -> Iterator[list[Window]]:
    """Yield the windows of sentences, in lists of about `limit` words."""
    return batches(windows(sentences), lambda window: len(window.forms), limit)


def batches(
    items: Iterable[_Item], n_words: Callable[[_Item], int], limit: int
) -> Iterator[list[_Item]]:
    """Group items into lists that each end once they have `limit` words."""
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += n_words(item) or 1
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
