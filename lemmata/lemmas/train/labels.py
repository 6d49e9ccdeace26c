"""Learns what a dictionary's labels mean, from the words that the corpus has too."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from lemmata.document import Tag
from lemmata.formats.gold import GoldWord
from lemmata.formats.tags import category
from lemmata.lemmas.dictionary import KEPT, Dictionary
from lemmata.lemmas.labels import UNLISTED, LabelModel
from lemmata.lemmas.train.optimizer import minimize

_MAX_LABELS = 2500
_MIN_PART_WORDS = 3
_PENALTY = 0.5  # on the squares of the weights
_N_STEPS = 80
_NEGLIGIBLE = 0.03  # smaller weights become 0, which the file holds in no space


def learn_labels(
    words: Iterable[GoldWord], tags: Sequence[Tag], dictionary: Dictionary
) -> LabelModel:
    """Fit the model to distinct words, so that it suits the rare ones that it is used for."""
    tag_ids = {tag: number for number, tag in enumerate(tags)}
    counts: Counter[tuple[str, int]] = Counter()  # the tag is -1 where the lemma is wrong
    for form, lemma, tag in words:
        readings = dictionary.readings(form)
        if dictionary.has_words and not readings and form.isalpha():
            counts[UNLISTED, tag_ids[tag]] += 1
        # Of `Essen` and `essen`, the one that is spelled as the gold lemma is the right one.
        exact = any(reading.lemma == lemma for reading in readings)
        pairs = dict.fromkeys(reading[1:] for reading in readings)
        right = [b for a, b in pairs if a == lemma or (not exact and a.lower() == lemma.lower())]
        # Where a label names the tag's category, a label of another category is not meant.
        meant = [label for label in right if category(tag) in label.split()] or right
        counts.update((label, tag_ids[tag]) for label in meant)
        # A reading that is merely another word with this spelling is not wrong. One that takes
        # the right word apart in another way is.
        for found, label in pairs:
            if found.lower() != lemma.lower() and (not right or KEPT in "".join([label, *right])):
                counts[label, -1] += 1
    totals: Counter[str] = Counter()
    for (label, _), n in counts.items():
        totals[label] += n
    if not totals:
        return LabelModel(tags, [], None)
    labels = {label: row for row, (label, _) in enumerate(totals.most_common(_MAX_LABELS))}
    parts: Counter[str] = Counter()
    for label in labels:
        parts.update(dict.fromkeys(label.split(), totals[label]))
    model = LabelModel(tags, sorted(p for p, n in parts.items() if n >= _MIN_PART_WORDS), None)

    seen = np.zeros((len(labels), len(tags) + 1), dtype=np.float32)
    for (label, tag_id), n in counts.items():
        if label in labels:
            seen[labels[label], tag_id] = n
    inputs = np.zeros((len(labels), 1 + len(model.parts)), dtype=np.float32)
    for label, row in labels.items():
        inputs[row, model.rows(label)] = 1
    priors = np.stack(list(map(model.scores, labels)))
    membership = np.zeros((len(model.tag_parts), len(tags)), dtype=np.float32)
    membership[model.membership] = 1
    n_right, n_all = seen[:, :-1].sum(axis=1, keepdims=True), seen.sum(axis=1, keepdims=True)

    def gradient(weights: np.ndarray) -> np.ndarray:
        summed = inputs @ weights  # [labels, the tags' parts + 1]
        scores = summed[:, :-1] @ membership + priors
        shares = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
        of_tags = shares * (n_right / shares.sum(axis=1, keepdims=True)) - seen[:, :-1]
        of_right = n_all / (1 + np.exp(-summed[:, -1:].clip(-30, 30))) - n_right
        total: np.ndarray = inputs.T @ np.hstack([of_tags @ membership.T, of_right])
        total += _PENALTY * weights
        return total

    start = np.zeros((inputs.shape[1], len(membership) + 1), dtype=np.float32)
    weights = minimize(gradient, start, _N_STEPS, 0.5)
    weights = np.round(weights / _NEGLIGIBLE / 2) * np.float32(2 * _NEGLIGIBLE)
    return LabelModel(tags, list(model.parts), weights + 0)
