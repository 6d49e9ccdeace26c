"""An analyzed sentence in columns. Writers and `terms` read it without making any `Word`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lemmata.choices import Choices
from lemmata.document import Alternative, Sentence, Tag, Word, search_terms


class TagFields(NamedTuple):
    """What the words with one tag have in common. `Word` describes the first four."""

    tags: list[str]
    upos: str | None
    xpos: str | None
    feats: dict[str, str]
    split: Callable[[str], Sequence[str]] | None  # gives a lemma's parts, if it may have any


@dataclass(slots=True)
class Analyzed:
    """Holds a sentence's text and a column for each thing that is known of its words."""

    text: str
    start: int
    forms: Sequence[str]
    spans: Sequence[tuple[int, int]]
    choices: Choices
    full_lemmas: Sequence[str]
    particles: frozenset[int]  # the words that are part of a verb's full lemma
    n_alternatives: int  # that each word is to list
    fields_of: Callable[[Tag], TagFields]

    def confidences(self) -> list[float]:
        """Return the words' confidences."""
        return _rounded(self.choices.probabilities)

    def terms(self, parts: bool = False) -> list[str]:
        """Return what `Sentence.terms` would."""
        return search_terms(self.full_lemmas, self.particles, self._parts if parts else None)

    def sentence(self) -> Sentence:
        """Make the `Sentence` that a user gets."""
        choices = self.choices
        columns = zip(
            self.forms, choices.lemmas, map(self.fields_of, choices.tags), self.spans,
            self.confidences(), choices.known, self.full_lemmas, strict=True,
        )  # fmt: skip
        words = [
            Word(
                form, lemma, tags.copy(), upos, xpos, feats.copy(), start, end, confidence, known,
                full, split or [],
            )
            for form, lemma, (tags, upos, xpos, feats, split), (start, end), confidence, known, full
            in columns
        ]  # fmt: skip
        for at, word in enumerate(words if self.n_alternatives else ()):
            word.alternatives = self._alternatives(at)
        sentence = Sentence(self.text, self.start, self.start + len(self.text), words)
        if self.particles:
            sentence.particles = self.particles
        return sentence

    def _parts(self, at: int) -> Sequence[str]:
        split = self.fields_of(self.choices.tags[at]).split
        return split(self.choices.lemmas[at]) if split else ()

    def _alternatives(self, at: int) -> list[Alternative]:
        analyses, probabilities = zip(*self.choices[at].ranking[: self.n_alternatives], strict=True)
        found = []
        for (lemma, tag), probability in zip(analyses, _rounded(probabilities), strict=True):
            tags, upos, xpos, feats, _ = self.fields_of(tag)
            found.append(Alternative(lemma, tags.copy(), upos, xpos, feats.copy(), probability))
        return found


def _rounded(probabilities: Sequence[float]) -> list[float]:
    return [(p * 1e4 + 0.5) // 1 / 1e4 for p in probabilities]  # `round` takes four times as long
