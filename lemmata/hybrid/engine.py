"""`crf` drafts every word, and `seq2seq` rescores the drafts that are in doubt."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from lemmata.crf.engine import MIN_PROBABILITY, CrfEngine
from lemmata.document import Analysis, Choice
from lemmata.nmt.engine import Question, Seq2SeqEngine
from lemmata.protocols import Resources

_MAX_RIVALS = 3
_MIN_RIVAL_RATIO = 0.15  # to the draft's probability; seq2seq all but never makes up more
_SECOND = itemgetter(1)


class HybridSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    max_rescored: float = Field(0.06, gt=0, le=1)  # of the dev set's words


class Blend(BaseModel):
    """Chosen on the dev set, and kept in the model's card."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    threshold: float = Field(0.75, ge=0, le=1)
    crf_weight: float = Field(0.8, ge=0)
    seq2seq_weight: float = Field(0.3, ge=0)


class Doubt(NamedTuple):
    place: int
    rivals: list[tuple[Analysis, float]]  # the start of the draft's ranking
    second_opinion: list[float]  # seq2seq's log-probabilities

    def blended(self, blend: Blend) -> list[tuple[Analysis, float]]:
        """The rivals share out anew the probability that they had together."""
        scores = [
            blend.crf_weight * math.log(drafted) + blend.seq2seq_weight * second
            for (_, drafted), second in zip(self.rivals, self.second_opinion, strict=True)
        ]
        weights = [math.exp(score - max(scores)) for score in scores]
        scale = sum(map(_SECOND, self.rivals)) / sum(weights)
        return [(a, weight * scale) for (a, _), weight in zip(self.rivals, weights, strict=True)]


class HybridEngine:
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
        choices, doubts = self.draft(sentences, self.blend.threshold, ranked)
        for doubt in doubts:
            drafted, known = choices[doubt.place]
            ranking = [*doubt.blended(self.blend), *drafted[len(doubt.rivals) :]]
            choices[doubt.place] = Choice(sorted(ranking, key=_SECOND, reverse=True), known)
        return choices

    def draft(
        self, sentences: Sequence[Sequence[str]], threshold: float, ranked: bool = False
    ) -> tuple[list[Choice], list[Doubt]]:
        """The crf's choices, and both opinions of those with a confidence under `threshold`."""
        choices = self.crf.analyze(sentences, ranked, threshold, _MIN_RIVAL_RATIO)
        starts = list(accumulate(map(len, sentences), initial=0))
        rivals, questions = {}, []
        for place in [at for at, choice in enumerate(choices) if choice.ranking[0][1] < threshold]:
            ranking = choices[place].ranking
            least = max(MIN_PROBABILITY, _MIN_RIVAL_RATIO * ranking[0][1])
            if len(close := [pair for pair in ranking[:_MAX_RIVALS] if pair[1] >= least]) > 1:
                sentence = bisect_right(starts, place) - 1
                analyses = [analysis for analysis, _ in close]
                questions.append(Question(sentences[sentence], place - starts[sentence], analyses))
                rivals[place] = close
        opinions = self.seq2seq.log_probabilities(questions)
        return choices, list(map(Doubt, rivals, rivals.values(), opinions))
