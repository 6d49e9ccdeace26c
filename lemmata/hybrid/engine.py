"""`crf` drafts every word, and `seq2seq` rescores the drafts that are in doubt."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import itemgetter
from typing import ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from lemmata.crf.engine import MIN_PROBABILITY, CrfEngine
from lemmata.document import Analysis, Choice
from lemmata.nmt.engine import Rivals, Seq2SeqEngine
from lemmata.protocols import Resources
from lemmata.runtime.softmax import softmax

_MAX_RIVALS = 3
_MIN_RIVAL_RATIO = 0.15  # to the draft's probability; seq2seq all but never makes up more
_PROBABILITY = itemgetter(1)


class HybridSettings(BaseModel):
    """What a recipe can say of a hybrid model."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    TO_RUN: ClassVar = ()  # no field is needed once the model is trained

    max_rescored: float = Field(0.06, gt=0, le=1)  # of the dev set's words


class Blend(BaseModel):
    """Says which drafts are rescored, and what each half weighs. It is chosen on the dev set."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    threshold: float = Field(0.75, ge=0, le=1)
    crf_weight: float = Field(0.8, ge=0)
    seq2seq_weight: float = Field(0.3, ge=0)


class Rescoring(NamedTuple):
    """Holds both halves' opinions of one word's rivals."""

    place: int
    rivals: list[tuple[Analysis, float]]  # the start of the draft's ranking
    log_probabilities: list[float]  # by seq2seq

    def blended(self, blend: Blend) -> list[tuple[Analysis, float]]:
        """Share out anew among the rivals the probability that they had together."""
        analyses, drafted = zip(*self.rivals, strict=True)
        scores = [
            blend.crf_weight * math.log(first) + blend.seq2seq_weight * second
            for first, second in zip(drafted, self.log_probabilities, strict=True)
        ]
        return list(zip(analyses, softmax(scores, sum(drafted)), strict=True))


class HybridEngine:
    """Analyzes at nearly the speed of `crf`, with a second opinion where that is unsure."""

    def __init__(self, crf: CrfEngine, seq2seq: Seq2SeqEngine, blend: Blend) -> None:
        self.crf = crf
        self.seq2seq = seq2seq
        self.blend = blend

    @classmethod
    def load(cls, resources: Resources) -> Self:
        """Open the engine of a model folder."""
        halves = resources.engine("crf"), resources.engine("seq2seq")
        return cls(*halves, resources.folder.tuning("hybrid", Blend))

    def analyze(self, sentences: Sequence[Sequence[str]], ranked: bool = False) -> list[Choice]:
        """Return a choice for each word, in order."""
        choices, rescorings = self.draft(sentences, self.blend.threshold, ranked)
        for rescoring in rescorings:
            drafted, known = choices[rescoring.place]
            ranking = [*rescoring.blended(self.blend), *drafted[len(rescoring.rivals) :]]
            choices[rescoring.place] = Choice(
                sorted(ranking, key=_PROBABILITY, reverse=True), known
            )
        return choices

    def draft(
        self, sentences: Sequence[Sequence[str]], threshold: float, ranked: bool = False
    ) -> tuple[list[Choice], list[Rescoring]]:
        """Return the crf's choices, and both opinions of those less sure than `threshold`."""
        choices = self.crf.analyze(sentences, ranked, threshold, _MIN_RIVAL_RATIO)
        starts = list(accumulate(map(len, sentences), initial=0))
        rivals, words = {}, []
        for place in [at for at, choice in enumerate(choices) if choice.ranking[0][1] < threshold]:
            ranking = choices[place].ranking
            least = max(MIN_PROBABILITY, _MIN_RIVAL_RATIO * ranking[0][1])
            if len(close := [pair for pair in ranking[:_MAX_RIVALS] if pair[1] >= least]) > 1:
                sentence = bisect_right(starts, place) - 1
                analyses = [analysis for analysis, _ in close]
                words.append(Rivals(sentences[sentence], place - starts[sentence], analyses))
                rivals[place] = close
        opinions = self.seq2seq.log_probabilities(words)
        return choices, list(map(Rescoring, rivals, rivals.values(), opinions))
