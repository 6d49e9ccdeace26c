"""What the network is told of a form: a row of ids, from its spelling and from stored tables."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lemmata.crf.chain import Ints
from lemmata.crf.spelling import Case, Hashes, Spellings, case_of, find, plain

# The columns of a row. An id of 0 means "none" or "unknown", except in CASE.
WORD, VECTOR, STRENGTH, ENTRY = range(4)  # these and OWN_TAGS are also the columns of `forms`
OWN_TAGS = slice(4, 8)  # the form's two commonest tags in lower case, and its two with a capital
HEAD_TAGS = slice(8, 10)  # the commonest of each for the longest known word that it ends in
HEAD_ENTRY, HEAD_LENGTH, STEM, ENDING_LENGTH, CASE = range(10, 15)
ENDING = 15  # what follows the longest known stem
AFFIXES = slice(15, 23)
CHARACTERS = slice(23, 39)

N_STRENGTHS = 19
MAX_LENGTH = 10  # of a head or an ending; longer ones count as this long
PAD, UNKNOWN, EDGE = range(3)  # the character ids before the alphabet's
_MIN_HEAD, _MIN_MODIFIER, _MIN_STEM = 4, 2, 3
_SUFFIX_COLUMNS, _PREFIX_COLUMNS = np.arange(5), np.array([1, 2])
_AFFIX_SALTS = np.arange(1, 9, dtype=np.uint32) * np.uint32(0x632BE5AB)  # one for each column
_N_LETTERS = CHARACTERS.stop - CHARACTERS.start - 2
_KEPT_START = 4


@dataclass
class Tables:
    """Holds the ids of forms, stems, affixes and characters.

    Keys are sorted hashes. Row 0 of the array beside them is for a hash that is not there.
    """

    form_keys: Hashes
    forms: NDArray[np.uint16]
    stem_keys: Hashes
    stems: NDArray[np.uint16]
    affix_keys: Hashes
    alphabet: NDArray[np.uint16]  # the id of each code point

    def to_bytes(self) -> bytes:
        """Return the tables' file."""
        arrays: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays["forms"] = np.asfortranarray(self.forms)  # a column's values compress well together
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote."""
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            return cls(**{field.name: archive[field.name] for field in fields(cls)})

    def sizes(self) -> dict[str, int]:
        """Return the number of ids of each kind."""
        return {
            "word": int(self.forms[:, WORD].max()) + 1,
            "vector": int(self.forms[:, VECTOR].max()) + 1,
            "stem": int(self.stems.max()) + 1,
            "affix": len(self.affix_keys) + 1,
            "character": int(self.alphabet.max()) + 1,
            "entry": int(self.forms[:, ENTRY].max()) + 1,
            "case": len(Case),
        }

    def describe(self, forms: Sequence[str]) -> Ints:
        """Return the forms' ids, [forms, columns]."""
        spelled = Spellings(list(map(plain, forms)))
        ids = np.empty((len(forms), CHARACTERS.stop), dtype=np.int64)
        ids[:, : OWN_TAGS.stop] = self.forms[find(self.form_keys, spelled.suffixes[:, -1])]
        ids[:, CASE] = list(map(case_of, forms))

        most = spelled.lengths - _MIN_MODIFIER
        rows, lengths = _longest(self.form_keys, spelled.suffixes, _MIN_HEAD, most)
        heads = self.forms[rows]
        ids[:, HEAD_TAGS] = heads[:, OWN_TAGS][:, ::2]
        ids[:, HEAD_ENTRY] = heads[:, ENTRY]
        ids[:, HEAD_LENGTH] = np.minimum(lengths, MAX_LENGTH)

        ids[:, STEM], endings = self.stems_of(spelled)
        ids[:, ENDING_LENGTH] = np.minimum(endings, MAX_LENGTH)
        ids[:, AFFIXES] = find(self.affix_keys, affix_hashes(spelled, endings))
        ids[:, CHARACTERS] = self._characters(spelled)
        return ids

    def stems_of(self, spelled: Spellings) -> tuple[NDArray[np.uint16], Ints]:
        """Return the kind of each form's longest known stem, and how many characters follow it."""
        rows, lengths = _longest(self.stem_keys, spelled.prefixes, _MIN_STEM, spelled.lengths)
        return self.stems[rows], (spelled.lengths - lengths) * (rows > 0)

    def _characters(self, spelled: Spellings) -> Ints:
        """Return the characters' ids between two edges. A long form loses its middle."""
        places = np.arange(_N_LETTERS)
        kept = np.minimum(spelled.lengths, _N_LETTERS)[:, None]
        columns = places + (spelled.lengths[:, None] - kept) * (places >= _KEPT_START)
        codes = spelled.codes[spelled.rows[:, None], columns % spelled.codes.shape[1]]
        ids = np.full((len(codes), _N_LETTERS + 2), PAD, dtype=np.int64)
        ids[:, 1:-1] = self.alphabet.take(codes, mode="clip") * (places < kept)
        ids[:, 0] = ids[spelled.rows, kept[:, 0] + 1] = EDGE
        return ids


def affix_hashes(spelled: Spellings, ending_lengths: Ints) -> Hashes:
    """Return the hashes of each form's ending, suffixes and prefixes, [forms, AFFIXES]."""
    ending = spelled.suffixes[spelled.rows, ending_lengths - 1] * (ending_lengths > 0)
    suffixes = spelled.suffixes.take(_SUFFIX_COLUMNS, axis=1, mode="clip")
    prefixes = spelled.prefixes.take(_PREFIX_COLUMNS, axis=1, mode="clip")
    hashes: Hashes = np.concatenate([ending[:, None], suffixes, prefixes], axis=1) + _AFFIX_SALTS
    return hashes


def _longest(keys: Hashes, hashes: Hashes, least: int, most: Ints) -> tuple[Ints, Ints]:
    """Return the row and length of each form's longest part in `keys`, or 0 and 0."""
    lengths = np.arange(1, hashes.shape[1] + 1)
    tried = (lengths >= least) & (lengths <= most[:, None])
    rows = np.zeros(hashes.shape, dtype=np.int64)
    rows[tried] = find(keys, hashes[tried])
    longest = (lengths * (rows > 0)).max(axis=1)
    return rows[np.arange(len(rows)), longest - 1], longest
