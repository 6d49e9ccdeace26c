"""A large set of words in a fraction of the memory of a Python set."""

import re
from bisect import bisect_right

_PAGE = re.compile(rb"(?=\n([^\n]*))(?:\n[^\n]+){1,48}")


class WordList:
    def __init__(self, lines: str) -> None:
        """The lines are sorted."""
        pages = list(_PAGE.finditer(f"\n{lines}".encode(errors="surrogatepass")))
        self._first_words = [page[1] for page in pages]
        self._pages = [b"", *(page[0] + b"\n" for page in pages)]

    def __contains__(self, word: str) -> bool:
        if not self._first_words:
            return False
        encoded = word.encode(errors="surrogatepass")
        return b"\n%b\n" % encoded in self._pages[bisect_right(self._first_words, encoded)]

    def lines(self) -> str:
        return b"".join(page[1:] for page in self._pages)[:-1].decode(errors="surrogatepass")
