"""Joins a verb with its separated particle: `ruft ... an` is `anrufen`, `ment el` is `elmegy`."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lemmata.document import Tag
from lemmata.formats.table import tag_parts
from lemmata.formats.tags import category
from lemmata.lemmas.formation import ParticleRules
from lemmata.lemmas.sources import Sources

_MAX_AHEAD = 12  # words from a particle to the infinitive after its auxiliary
_CLAUSE_MARKS = frozenset(",;:()[]–—-.!?…")
_OPENING_MARKS = frozenset("\"'„‚»«“([/:#@§$€")
_N_CACHED = 1 << 12


class _Roles(NamedTuple):
    """What a word with some tag may be to a particle."""

    precedes: bool
    follows: bool
    is_infinitive: bool
    subordinates: bool
    is_particle: bool
    may_be_stranded: bool
    ends_clause: bool


class _Words(NamedTuple):
    forms: Sequence[str]
    lemmas: Sequence[str]
    roles: Sequence[_Roles]


class ParticleJoiner:
    """Finds each particle's verb by where it stands, and asks the dictionary about the two."""

    def __init__(self, sources: Sources, rules: ParticleRules) -> None:
        self._sources, self._rules = sources, rules
        self._roles = lru_cache(_N_CACHED)(self._read_roles)

    def join(
        self, forms: Sequence[str], lemmas: Sequence[str], tags: Sequence[Tag]
    ) -> tuple[Sequence[str], frozenset[int]]:
        """Return a sentence's full lemmas, and the indices of the particles that have a verb."""
        rules, joined = self._rules, set()
        if not (rules.tags or rules.stranded):
            return lemmas, frozenset()
        words = _Words(forms, lemmas, list(map(self._roles, tags)))
        full_lemmas = list(lemmas)
        for at, roles in enumerate(words.roles):
            is_tagged = roles.is_particle
            if not (is_tagged or (lemmas[at] in rules.stranded and self._is_stranded(words, at))):
                continue
            if self._is_idiom(forms, at):
                continue
            particle = lemmas[at].lower()
            for rank, verb_at in enumerate(self._candidates(words, at)):
                verb = lemmas[verb_at]
                is_auxiliary = verb in rules.auxiliaries
                if full_lemmas[verb_at] != verb or (is_auxiliary and not is_tagged):
                    continue
                is_sure = is_tagged and not rank and not is_auxiliary
                if self._is_word(particle + verb, category(tags[verb_at])) or (
                    is_sure and self._may_coin(particle, verb)
                ):
                    full_lemmas[verb_at] = particle + verb
                    joined.add(at)
                    break
        return full_lemmas, frozenset(joined)

    def _is_stranded(self, words: _Words, at: int) -> bool:
        """Tell whether a word such as a preposition ends its clause."""
        if not words.roles[at].may_be_stranded:
            return False
        if at + 1 == len(words.forms) or words.roles[at + 1].ends_clause:
            return True
        following = words.forms[at + 1]
        return not (following[0].isalnum() or following[0] in _OPENING_MARKS)

    def _is_idiom(self, forms: Sequence[str], at: int) -> bool:
        form = forms[at].lower()
        return any(
            idiom == tuple(map(str.lower, forms[at - place : at - place + len(idiom)]))
            for idiom in self._rules.idioms
            for place, own in enumerate(idiom)
            if own == form
        )

    def _may_coin(self, particle: str, verb: str) -> bool:
        """Tell whether the two make a verb even though the dictionary lacks it."""
        rules = self._rules
        return particle in rules.productive and not verb.startswith(tuple(rules.inseparable))

    def _candidates(self, words: _Words, at: int) -> Iterator[int]:
        """Yield the verbs that the particle at `at` may belong to, the likeliest first."""
        before = self._before(words, at)
        after = self._after(words, at)
        if before is None or after is None:
            yield from (verb for verb in (before, after) if verb is not None)
            return
        is_next = all(form.lower() in self._rules.clitics for form in words.forms[before + 1 : at])
        is_far = not is_next and self._rules.prefers_following
        helps = words.lemmas[before] in self._rules.auxiliaries and not is_next
        yield from (after, before) if is_far or helps else (before, after)

    def _before(self, words: _Words, at: int) -> int | None:
        """Find the nearest verb before a particle, passing over subordinate clauses."""
        rules = self._rules
        held = None  # the verb of an earlier clause, until its start shows what kind it is
        is_own_clause = True
        for here in range(at - 1, max(0, at - rules.reach) - 1, -1):
            roles = words.roles[here]
            if words.forms[here] in _CLAUSE_MARKS:
                if held is not None or not rules.subordinators:
                    break
                is_own_clause = False
            elif roles.subordinates and not is_own_clause:
                held = None
            elif roles.precedes and words.forms[here].lower() not in rules.clitics:
                if is_own_clause:
                    return here
                held = here if held is None else held
        return held

    def _after(self, words: _Words, at: int) -> int | None:
        """Find the verb right after a particle, or the infinitive that this verb helps."""
        rules, found = self._rules, None
        for here in range(at + 1, min(len(words.forms), at + _MAX_AHEAD)):
            form, lemma, roles = words.forms[here], words.lemmas[here], words.roles[here]
            if form in _CLAUSE_MARKS:
                break
            if form.lower() in rules.clitics:
                continue
            if roles.follows if found is None else roles.is_infinitive:
                found = here
                if lemma not in rules.auxiliaries:
                    break
            elif found is None and lemma not in rules.auxiliaries:
                break
        return found

    def _is_word(self, lemma: str, name: str) -> bool:
        return bool(self._sources.n_forms(lemma, name) or self._sources.is_listed(lemma, name))

    def _read_roles(self, tag: Tag) -> _Roles:
        rules = self._rules
        kinds = rules.preceding_verbs, rules.following_verbs, rules.infinitives, rules.subordinators
        others = [_has_any(tag, names) for names in kinds]
        is_particle = _has_any(tag, rules.tags) and not any(others)  # not a verb with its prefix
        places = (_has_any(tag, names) for names in (rules.stranded_tags, rules.clause_ends))
        return _Roles._make([*others, is_particle, *places])


def _has_any(tag: Tag, names: Collection[str]) -> bool:
    return any(tag_parts(tag).issuperset(name.split("+")) for name in names)
