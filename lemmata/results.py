"""Joins a segment and an engine's choices, and adds what the language's word formation says."""

from functools import lru_cache

from lemmata.analyzed import Analyzed, TagFields
from lemmata.choices import Choices
from lemmata.document import ABSENT, Tag
from lemmata.formats.tags import brackets, parse_feats
from lemmata.lemmas.compounds import CompoundSplitter
from lemmata.lemmas.formation import FormationRules
from lemmata.lemmas.particles import ParticleJoiner
from lemmata.lemmas.sources import Sources
from lemmata.text.segmenter import Segment


class SentenceBuilder:
    """Builds the results of one model. Threads may share it."""

    def __init__(self, sources: Sources, rules: FormationRules) -> None:
        self._particles = ParticleJoiner(sources, rules.particles)
        self._compounds = CompoundSplitter(sources, rules.compounds)
        self._fields = lru_cache(16384)(self._read_fields)

    def build(self, segment: Segment, choices: Choices, alternatives: int) -> Analyzed:
        """Make the result of a sentence, with `alternatives` analyses listed for each word."""
        full_lemmas, particles = self._particles.join(segment.forms, choices.lemmas, choices.tags)
        return Analyzed(*segment, choices, full_lemmas, particles, alternatives, self._fields)

    def _read_fields(self, tag: Tag) -> TagFields:
        upos = None if tag.upos == ABSENT else tag.upos
        xpos = None if tag.xpos == ABSENT else tag.xpos
        split = self._compounds.splitter_of(tag)
        return TagFields(list(brackets(tag)), upos, xpos, parse_feats(tag.feats), split)
