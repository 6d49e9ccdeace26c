"""Accuracy on gold words: Ugray's four measures, and those of the CoNLL 2018 shared task."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from lemmata.document import ABSENT, Analysis, Tag
from lemmata.formats.tags import brackets, format_feats, parse_feats
from lemmata.scoring.breakdown import GROUPS, TagPair, calibration, feature_scores

# The CoNLL 2018 scorer compares these features and ignores all others, such as Number[psor].
_UNIVERSAL_FEATURES = frozenset(
    "PronType NumType Poss Reflex Foreign Abbr Gender Animacy Number Case Definite Degree "  # noqa: SIM905
    "VerbForm Mood Tense Aspect Voice Evident Polarity Person Polite".split()
)


@lru_cache(maxsize=16384)
def _universal(tag: Tag) -> Tag:
    feats = parse_feats(tag.feats)
    return tag._replace(
        feats=format_feats({n: feats[n] for n in feats.keys() & _UNIVERSAL_FEATURES})
    )


# An analysis is right by a measure if it shows the same as the gold one.
MEASURES: dict[str, Callable[[Analysis], object]] = {
    "Tag-Full": lambda a: brackets(a.tag),
    "Tag-First": lambda a: brackets(a.tag)[0],
    "Lemma-Strict": lambda a: a.lemma,
    "Lemma-CI": lambda a: a.lemma.lower(),
    "UPOS": lambda a: a.tag.upos,
    "XPOS": lambda a: a.tag.xpos,
    "FEATS": lambda a: a.tag.feats,
    "UFeats": lambda a: _universal(a.tag).feats,
    "AllTags": lambda a: _universal(a.tag),
    "All": lambda a: a,
}


class Scorer:
    """Counts right and wrong analyses, word by word."""

    def __init__(self) -> None:
        self._words: Counter[str] = Counter()
        self._wrong: Counter[tuple[str, str]] = Counter()
        self._tag_pairs: Counter[TagPair] = Counter()
        self._forecasts: Counter[tuple[float, bool]] = Counter()
        self._tag_errors: Counter[tuple[str, str]] = Counter()
        self._lemma_errors: Counter[tuple[str, str, str]] = Counter()

    def add(
        self,
        form: str,
        gold: Analysis,
        found: Analysis,
        confidence: float,
        n_training_analyses: int,
    ) -> None:
        """Count one word. `n_training_analyses` says whether it is unseen or ambiguous."""
        if gold.lemma == ABSENT:  # the corpus gives none, so none is wrong
            found = found._replace(lemma=ABSENT)
        groups = ["all"]
        if n_training_analyses != 1:
            groups.append("ambiguous" if n_training_analyses else "unseen")
        self._words.update(groups)
        self._tag_pairs[groups[-1], gold.tag, found.tag] += 1
        self._forecasts[round(confidence, 4), found == gold] += 1
        if found == gold:
            return
        for name, view in MEASURES.items():
            if view(gold) != view(found):
                self._wrong.update((group, name) for group in groups)
        if gold.tag != found.tag:
            self._tag_errors[_describe(gold.tag), _describe(found.tag)] += 1
        if gold.lemma != found.lemma:
            self._lemma_errors[form, gold.lemma, found.lemma] += 1

    def scores(self) -> dict[str, dict[str, float | None]]:
        """Return each group's number of words, and each measure in percent (None if empty)."""
        return {
            group: {"words": self._words[group]}
            | {name: self._percent(group, name) for name in MEASURES}
            for group in GROUPS
        }

    def features(self) -> dict[str, Any]:
        """Return the scores of each feature."""
        return feature_scores(self._tag_pairs)

    def calibration(self) -> dict[str, float | None]:
        """Return the scores of the confidences."""
        return calibration(self._forecasts)

    def n_right(self) -> dict[str, int]:
        """Return the number of words that are right by each measure."""
        return {name: self._words["all"] - self._wrong["all", name] for name in MEASURES}

    def errors(self, n: int) -> dict[str, list[dict[str, Any]]]:
        """Return the `n` commonest errors in tags, and in lemmas."""
        return {
            "tags": [
                {"count": count, "gold": gold, "predicted": found}
                for (gold, found), count in self._tag_errors.most_common(n)
            ],
            "lemmas": [
                {"count": count, "form": form, "gold": gold, "predicted": found}
                for (form, gold, found), count in self._lemma_errors.most_common(n)
            ],
        }

    def _percent(self, group: str, measure: str) -> float | None:
        words = self._words[group]
        return round(100 * (1 - self._wrong[group, measure] / words), 3) if words else None


def _describe(tag: Tag) -> str:
    return " ".join(part for part in tag if part != ABSENT)
