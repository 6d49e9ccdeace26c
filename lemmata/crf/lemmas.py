"""A form's lemmas, given its tag: from the dictionary, or else guessed."""

import math
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from lemmata.crf.chain import Floats, Ints
from lemmata.crf.features import Tables
from lemmata.crf.guessing import LemmaGuesser, Weights
from lemmata.formats.tags import category
from lemmata.lemmas.candidates import CandidateGenerator, with_fewer_capitals
from lemmata.lemmas.dictionary import Row
from lemmata.runtime.runner import Runner

_OTHER_TAG = 0.1  # a factor on the counts of a form's lemmas under other tags; chosen on dev sets
_MIN_SHARE = 0.005
_SECOND = itemgetter(1)

# The likeliest lemma, its share, whether the corpus has the form, and the other lemmas with their
# shares. A plain tuple, which the garbage collector stops looking at.
Lemmas = tuple[str, float, bool, tuple[tuple[str, float], ...]]


class Lemmatizer:
    def __init__(
        self, runner: Runner, tables: Tables, generator: CandidateGenerator, has_hints: bool
    ) -> None:
        self._runner, self._generator, self._has_hints = runner, generator, has_hints
        self._guesser = LemmaGuesser(runner, tables, generator)
        self._categories = list(map(category, generator.dictionary.tags))

    def lemmas(
        self, forms: Sequence[str], tag_ids: Ints, hints: Any, vectors: Callable[[Any], Floats]
    ) -> list[Lemmas]:
        """`hints` has each form's STRENGTH, then the columns that the guesser takes. `vectors`
        gives those of the forms at some places."""
        rows_of = self._generator.dictionary.rows
        found: dict[int, Weights] = {}
        known: list[bool] = []
        unseen: list[int] = []
        columns = (tag_ids.tolist(), hints[:, 0].tolist())
        for at, (form, tag_id, strength) in enumerate(zip(forms, *columns, strict=True)):
            may_be_seen = strength or not self._has_hints  # in any case; it saves searching
            rows = rows_of(form) if may_be_seen else ()
            weights = self._closest(rows, tag_id) if rows else None
            if not weights and self._generator.is_opaque(form):
                weights = {form: 1.0}
            if not weights and may_be_seen:
                for other in with_fewer_capitals(form):
                    weights = weights or self._closest(rows_of(other), tag_id)
            known.append(bool(rows))
            if weights:
                found[at] = weights
            else:
                unseen.append(at)
        size = self._runner.batch_size
        for start in range(0, len(unseen), size):
            part = unseen[start : start + size]
            its = [forms[at] for at in part], tag_ids[part], hints[part, 1:], vectors(part)
            found.update(zip(part, self._guesser.guess(*its), strict=True))
        return [_ranked(found[at], is_known) for at, is_known in enumerate(known)]

    def _closest(self, rows: Sequence[Row], tag_id: int) -> Weights:
        """The lemmas with this tag or this category."""
        weights: Weights = {}
        for lemma, its_tag, count in rows:
            if its_tag == tag_id:
                weights[lemma] = weights.get(lemma, 0.0) + count
            elif self._categories[its_tag] == self._categories[tag_id]:
                weights[lemma] = weights.get(lemma, 0.0) + _OTHER_TAG * math.sqrt(count)
        return weights


def _ranked(weights: Weights, known: bool) -> Lemmas:
    if len(weights) == 1:
        [lemma] = weights
        return lemma, 1.0, known, ()
    total = sum(weights.values())
    (lemma, best), *rest = sorted(weights.items(), key=_SECOND, reverse=True)
    others = [(other, weight / total) for other, weight in rest if weight >= _MIN_SHARE * total]
    return lemma, best / total, known, tuple(others)
