"""The words of the training corpus, found by their form or by their ending."""

import json
import lzma
import re
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property
from operator import itemgetter
from typing import Any, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from lemmata.document import Analysis, Tag
from lemmata.formats.gold import GoldWord
from lemmata.formats.tags import category
from lemmata.lemmas.cache import MAX_WORD_CHARS
from lemmata.lemmas.capitals import SpecialCapitals
from lemmata.lemmas.edits import Edit, learn_edit
from lemmata.lemmas.emoji import is_emoji

CORPUS_FILE = "lemmas/corpus.json.xz"
_ADDRESS = re.compile(r"://|^www\.|^mailto:|\w@\w|^[#@]\w", re.IGNORECASE)
_LAST_CHARACTER = chr(0x10FFFF)
_REVERSED = itemgetter(slice(None, None, -1))
_MIN_LETTER_SHARE = 1e-4  # rarer letters come from quoted foreign words

Row = tuple[str, int, int]  # a lemma, an index into `tags`, and a count


def shape(form: str) -> str:
    """Tell lower case (a), Capitalised (C), UPPER (U), numbers (9) and signs (.) apart."""
    if form[0].islower():
        return "a"
    if form[0].isupper():
        return "U" if len(form) > 1 and form.isupper() else "C"
    if form[0].isdigit():
        return "9"
    return "a" if any(map(str.isalnum, form)) else "."


class CorpusWords:
    """Holds a row for each (form, lemma, tag) of the gold corpus, with its count.

    Rows are sorted by shape and reversed form, so those that share an ending lie together.
    """

    def __init__(
        self,
        tags: Sequence[Tag],
        edits: Sequence[Edit | None],
        columns: Mapping[str, Sequence[Any]],
    ) -> None:
        self.tags = list(tags)  # commonest first
        self.tag_ids = {tag: number for number, tag in enumerate(self.tags)}
        self.categories = list(map(category, self.tags))  # of each tag
        self.tags_of = {  # the tags of each category
            name: tuple(number for number, other in enumerate(self.categories) if other == name)
            for name in dict.fromkeys(self.categories)
        }
        self.edits = list(edits)
        # Tuples and dicts of strings and numbers, which the garbage collector need not walk.
        rows = range(len(columns["form"]))
        self.first_rows: dict[str, int] = dict(zip(columns["form"][::-1], rows[::-1], strict=True))
        self.forms: tuple[str, ...] = tuple(columns["form"])  # of each row
        self.known_lemmas = dict(zip(columns["lemma"], columns["lemma"], strict=True))
        self._lemmas: tuple[str, ...] = tuple(map(self.known_lemmas.__getitem__, columns["lemma"]))
        self._tag_ids, self._edit_ids, self._counts = (
            array("i", columns[name]) for name in ("tag", "edit", "count")
        )
        # For each category, the number of rows of each lemma.
        self.lemma_counts = cache(self._count_lemmas)
        self.rows_of_shape = cache(self._rows_of_shape)

    def __len__(self) -> int:
        return len(self.forms)

    def __contains__(self, form: str) -> bool:
        return form in self.first_rows

    @cached_property
    def has_lemmas(self) -> bool:
        """Whether any word has a lemma other than its form."""
        return self.edits != [Edit()]

    @cached_property
    def edit_counts(self) -> dict[Edit | None, int]:
        """How many rows have each edit."""
        return dict(zip(self.edits, np.bincount(self._edit_ids).tolist(), strict=True))

    @cached_property
    def alphabet(self) -> frozenset[str]:
        """The letters of the language, in lower case."""
        text = "".join(self.known_lemmas).lower().encode("utf-32-le", "surrogatepass")
        counts = np.bincount(np.frombuffer(text, "<i4"))
        common = np.flatnonzero(counts > counts.sum() * _MIN_LETTER_SHARE)
        return frozenset(filter(str.isalpha, map(chr, common.tolist())))

    @cached_property
    def special_capitals(self) -> SpecialCapitals:
        """How the language lower-cases `I` and `İ`."""
        return SpecialCapitals(self.known_lemmas)

    @classmethod
    def learn(cls, counts: Counter[GoldWord], tags: Sequence[Tag]) -> Self:
        """Make the rows of a corpus's words. `tags` come commonest first."""
        tag_ids = {tag: index for index, tag in enumerate(tags)}
        words = sorted(counts, key=lambda w: (shape(w.form), w.form[::-1], -counts[w], w))
        edit_ids: dict[Edit | None, int] = {}
        small = SpecialCapitals({word.lemma for word in words}).replaced
        edits = [learn_edit(small(word.form), small(word.lemma)) for word in words]
        columns: dict[str, Sequence[Any]] = {
            "form": [word.form for word in words],
            "lemma": [word.lemma for word in words],
            "tag": [tag_ids[word.tag] for word in words],
            "edit": [edit_ids.setdefault(edit, len(edit_ids)) for edit in edits],
            "count": [counts[word] for word in words],
        }
        return cls(list(tag_ids), list(edit_ids), columns)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote."""
        stored = orjson.loads(lzma.decompress(data))
        edits = [Edit(*fields) if fields else None for fields in stored["edits"]]
        return cls([Tag(*fields) for fields in stored["tags"]], edits, stored["columns"])

    def to_bytes(self) -> bytes:
        """Return the file that holds the rows."""
        columns = {
            "form": self.forms,
            "lemma": self._lemmas,
            "tag": self._tag_ids.tolist(),
            "edit": self._edit_ids.tolist(),
            "count": self._counts.tolist(),
        }
        stored = {"tags": self.tags, "edits": self.edits, "columns": columns}
        return lzma.compress(json.dumps(stored, ensure_ascii=False, separators=(",", ":")).encode())

    def is_opaque(self, form: str) -> bool:
        """Tell whether a form has no ending to take off, as an address, a sign or a number has."""
        if len(form) > MAX_WORD_CHARS or (
            not form.isalpha() and (_ADDRESS.search(form) or is_emoji(form))
        ):
            return True
        is_ordinal = form[0].isdigit() and form[-1] == "."
        return not is_ordinal and self.alphabet.isdisjoint(form.lower())

    def lookup(self, form: str) -> dict[Analysis, int]:
        """Return the form's analyses with their counts, commonest first."""
        return {Analysis(lemma, self.tags[tag]): n for lemma, tag, n in self.rows(form)}

    def rows(self, form: str) -> Sequence[Row]:
        """Return the form's rows, commonest first."""
        if (row := self.first_rows.get(form)) is None:
            return ()
        found: list[Row] = []
        forms = self.forms
        while row < len(forms) and forms[row] == form:
            found.append((self._lemmas[row], self._tag_ids[row], self._counts[row]))
            row += 1
        return found

    def only_lemma(self, form: str, category: str) -> str | None:
        """Return the lemma of a form in a category, if it has just one."""
        found = None
        for lemma, tag_id, _ in self.rows(form):
            if self.categories[tag_id] == category:
                if found and found != lemma:
                    return None
                found = lemma
        return found

    def neighbourhoods(self, form: str) -> list[range]:
        """Return the rows of the form's shape that share its last 0, 1, 2... characters."""
        forms, backwards = self.forms, form[::-1]
        alike = self.rows_of_shape(shape(form))
        first, after = alike.start, alike.stop
        found = []
        for length in range(1, len(form) + 2):
            if first == after:
                break
            found.append(range(first, after))
            ending = backwards[:length]
            first = bisect_left(forms, ending, first, after, key=_REVERSED)
            after = bisect_right(forms, ending + _LAST_CHARACTER, first, after, key=_REVERSED)
        return found

    def commonest_rules(self, rows: range, n_rules: int) -> tuple[tuple[int, int, int], ...]:
        """Return the commonest pairs of indices into `edits` and `tags`, each with its rows."""
        commonest = Counter(self._rules[rows.start : rows.stop]).most_common(n_rules)
        return tuple([(*divmod(rule, len(self.tags)), n_rows) for rule, n_rows in commonest])

    def edits_of(self, tag_ids: Collection[int]) -> tuple[Sequence[int], Sequence[int]]:
        """Return the rows that have one of these tags, and each one's index into `edits`."""
        by_tag, starts = self._rows_by_tag
        rows = np.concatenate([by_tag[starts[tag] : starts[tag + 1]] for tag in tag_ids])
        rows.sort(kind="stable")
        edit_ids = np.asarray(self._edit_ids)[rows]
        return rows.data, edit_ids.data  # plain integers, at four bytes each

    def tag_counts(self, distinct: bool = False) -> NDArray[np.float64]:
        """Return how many words, or `distinct` words, have each tag."""
        weights = None if distinct else self._counts
        return np.bincount(self._tag_ids, weights, len(self.tags)).astype(np.float64)

    def form_and_lemma(self, row: int) -> tuple[str, str]:
        """Return the words of a row."""
        return self.forms[row], self._lemmas[row]

    def _count_lemmas(self, name: str) -> dict[str, int]:
        rows = self.edits_of(self.tags_of[name])[0] if name in self.tags_of else ()
        return Counter(map(self._lemmas.__getitem__, rows))

    def _rows_of_shape(self, name: str) -> range:
        return range(*(find(self.forms, name, key=shape) for find in (bisect_left, bisect_right)))

    @cached_property
    def _rules(self) -> Sequence[int]:
        """Each row's edit and tag as one number."""
        rules: NDArray[np.int64] = np.array(self._edit_ids, dtype=np.int64) * len(self.tags)
        rules += np.asarray(self._tag_ids)
        return rules.data

    @cached_property
    def _rows_by_tag(self) -> tuple[NDArray[np.int32], list[int]]:
        """The rows in the order of their tags, and where each tag's begin."""
        tags = np.asarray(self._tag_ids)
        counts = np.bincount(tags, minlength=len(self.tags))
        return tags.argsort(kind="stable").astype(np.int32), [0, *counts.cumsum().tolist()]
