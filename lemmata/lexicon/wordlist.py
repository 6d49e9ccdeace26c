"""A large set of words in a tenth of the memory of a Python set."""

import re
from bisect import bisect_right

_PAGE = re.compile(r"(?=\n([^\n]*))(?:\n[^\n]+){1,64}")


class WordList:
    def __init__(self, lines: str) -> None:
        """The lines are sorted."""
        pages = list(_PAGE.finditer(f"\n{lines}"))
        self._first_words = [page[1] for page in pages]
        self._pages = ["", *(f"{page[0]}\n" for page in pages)]

    def __contains__(self, word: str) -> bool:
        return f"\n{word}\n" in self._pages[bisect_right(self._first_words, word)]
