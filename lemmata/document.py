"""Plain data: what a corpus says of a word, and what an analyzer returns."""

import unicodedata
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

ABSENT = "_"
VERBS = ("VERB", "AUX")


class Tag(NamedTuple):
    """Holds the three CoNLL-U columns of a tag, with `ABSENT` for one that is empty."""

    upos: str
    xpos: str
    feats: str


class Analysis(NamedTuple):
    """Holds a lemma and its tag, which is all that a corpus or an engine says of a word."""

    lemma: str
    tag: Tag


@dataclass(slots=True)
class Alternative:
    """Holds one analysis that a word may have. `Word` describes the fields that they share."""

    lemma: str
    tags: list[str]
    upos: str | None
    xpos: str | None
    feats: dict[str, str]
    probability: float

    def to_dict(self) -> dict[str, Any]:
        """Return the fields by their names."""
        return {name: getattr(self, name) for name in self.__slots__}


@dataclass(slots=True)
class Word:
    """Holds one word of a text, with its lemma and tags.

    Attributes:
        form: The word as it is written; for a contraction, one of its words.
        lemma: Its dictionary form, as the model's corpus would give it.
        tags: Its tag as brackets, such as `["[/N]", "[Acc]"]`.
        upos, xpos: Its universal and its corpus's part of speech, or None if the corpus has none.
        feats: Its features, such as `{"Case": "Acc"}`.
        start, end: Its span in the text, in code points. A contraction's words share one.
        confidence: The probability that the lemma and all tags are right.
        known: Whether the form is in the gold training data or the lexicon.
        full_lemma: A verb's lemma with its separated particle (`aufgeben`); else the lemma.
        parts: The lemmas of a compound's parts (`["Kind", "Fahrrad"]`); empty for a simple word.
        alternatives: The likeliest analyses, best first, if they were asked for.
    """

    form: str
    lemma: str
    tags: list[str]
    upos: str | None
    xpos: str | None
    feats: dict[str, str]
    start: int
    end: int
    confidence: float
    known: bool
    full_lemma: str
    parts: list[str]
    alternatives: list[Alternative] | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the fields by their names, with `alternatives` only if they were asked for."""
        fields: dict[str, Any] = {  # spelled out, which is three times as fast as a loop
            "form": self.form,
            "lemma": self.lemma,
            "tags": self.tags,
            "upos": self.upos,
            "xpos": self.xpos,
            "feats": self.feats,
            "start": self.start,
            "end": self.end,
            "confidence": self.confidence,
            "known": self.known,
            "full_lemma": self.full_lemma,
            "parts": self.parts,
        }
        if self.alternatives is not None:
            fields["alternatives"] = [alternative.to_dict() for alternative in self.alternatives]
        return fields


# Most programs never read `parts`. So its slot may hold a function of the lemma, which the first
# read replaces by its result. It stays a field, for `repr`, `==`, pickle and `dataclasses.asdict`.
_get_parts, _set_parts = vars(Word)["parts"].__get__, vars(Word)["parts"].__set__


def _parts(word: Word) -> list[str]:
    """The lemmas of a compound's parts; empty for a simple word."""
    parts: list[str] = _get_parts(word)
    if callable(parts):
        _set_parts(word, parts := [*parts(word.lemma)])
    return parts


Word.parts = property(_parts, _set_parts)  # type: ignore[assignment,misc]


@dataclass
class Sentence:
    """Holds a sentence's `text` as it was written, its span from `start` to `end`, and `words`."""

    text: str
    start: int
    end: int
    words: list[Word]

    # The indices of the words that are part of a verb's `full_lemma`. It is no field of the JSON.
    particles = frozenset[int]()

    def terms(self, parts: bool = False) -> list[str]:
        """Return the full lemmas in lower case, without punctuation and separated particles.

        With `parts`, a compound's parts follow it.
        """
        words = self.words
        full_lemmas = [word.full_lemma for word in words]
        parts_of = (lambda at: words[at].parts) if parts else None
        return search_terms(full_lemmas, self.particles, parts_of)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields by their names, with a dict for each word."""
        words = [word.to_dict() for word in self.words]
        return {"text": self.text, "start": self.start, "end": self.end, "words": words}


@dataclass(slots=True)
class Document:
    """Holds a text's analyzed `sentences`, and names the `model` and `engine` that it got."""

    model: str
    engine: str
    sentences: list[Sentence]

    @property
    def words(self) -> list[Word]:
        """The words of all sentences, in order."""
        return [word for sentence in self.sentences for word in sentence.words]

    def terms(self, parts: bool = False) -> list[str]:
        """Return the search terms of all sentences: see `Sentence.terms`."""
        return [term for sentence in self.sentences for term in sentence.terms(parts)]

    def records(self) -> list[dict[str, Any]]:
        """Return a flat dict for each word, as `pandas.DataFrame` and `csv.DictWriter` take them.

        `sentence` and `word` count from 1. Each feature that any word has is a key of every dict.
        """
        no_feats = dict.fromkeys(sorted({name for word in self.words for name in word.feats}))
        records = []
        for number, sentence in enumerate(self.sentences, 1):
            for position, word in enumerate(sentence.words, 1):
                record = {"sentence": number, "word": position} | word.to_dict()
                record.pop("alternatives", None)
                record["tags"], record["parts"] = "".join(word.tags), " ".join(word.parts)
                record["feats"] = "|".join(map("=".join, word.feats.items()))
                record |= {n: word.feats.get(n) for n in no_feats if n not in record}
                records.append(record)
        return records

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON that `POST /analyze` answers with."""
        sentences = [sentence.to_dict() for sentence in self.sentences]
        return {"model": self.model, "engine": self.engine, "sentences": sentences}


def search_terms(
    full_lemmas: Sequence[str],
    particles: Container[int],
    parts_of: Callable[[int], Sequence[str]] | None,
) -> list[str]:
    """Return the terms of a sentence's words, which `particles` and `parts_of` know by index."""
    terms = []
    for at, lemma in enumerate(full_lemmas):
        if (lemma.isalnum() or _is_term(lemma)) and at not in particles:
            terms.append(lemma.replace("İ", "i").lower())  # which would add a second dot
            if parts_of:
                terms += map(str.lower, parts_of(at))
    return terms


def _is_term(lemma: str) -> bool:
    """Tell words, numbers, emoji and currency signs from punctuation, whatever their tags."""
    return any(c.isalnum() or unicodedata.category(c) in ("So", "Sc") for c in lemma)
