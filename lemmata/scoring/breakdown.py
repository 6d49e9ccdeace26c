"""Scores beyond accuracy: for each feature, and for the confidence."""

from collections import Counter, defaultdict
from typing import Any

from lemmata.document import Tag
from lemmata.formats.tags import category, parse_feats

GROUPS = ("all", "unseen", "ambiguous")
CATEGORY = "Category"
_N_BINS = 10

TagPair = tuple[str, Tag, Tag]  # the narrowest of the GROUPS, the gold tag and the one found


def f1(n_right: int, n_gold: int, n_found: int) -> float:
    """Return the F1 score in percent."""
    return round(200 * n_right / max(1, n_gold + n_found), 3)


def feature_scores(pairs: Counter[TagPair]) -> dict[str, Any]:
    """Score each feature and each of its values, as the restricted-CRF paper does.

    For accuracy, lacking a feature is a value like any other. F1 is over the words that have it, in
    the gold tag or in the one found.
    """
    words: Counter[str] = Counter()
    wrong: Counter[tuple[str, str]] = Counter()
    # For each feature and value: right, gold and found.
    counts: defaultdict[str, defaultdict[str, list[int]]]
    counts = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
    for (narrowest, *tags), n in pairs.items():
        gold, found = ({CATEGORY: category(tag)} | parse_feats(tag.feats) for tag in tags)
        for group in {"all", narrowest}:
            words[group] += n
            for name in gold | found:
                wrong[group, name] += n * (gold.get(name) != found.get(name))
        for column, values in enumerate(
            (gold.items() & found.items(), gold.items(), found.items())
        ):
            for name, value in values:
                counts[name][value][column] += n

    def scored(n_right: int, n_gold: int, n_found: int) -> dict[str, Any]:
        return {"words": n_gold, "f1": f1(n_right, n_gold, n_found)}

    return {
        name: scored(*map(sum, zip(*counts[name].values(), strict=True)))
        | {
            "accuracy": {
                g: round(100 - 100 * wrong[g, name] / words[g], 3) if words[g] else None
                for g in GROUPS
            },
            "values": {value: scored(*n) for value, n in sorted(counts[name].items())},
        }
        for name in sorted(counts, key=lambda name: (name != CATEGORY, name))
    }


def calibration(forecasts: Counter[tuple[float, bool]]) -> dict[str, float | None]:
    """Score the confidences, given how many words with each were right, and how many wrong."""
    gaps = [0.0] * _N_BINS
    for (confidence, right), n in forecasts.items():
        gaps[min(int(confidence * _N_BINS), _N_BINS - 1)] += n * (confidence - right)
    room, caught = forecasts.total() / 10, 0.0
    for confidence in sorted({confidence for confidence, _ in forecasts}):
        n_wrong = forecasts[confidence, False]
        n_words = n_wrong + forecasts[confidence, True]
        caught += n_wrong * max(0, min(1, room / n_words))  # ties share the last places
        room -= n_words
    n_errors = sum(n for (_, right), n in forecasts.items() if not right)
    return {
        "ece": round(sum(map(abs, gaps)) / max(1, forecasts.total()), 5),
        "errors_in_least_sure_tenth": round(100 * caught / n_errors, 3) if n_errors else None,
    }
