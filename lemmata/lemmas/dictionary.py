"""The words of the training corpus, found by their form or by their ending."""

import json
import lzma
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lemmata.document import Analysis, Tag
from lemmata.formats.gold import GoldWord
from lemmata.lemmas.edits import Edit, learn_edit

DICTIONARY_FILE = "dictionary.json.xz"
_LAST_CHARACTER = chr(0x10FFFF)
_MIN_LETTER_SHARE = 1e-4  # rarer letters come from quoted foreign words

Row = tuple[str, int, int]  # a lemma, an index into `tags`, and a count


def shape(form: str) -> str:
    """Forms of one shape inflect alike: lower case, Capitalised, UPPER, numbers, and signs."""
    if form[0].islower():
        return "a"
    if form[0].isupper():
        return "U" if len(form) > 1 and form.isupper() else "C"
    if form[0].isdigit():
        return "9"
    return "a" if any(map(str.isalnum, form)) else "."


def _key(form: str) -> str:
    return shape(form) + form[::-1]


class Dictionary:
    """A row for each (form, lemma, tag). Rows are sorted by shape and reversed form, so those
    that share an ending lie together, and the dictionary is its own suffix model."""

    def __init__(
        self,
        tags: Sequence[Tag],
        edits: Sequence[Edit | None],
        columns: Mapping[str, Sequence[Any]],
    ) -> None:
        self.tags = list(tags)  # commonest first
        self.edits = list(edits)
        # Tuples and dicts of strings and numbers, which the garbage collector need not walk.
        self._keys: tuple[str, ...] = tuple(map(_key, columns["form"]))
        self.known_lemmas = dict(zip(columns["lemma"], columns["lemma"], strict=True))
        self._lemmas: tuple[str, ...] = tuple(map(self.known_lemmas.__getitem__, columns["lemma"]))
        self._tag_ids: tuple[int, ...] = tuple(columns["tag"])
        self._edit_ids: tuple[int, ...] = tuple(columns["edit"])
        self._counts: tuple[int, ...] = tuple(columns["count"])

    @cached_property
    def edit_counts(self) -> dict[Edit | None, int]:
        return {self.edits[i]: n for i, n in Counter(self._edit_ids).items()}

    @cached_property
    def lemma_frequencies(self) -> dict[str, dict[str, int]]:
        """For each UPOS, the number of rows of each lemma."""
        frequencies: dict[str, dict[str, int]] = {tag.upos: {} for tag in self.tags}
        by_tag = [frequencies[tag.upos] for tag in self.tags]
        for lemma, tag_id in zip(self._lemmas, self._tag_ids, strict=True):
            by_tag[tag_id][lemma] = by_tag[tag_id].get(lemma, 0) + 1
        return frequencies

    @cached_property
    def alphabet(self) -> frozenset[str]:
        text = "".join(self.known_lemmas).lower().encode("utf-32-le", "surrogatepass")
        counts = np.bincount(np.frombuffer(text, "<u4"))
        common = np.flatnonzero(counts > counts.sum() * _MIN_LETTER_SHARE)
        return frozenset(filter(str.isalpha, map(chr, common.tolist())))

    @classmethod
    def learn(cls, counts: Counter[GoldWord], tags: Sequence[Tag]) -> Self:
        tag_ids = {tag: index for index, tag in enumerate(tags)}
        words = sorted(counts, key=lambda w: (_key(w.form), -counts[w], w))
        edit_ids: dict[Edit | None, int] = {}
        edits = [learn_edit(word.form, word.lemma) for word in words]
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
        stored = json.loads(lzma.decompress(data))
        edits = [Edit(*fields) if fields else None for fields in stored["edits"]]
        return cls([Tag(*fields) for fields in stored["tags"]], edits, stored["columns"])

    def to_bytes(self) -> bytes:
        columns = {
            "form": [key[:0:-1] for key in self._keys],
            "lemma": self._lemmas,
            "tag": self._tag_ids,
            "edit": self._edit_ids,
            "count": self._counts,
        }
        stored = {"tags": self.tags, "edits": self.edits, "columns": columns}
        return lzma.compress(json.dumps(stored, ensure_ascii=False, separators=(",", ":")).encode())

    def lookup(self, form: str) -> dict[Analysis, int]:
        """The form's analyses with their counts, commonest first."""
        return {Analysis(lemma, self.tags[tag]): n for lemma, tag, n in self.rows(form)}

    def rows(self, form: str) -> tuple[Row, ...]:
        key, keys = _key(form), self._keys
        row = bisect_left(keys, key)
        found: list[Row] = []
        while row < len(keys) and keys[row] == key:
            found.append((self._lemmas[row], self._tag_ids[row], self._counts[row]))
            row += 1
        return tuple(found)

    def neighbourhoods(self, form: str) -> list[range]:
        """The rows of the form's shape that share its last 0, 1, 2... characters, while any do."""
        key = _key(form)
        found = []
        first, last = 0, len(self._keys)
        for length in range(len(form) + 1):
            first = bisect_left(self._keys, key[: length + 1], first, last)
            last = bisect_right(self._keys, key[: length + 1] + _LAST_CHARACTER, first, last)
            if first == last:
                break
            found.append(range(first, last))
        return found

    def edits_of(self, tag_id: int) -> dict[Edit, int]:
        """How many of a tag's rows have each edit."""
        tag_ids, edit_ids = self._rule_columns
        counted = Counter(edit_ids[tag_ids == tag_id].tolist()).items()
        return {edit: n for edit_id, n in counted if (edit := self.edits[edit_id])}

    @cached_property
    def _rule_columns(self) -> NDArray[np.int32]:
        return np.array([self._tag_ids, self._edit_ids], dtype=np.int32)

    def count_rules(self, rows: range) -> Counter[tuple[int, int]]:
        """How many of `rows` have each pair of indices into `edits` and `tags`."""
        part = slice(rows.start, rows.stop)
        return Counter(zip(self._edit_ids[part], self._tag_ids[part], strict=True))
