"""Splits tokens that are several words, in two levels (Branco and Silva).

Most are split by rule. A string that may also be one word is first tagged among its neighbours, by
a tagger that knows a contraction as one token with a composite tag such as ADP+DET.
"""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import compress, count
from typing import Self

import regex
from pydantic import BaseModel

from lemmata.hmm.tagger import HmmTagger
from lemmata.hmm.transitions import Transitions
from lemmata.lemmas.cache import MAX_WORD_CHARS, FormCache
from lemmata.lemmas.corpus import CorpusWords
from lemmata.lemmas.priors import TagPriors
from lemmata.model.folder import ModelFolder
from lemmata.text.language import Rules, plain_marks, spelling
from lemmata.text.lexicon import Lexicon
from lemmata.text.tokens import IsWord, any_of, in_any_case

CONTRACTIONS_FILE = "contractions/rules.json"
TAGGER_DICTIONARY_FILE = "contractions/dictionary.json.xz"
TAGGER_TRANSITIONS_FILE = "contractions/transitions.npz"
COMPOSITE = "+"  # the XPOS of a composite tag

_NAME_CONTEXT = 2
_BEAM = 3
_TAGGER_CACHE = 1 << 13
_SPLIT_CACHE = 1 << 15
_MAX_REWRITES = 4  # of one token

Words = tuple[str, ...]
Categories = Callable[[str], set[str]]  # the UPOS values that the dictionary has for a form


class ContractionRules(BaseModel):
    """How a model's training corpus treats contractions. Everything is in lower case."""

    follows_lists: bool  # False if it keeps the language's listed contractions whole
    splits: dict[str, Words]
    ambiguous: list[str]  # those that it also has as one word
    # Endings that it cuts off many words, each with its words and the UPOS of those it follows.
    enclitics: dict[str, tuple[Words, list[str]]]


class Splitter:
    """Finds the words of the tokens that have several."""

    def __init__(
        self,
        rules: Rules,
        learnt: ContractionRules,
        is_word: IsWord,
        categories: Categories,
        priors: TagPriors | None = None,
        transitions: Transitions | None = None,
    ) -> None:
        rules = rules if learnt.follows_lists else Rules()
        self._listed = learnt.splits | rules.contractions
        self._splits = [(regex.compile(split.pattern), split) for split in rules.splits]
        self._any_split = regex.compile(any_of(split.pattern for split in rules.splits))
        self._enclitics = learnt.enclitics
        self._endings = tuple(sorted(learnt.enclitics, key=len, reverse=True))
        self._is_word, self._categories = is_word, categories
        self._lexicon = Lexicon()
        self._is_composite = [tag.xpos == COMPOSITE for tag in priors.corpus.tags] if priors else []
        # Tagging is skipped where the tagger would have no one-word reading to choose.
        self._ambiguous = frozenset(
            form
            for form in learnt.ambiguous
            if not priors or not all(self._is_composite[n] for n in priors.of[form, False].shares)
        )
        self._tagger = None
        if priors and transitions:
            self._tagger = HmmTagger(transitions, priors, _BEAM, self._ambiguous)
        self._unambiguous = self._listed.keys() - self._ambiguous
        self._words = FormCache(self._split, _SPLIT_CACHE)

    @classmethod
    def load(
        cls, folder: ModelFolder, rules: Rules, is_word: IsWord, categories: Categories
    ) -> Self | None:
        """Open a model's splitter, or return None for a model that splits nothing."""
        if not folder.has(CONTRACTIONS_FILE):
            return None
        learnt = ContractionRules.model_validate_json(folder.read(CONTRACTIONS_FILE))
        if not folder.has(TAGGER_DICTIONARY_FILE):
            return cls(rules, learnt, is_word, categories)
        tokens = CorpusWords.from_bytes(folder.read(TAGGER_DICTIONARY_FILE))
        transitions = Transitions.from_bytes(folder.read(TAGGER_TRANSITIONS_FILE), tokens.tags)
        priors = TagPriors(tokens, n_cached=_TAGGER_CACHE)
        return cls(rules, learnt, is_word, categories, priors, transitions)

    def with_lexicon(self, lexicon: Lexicon) -> Self:
        """Return a splitter that leaves the lexicon's forms whole."""
        splitter = copy(self)
        splitter._lexicon = lexicon
        return splitter

    def split(self, tokens: Sequence[str]) -> dict[int, Words]:
        """Return the words of each token of a sentence that has several, by the token's place."""
        found = list(map(self._words.__getitem__, tokens))
        sure = () if self._lexicon.parts else self._unambiguous
        split = {}
        for at in compress(count(), found):
            if tokens[at] in sure or not self._is_one_word(tokens, at):
                split[at] = found[at]
        return split

    def _is_one_word(self, tokens: Sequence[str], at: int) -> bool:
        token = tokens[at]
        if self._lexicon.parts and token in self._lexicon:
            return True
        if token.isupper() and len(token) > 1 and token.isalpha():
            # DOS or AM among words in lower case is a name.
            around = tokens[max(0, at - _NAME_CONTEXT) : at + _NAME_CONTEXT + 1]
            words = [near for near in around if near[0].isalpha()]
            if 2 * sum(map(str.islower, words)) >= len(words):
                return True
        if (token.lower() if token.isalpha() else spelling(token)) not in self._ambiguous:
            return False
        if not self._tagger:
            return True
        first = max(0, at - 1)  # more tokens were no better on held-out Bosque sentences
        window = list(map(spelling, tokens[first : at + 2]))
        _, tags = list(self._tagger.tag(window))[at - first]
        return sum(-p if self._is_composite[tag_id] else p for tag_id, p in tags) > 0

    def _split(self, token: str) -> Words:
        """Return no words for a token that is one."""
        if len(token) > MAX_WORD_CHARS:
            return ()
        plain = token if token.isalpha() else plain_marks(token)
        lower = plain.lower()
        words = (
            self._listed.get(lower)
            or self._rewritten(lower if token.isupper() else plain)
            or self._cut_enclitic(lower)
        )
        if not words or token.islower():
            return words or ()
        if token.isupper() and len(token) > 1:
            return tuple(word.upper() for word in words)
        first = words[0]
        first = token[: len(first)] if lower.startswith(first) else first.capitalize()
        return (first, *words[1:])

    def _rewritten(self, token: str) -> Words | None:
        """Apply the rules' `splits` to a token, and again to the first word that they give."""
        if not self._any_split.fullmatch(token):
            return None
        words = [token]
        for _ in range(_MAX_REWRITES):
            if not (parts := self._rewritten_once(words[0])):
                break
            words[:1] = parts
        return tuple(map(str.lower, words)) if len(words) > 1 else None

    def _rewritten_once(self, token: str) -> list[str]:
        for pattern, split in self._splits:
            if (match := pattern.fullmatch(token)) and (words := match.expand(split.words).split()):
                if not split.ask_dictionary:
                    return words
                if self._is_word(words[0].lower()) and not in_any_case(self._is_word, token):
                    return words
        return []

    def _cut_enclitic(self, token: str) -> Words | None:
        """Cut a learnt ending off a token that is no word, or that is one with an apostrophe.

        An ending of letters alone must follow a known word of the right category.
        """
        if not token.endswith(self._endings):
            return None
        is_word = self._is_word(token)  # as `city's` is to Hunspell
        for ending in filter(token.endswith, self._endings):
            host, (words, categories) = token.removesuffix(ending), self._enclitics[ending]
            if "'" in ending and host[-1:].isalnum() and (not is_word or self._is_word(host)):
                return (host, *words)
            if len(host) > 1 and not is_word and self._categories(host).intersection(categories):
                return (host, *words)
        return None
