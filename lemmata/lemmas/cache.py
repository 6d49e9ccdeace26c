"""A bounded cache for what is worked out from a form."""

from collections.abc import Callable
from typing import Any, TypeVar

MAX_WORD_CHARS = 64  # a longer token is no word

_Key = TypeVar("_Key", bound=str | tuple[Any, ...])
_Value = TypeVar("_Value")


class FormCache(dict[_Key, _Value]):
    """`cache[key]` is `compute(key)`, where a key is a form or a tuple that begins with one.

    Unlike `lru_cache`, it keeps no token that is too long to be a word, so its memory is bounded
    whatever the text. Threads may share it.
    """

    __slots__ = ("_capacity", "_compute")

    def __init__(self, compute: Callable[[_Key], _Value], capacity: int) -> None:
        super().__init__()
        self._compute, self._capacity = compute, capacity

    def __missing__(self, key: _Key) -> _Value:
        value = self._compute(key)
        if len(key if isinstance(key, str) else key[0]) <= MAX_WORD_CHARS:
            if len(self) >= self._capacity:
                self.clear()  # the common forms are soon back
            self[key] = value
        return value
