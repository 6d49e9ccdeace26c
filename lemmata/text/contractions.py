"""Splits tokens that are several words, in two levels (Branco and Silva).

Most are split by rule. A string that may also be one word is first tagged among its neighbours, by
a tagger that knows a contraction as one token with a composite tag such as ADP+DET.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

from pydantic import BaseModel

from lemmata.hmm.engine import HmmEngine
from lemmata.hmm.transitions import Transitions
from lemmata.lemmas.candidates import MAX_WORD_CHARS, CandidateGenerator
from lemmata.lemmas.dictionary import Dictionary
from lemmata.model.folder import ModelFolder
from lemmata.text.language import Clitics, Language

HABITS_FILE = "contractions/habits.json"
TAGGER_DICTIONARY_FILE = "contractions/dictionary.json.xz"
TAGGER_TRANSITIONS_FILE = "contractions/transitions.npz"
COMPOSITE = "+"  # the XPOS of a composite tag

_CONTEXT = 1  # tokens each side; more were slower and no better on held-out Bosque sentences
_NAME_CONTEXT = 2
_BEAM = 3
_TAGGER_CACHE = 2048

Words = tuple[str, ...]


class Habits(BaseModel):
    """How a model's training corpus treats contractions. Everything is in lower case."""

    follows_lists: bool  # False if it keeps the language's listed contractions whole
    splits: dict[str, Words]
    ambiguous: list[str]  # those that it also has as one word
    # Endings that it cuts off many words, each with its words and the UPOS of those it follows.
    enclitics: dict[str, tuple[Words, list[str]]]


def spelling(token: str) -> str:
    return token.lower().replace("’", "'").replace("‑", "-").replace("‐", "-")


class Splitter:
    def __init__(
        self,
        language: Language,
        habits: Habits,
        dictionary: Dictionary,
        tagger: CandidateGenerator | None,
        transitions: Transitions | None,
    ) -> None:
        self._language = language if habits.follows_lists else Language()
        self._splits = habits.splits | self._language.contractions
        self._enclitics = {} if self._language.clitics else habits.enclitics
        self._dictionary = dictionary
        self._tagger = HmmEngine(transitions, tagger, _BEAM) if tagger and transitions else None
        # Tagging is skipped where the tagger would have no one-word reading to choose.
        self._ambiguous = frozenset(
            form
            for form in habits.ambiguous
            if not tagger
            or any(a.tag.xpos != COMPOSITE for a in tagger.candidates(form).log_priors)
        )
        self._words = lru_cache(maxsize=1 << 13)(self._split)

    @classmethod
    def load(cls, folder: ModelFolder, language: Language, dictionary: Dictionary) -> Self | None:
        """None for a model that splits nothing."""
        if HABITS_FILE not in folder.card.files:
            return None
        habits = Habits.model_validate_json(folder.read(HABITS_FILE))
        if TAGGER_DICTIONARY_FILE not in folder.card.files:
            return cls(language, habits, dictionary, None, None)
        tokens = Dictionary.from_bytes(folder.read(TAGGER_DICTIONARY_FILE))
        transitions = Transitions.from_bytes(folder.read(TAGGER_TRANSITIONS_FILE), tokens.tags)
        tagger = CandidateGenerator(tokens, n_cached=_TAGGER_CACHE)
        return cls(language, habits, dictionary, tagger, transitions)

    def split(self, tokens: Sequence[str]) -> dict[int, Words]:
        """The words of each token of a sentence that has several, by the token's place."""
        return {
            at: words
            for at, token in enumerate(tokens)
            if len(token) <= MAX_WORD_CHARS
            and (words := self._words(token))
            and not self._is_one_word(tokens, at)
        }

    def _is_one_word(self, tokens: Sequence[str], at: int) -> bool:
        token = tokens[at]
        first = max(0, at - _CONTEXT)
        if token.isupper() and len(token) > 1 and "-" not in token:
            # DOS or AM among words in lower case is a name.
            around = tokens[max(0, at - _NAME_CONTEXT) : at + _NAME_CONTEXT + 1]
            words = [near for near in around if near[0].isalpha()]
            if 2 * sum(map(str.islower, words)) >= len(words):
                return True
        if spelling(token) not in self._ambiguous:
            return False
        if not self._tagger:
            return True
        window = list(map(spelling, tokens[first : at + _CONTEXT + 1]))
        ranking = self._tagger.analyze([window])[at - first].ranking
        return sum(p if analysis.tag.xpos != COMPOSITE else -p for analysis, p in ranking) > 0

    def _split(self, token: str) -> Words | None:
        lower = spelling(token)
        words = self._splits.get(lower)
        if not words and "-" in lower and self._language.clitics:
            # A capital after the hyphen marks a name, as in Série-A.
            is_name = not token.isupper() and token.replace("‑", "-").rpartition("-")[2].istitle()
            words = None if is_name else _cut_clitics(lower, self._language.clitics)
        elif not words and self._enclitics and not self._dictionary.lookup(lower):
            words = self._cut_learned(lower)
        if not words or token.islower():
            return words
        if token.isupper() and len(token) > 1:
            return tuple(word.upper() for word in words)
        first = words[0]
        first = token[: len(first)] if lower.startswith(first) else first.capitalize()
        return (first, *words[1:])

    def _cut_learned(self, token: str) -> Words | None:
        """An unknown token that is a known word of the right kind, and then an enclitic."""
        for cut in range(2, len(token)):
            if found := self._enclitics.get(token[cut:]):
                words, kinds = found
                if any(a.tag.upos in kinds for a in self._dictionary.lookup(token[:cut])):
                    return (token[:cut], *words)
        return None


def _cut_clitics(token: str, clitics: Clitics) -> Words | None:
    """`vê-las` is `vê las`, and `afirmá-lo-ia` is `afirmaria lo`, as in Bosque."""
    parts = token.split("-")
    ending = parts.pop() if len(parts) > 2 and parts[-1] in clitics.endings else ""
    pronouns: Words = ()
    while len(parts) > 1 and (
        parts[-1] in clitics.pronouns
        or parts[-1] in clitics.fused
        or (pronouns and parts[-1] in clitics.shortened)
    ):
        part = parts.pop()
        part = clitics.shortened.get(part, part) if pronouns else part
        pronouns = (*clitics.fused.get(part, [part]), *pronouns)
    verb = "-".join(parts)
    if not (pronouns and len(verb) > 1 and verb.replace("-", "").isalpha()):
        return None
    if ending:
        if verb[-1] not in clitics.stem_ends:
            return None
        verb = verb[:-1] + clitics.stem_ends[verb[-1]] + ending
    return (verb, *pronouns)
