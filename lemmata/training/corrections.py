"""Reads a partly annotated corpus, and fills its gaps with a model's own labels."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lemmata.analyzer import Analyzer
from lemmata.document import ABSENT, Analysis, Tag
from lemmata.formats.gold import ANY, ANY_TAG, GoldWord, agrees, filled
from lemmata.formats.normalization import normalize
from lemmata.formats.reader import read_corpus
from lemmata.formats.sentence import CorpusSentence
from lemmata.formats.table import tag_parts
from lemmata.formats.tags import category

_MARKS = {"Corrected=Yes", "Confirmed=Yes"}  # in the MISC of the page's files
_MIN_FEATURELESS = 10  # words of a category, to show that it is written without features
_MIN_PAIR_SHARE = 0.01  # of an XPOS's words, for a UPOS whose tags are taken to cover it
_N_RANKED = 20


class Correction(NamedTuple):
    """A word as the user gave it, with `ANY` in its gaps, and what the model says of it."""

    form: str
    lemma: str
    tag: Tag
    ranking: Sequence[tuple[Analysis, float]]

    @property
    def is_annotated(self) -> bool:
        """Whether the user has said anything of the word."""
        return self.lemma != ANY or self.tag != ANY_TAG

    @property
    def guess(self) -> Analysis:
        """The model's best analysis."""
        return self.ranking[0][0]


class Corrected(NamedTuple):
    """A sentence of the corrections."""

    source: CorpusSentence
    words: list[Correction]


def read_corrections(files: Iterable[Path], encoding: str, analyzer: Analyzer) -> list[Corrected]:
    """Read each file once, and return the sentences in which something is annotated."""
    found = [s for file in files for s in _read_file(file, encoding, analyzer)]
    return [sentence for sentence in found if any(word.is_annotated for word in sentence.words)]


def _read_file(file: Path, encoding: str, analyzer: Analyzer) -> list[Corrected]:
    sentences = list(read_corpus([file], encoding))
    has_marks = any(any(_marks(sentence)) for sentence in sentences)
    found = []
    for sentence, choices in analyzer.choices(sentences, lambda s: s.forms):
        words = []
        for form, given, choice, is_marked in zip(
            sentence.forms, sentence.analyses, choices, _marks(sentence), strict=True
        ):
            if has_marks and not is_marked and given == choice.ranking[0][0]:
                given = Analysis(ABSENT, Tag(ABSENT, ABSENT, ABSENT))  # the model's own label
            lemma, *tag = (ANY if x == ABSENT else x for x in (given.lemma, *given.tag))
            ranking = choice.ranking
            words.append(
                Correction(normalize(form), lemma and normalize(lemma), Tag(*tag), ranking)
            )
        found.append(Corrected(sentence, words))
    # A whole ranking takes many times as long, and is needed only to replace the best analysis.
    corrected = (s for s in found if any(_needs_ranking(word, analyzer) for word in s.words))
    for (_, words), choices in analyzer.choices(corrected, lambda s: s.source.forms, ranked=True):
        for at, choice in enumerate(choices):
            words[at] = words[at]._replace(ranking=choice.ranking[:_N_RANKED])
    featureless = _featureless([word for sentence in found for word in sentence.words])
    for _, words in found:
        for at, word in enumerate(words):
            if word.tag.upos in featureless and not word.tag.feats:
                words[at] = word._replace(tag=word.tag._replace(feats=ABSENT))
    return found


def _needs_ranking(word: Correction, analyzer: Analyzer) -> bool:
    is_confirmed = agrees(word.tag, word.guess.tag) and word.lemma in (ANY, word.guess.lemma)
    return not is_confirmed and word.tag not in analyzer.corpus.tag_ids


def _marks(sentence: CorpusSentence) -> Iterator[bool]:
    misc = sentence.columns.index("MISC") if "MISC" in sentence.columns else None
    for row in sentence.word_rows:
        yield misc is not None and not _MARKS.isdisjoint(sentence.rows[row][misc].split("|"))


def _featureless(words: Sequence[Correction]) -> set[str]:
    """Return the UPOS values beside which a file's `_` in FEATS means "no features".

    The file must have features for most words that the model gives some, and none for most words
    of that UPOS.
    """
    tagged = [word for word in words if word.tag.upos]
    expected = [bool(word.tag.feats) for word in tagged if word.guess.tag.feats != ABSENT]
    if 2 * sum(expected) <= len(expected):
        return set()
    counts = Counter((word.tag.upos, bool(word.tag.feats)) for word in tagged)
    return {
        upos
        for upos, _ in counts
        if counts[upos, False] >= max(_MIN_FEATURELESS, counts[upos, True])
    }


class Completer:
    """Gives annotated words whole analyses, and adds to the model's tags those that they need."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._lemmatizer, self._corpus = analyzer.lemmatizer, analyzer.corpus
        self._counts = dict(zip(self._corpus.tags, self._corpus.tag_counts().tolist(), strict=True))
        self._parts = {tag: tag_parts(tag) for tag in self._corpus.tags}
        self._agreeing: dict[Tag, list[Tag]] = {}
        self._nearest: dict[tuple[Tag, Tag], Tag] = {}
        # Every tag, the new ones last, with the id of the old tag that is most like it.
        self.origins = dict(self._corpus.tag_ids)

    def complete(self, word: Correction) -> GoldWord:
        """Return a word with the model's likeliest values in its gaps."""
        sources = self._sources(word.tag)
        if all(word.tag) and word.tag in self._parts:
            origin = word.tag
        elif ranked := [a for a, _ in word.ranking if a.tag in sources]:
            origin = next((a for a in ranked if a.lemma == word.lemma), ranked[0]).tag
        else:
            key = word.tag, word.guess.tag
            if key not in self._nearest:
                given, guessed = map(tag_parts, key)
                self._nearest[key] = max(
                    sources,
                    key=lambda t: (len(self._parts[t] & given), -len(self._parts[t] ^ guessed)),
                )
            origin = self._nearest[key]
        tag = filled(word.tag, origin)
        if word.tag.upos and category(tag) not in self._corpus.tags_of and not word.tag.feats:
            tag = tag._replace(feats=ABSENT)  # another category's features would mean nothing
        self.origins.setdefault(tag, self._corpus.tag_ids[origin])
        return GoldWord(word.form, word.lemma or self.lemma(word.form, tag), tag)

    def lemma(self, form: str, tag: Tag) -> str:
        """Return the model's own lemma for a form with a tag, old or new."""
        return self._lemmatizer.lemmas[form, self.origins[tag]][0][0]

    def _sources(self, partial: Tag) -> list[Tag]:
        """Return the old tags that may fill a partial one's gaps: those that agree most with it."""
        if partial not in self._agreeing:
            xpos, upos = ANY_TAG._replace(xpos=partial.xpos), ANY_TAG._replace(upos=partial.upos)
            kept = [partial, partial._replace(feats=ANY), xpos, upos]
            kept = [tag for tag in kept if tag != ANY_TAG] + [ANY_TAG]
            found = [[tag for tag in self._counts if agrees(part, tag)] for part in kept]
            if partial.upos and partial.xpos and not partial.feats:
                # A few slips in the old corpus do not have the features that such words need.
                n_pair, n_xpos = (sum(map(self._counts.__getitem__, found[at])) for at in (0, 2))
                found = found[2:] if n_pair < _MIN_PAIR_SHARE * n_xpos else found
            self._agreeing[partial] = next(filter(None, found))
        return self._agreeing[partial]
