"""The two capitals whose small letters `str.lower` gets wrong (Unicode's SpecialCasing.txt).

It turns `İ` into `i` and a combining dot. And in Turkish, Azerbaijani and the other languages that
have a dotless `ı`, that is the small letter of `I`.
"""

from collections.abc import Iterable
from os.path import commonprefix

_MIN_DOTLESS = 0.1  # for each `i`; fewer come from foreign names or a wrong encoding


class SpecialCapitals:
    """Lower-cases words as a language does, which it tells from a sample of its words."""

    def __init__(self, words: Iterable[str]) -> None:
        text = "".join(words)
        self._has_dotless = text.count("ı") > _MIN_DOTLESS * text.count("i")

    def are_in(self, form: str) -> bool:
        """Tell whether `str.lower` would be wrong about a form."""
        return "İ" in form or (self._has_dotless and "I" in form)

    def replaced(self, form: str) -> str:
        """Return a form with small letters for the special capitals, and all others as they are."""
        return form.replace("İ", "i").replace("I", "ı" if self._has_dotless else "I")

    def lower(self, form: str) -> str:
        """Return a form in lower case."""
        return self.replaced(form).lower()

    def as_written(self, lemma: str, form: str) -> str:
        """Return the lemma with the form's own letters, as far as the two agree."""
        shared = len(commonprefix([self.lower(form), lemma.lower()]))
        return form[:shared] + lemma[shared:]
