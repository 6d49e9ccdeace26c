"""`crf` drafts every word, and `seq2seq` rescores the drafts that are in doubt."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, compress, count
from operator import itemgetter
from typing import ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from lemmata.choices import Choices, Ranking
from lemmata.crf.engine import MIN_PROBABILITY, CrfEngine
from lemmata.document import VERBS, Analysis
from lemmata.nmt.engine import Rivals, Seq2SeqEngine
from lemmata.protocols import Resources
from lemmata.runtime.softmax import softmax

_MAX_RIVALS = 3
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
    rival_ratio: float = Field(0.15, gt=0, le=1)  # the least of a rival to the draft's probability
    crf_weight: float = Field(0.8, ge=0)
    seq2seq_weight: float = Field(0.3, ge=0)
    # Between the lemmas of a homograph, which crf cannot tell apart, as `fomos` of `ir` and `ser`.
    homograph_weight: float = Field(0.6, ge=0)


class Rescoring(NamedTuple):
    """Holds both halves' opinions of one word's rivals."""

    place: int
    rivals: list[tuple[Analysis, float]]  # the start of the draft's ranking
    log_probabilities: list[float]  # by seq2seq
    is_homograph: bool = False

    def blended(self, blend: Blend) -> list[tuple[Analysis, float]]:
        """Share out anew among the rivals the probability that they had together."""
        analyses, drafted = zip(*self.rivals, strict=True)
        weight = blend.homograph_weight if self.is_homograph else blend.seq2seq_weight
        scores = [
            blend.crf_weight * math.log(first) + weight * second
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

    def analyze(self, sentences: Sequence[Sequence[str]], ranked: bool = False) -> Choices:
        """Return a choice for each word, in order."""
        choices, rescorings = self.draft(sentences, self.blend, ranked)
        for rescoring in rescorings:
            ranking = dict(choices[rescoring.place].ranking) | dict(rescoring.blended(self.blend))
            choices.rank(rescoring.place, sorted(ranking.items(), key=_PROBABILITY, reverse=True))
        return choices

    def draft(
        self, sentences: Sequence[Sequence[str]], blend: Blend, ranked: bool = False
    ) -> tuple[Choices, list[Rescoring]]:
        """Return the crf's choices, and both opinions of those that are in doubt.

        Those are the homographs, and the words under `blend.threshold` that have a close rival.
        """
        choices = self.crf.analyze(sentences, ranked, blend.threshold, blend.rival_ratio)
        starts = list(accumulate(map(len, sentences), initial=0))
        doubts: dict[bool, list[tuple[int, list[tuple[Analysis, float]], Rivals]]]
        doubts = {False: [], True: []}  # by whether the word is a homograph
        for place in compress(count(), choices.rankings):
            sentence = bisect_right(starts, place) - 1
            forms, position = sentences[sentence], place - starts[sentence]
            ranking = choices[place].ranking
            rivals = self._rival_verbs(forms[position], ranking)
            if not (is_homograph := bool(rivals)) and ranking[0][1] < blend.threshold:
                least = max(MIN_PROBABILITY, blend.rival_ratio * ranking[0][1])
                rivals = [pair for pair in ranking[:_MAX_RIVALS] if pair[1] >= least]
            if len(rivals) > 1:
                word = Rivals(forms, position, [analysis for analysis, _ in rivals])
                doubts[is_homograph].append((place, rivals, word))
        rescorings = []
        for is_homograph, words in filter(itemgetter(1), doubts.items()):
            # A homograph's tag counts too: `ser` is common, but seldom as a full verb.
            opinions = self.seq2seq.log_probabilities([word for *_, word in words], is_homograph)
            rescorings += [
                Rescoring(place, rivals, logs, is_homograph)
                for (place, rivals, _), logs in zip(words, opinions, strict=True)
            ]
        return choices, rescorings

    def _rival_verbs(self, form: str, ranking: Ranking) -> list[tuple[Analysis, float]]:
        """Return a homograph's likely analyses, if its draft has both of its verbs.

        It looks only at what every draft has, `ranked` or not, so that both get the same result.
        """
        (lemma, tag), _ = ranking[0]
        if tag.upos not in VERBS:
            return []
        lemmatizer = self.crf.lemmatizer
        likely = [pair for pair in ranking[:_MAX_RIVALS] if pair[1] >= MIN_PROBABILITY]
        is_homograph = (
            any(rival.lemma != lemma and rival.tag.upos in VERBS for rival, _ in likely)
            and lemmatizer.lemmas[form, lemmatizer.corpus.tag_ids[tag]][0][1] < 1
            and lemmatizer.is_homograph[form]
        )
        return likely if is_homograph else []
