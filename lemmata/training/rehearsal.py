"""What an adapted model rehearses, so that it does not forget: users lack its corpus."""

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path

from lemmata.analyzer import Analyzer
from lemmata.document import Analysis, Tag
from lemmata.formats.gold import ANY_TAG, GoldWord
from lemmata.formats.synthetic import SyntheticCorpus
from lemmata.formats.tags import category

_MIN_CONFIDENCE = 0.7  # of a label that is rehearsed
_FLATTENING = 0.6  # the power of a word's count by which it is drawn
# The chances that a word is drawn for any tag, or for its place's category, and not for its tag.
_ANY_TAG, _OF_CATEGORY = 0.05, 0.15
_REPEATED = 0.3  # the chance that a corrected sentence follows a rehearsed one


def own_label(form: str, ranking: Sequence[tuple[Analysis, float]]) -> GoldWord:
    """Return a word as the model labels it. Where that is unsure, the tag is left open."""
    (lemma, tag), confidence = ranking[0]
    return GoldWord(form, lemma, tag if confidence >= _MIN_CONFIDENCE else ANY_TAG)


def made_up_sentences(
    analyzer: Analyzer,
    counts: Mapping[GoldWord, int],
    patterns: Sequence[Sequence[Tag]],
    n_words: int,
    seed: int,
) -> list[list[GoldWord]]:
    """Fill sequences of tags with the corpus's words, and let the model label the result.

    This is pseudo-rehearsal (Robins 1995). Most words fit their place; the others bring in the
    tags that the patterns lack.
    """
    groups: defaultdict[Tag | str, list[GoldWord]] = defaultdict(list)
    for word in counts:
        for key in (word.tag, category(word.tag)):
            groups[key].append(word)
    weights = {
        key: list(accumulate(counts[word] ** _FLATTENING for word in words))
        for key, words in groups.items()
    }
    rng, tags = random.Random(seed), list(dict.fromkeys(word.tag for word in counts))

    def draw(tag: Tag) -> GoldWord:
        chance = rng.random()
        if chance < _ANY_TAG or tag not in groups:
            tag = rng.choice(tags)
        key = category(tag) if chance > 1 - _OF_CATEGORY else tag
        return rng.choices(groups[key], cum_weights=weights[key])[0]

    def label(drawn: GoldWord, ranking: Sequence[tuple[Analysis, float]]) -> GoldWord:
        """Where an odd context misleads the model into another category, the corpus is right."""
        seen = {category(tag) for _, tag in analyzer.corpus.lookup(drawn.form)}
        is_misled = seen and category(ranking[0][0].tag) not in seen
        return drawn if is_misled else own_label(drawn.form, ranking)

    sentences = []
    while n_words > 0:
        first, *rest = map(draw, rng.choice(patterns))
        sentences.append([first._replace(form=first.form[0].upper() + first.form[1:]), *rest])
        n_words -= len(sentences[-1])
    return [
        [label(word, choice.ranking) for word, choice in zip(words, choices, strict=True)]
        for words, choices in analyzer.choices(sentences, lambda words: [w.form for w in words])
    ]


class Rehearsal(SyntheticCorpus):
    """Streams labelled sentences in the corrections' conventions, with the corrections among them.

    So even a few corrections come up often, and as words that the model knows.
    """

    def __init__(
        self,
        source: SyntheticCorpus | list[list[GoldWord]],
        translate: Callable[[GoldWord], GoldWord],
        corrected: Sequence[list[GoldWord]],
    ) -> None:
        self.path = Path("the rehearsal") if isinstance(source, list) else source.path
        self._source, self._translate, self._corrected = source, translate, corrected

    def checksum(self) -> str:
        """Return a digest of the sentences."""
        if isinstance(self._source, list):
            return hashlib.sha256(json.dumps(self._source).encode()).hexdigest()
        return self._source.checksum()

    def sentences(self, rng: random.Random | None = None) -> Iterator[list[GoldWord]]:
        """Yield each sentence of the source once. With `rng`, corrections come between them."""
        source = self._source
        for words in source if isinstance(source, list) else source.sentences(rng):
            yield list(map(self._translate, words))
            if rng and self._corrected and rng.random() < _REPEATED:
                yield rng.choice(self._corrected)
