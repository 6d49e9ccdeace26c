"""Finds a text's language among some models, by naive Bayes over their own words."""

import json
import lzma
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from lemmata.document import Tag
from lemmata.errors import reading_model
from lemmata.lemmas.cache import FormCache
from lemmata.lemmas.corpus import CORPUS_FILE, CorpusWords
from lemmata.lemmas.dictionary import DICTIONARY_FILE, Dictionary
from lemmata.lemmas.folding import Folding
from lemmata.lemmas.lemmatizer import SETTINGS_FILE
from lemmata.model.folder import ModelFolder

COMMON_WORDS_FILE = "lemmas/common_words.json.xz"
START_CHARS = 2000  # of a text; the rest is not looked at

_OLD_CORPUS_FILE = "dictionary.json.xz"  # of format 1
_N_WORDS, _N_ENDINGS, _ENDING_LETTERS = 5000, 2000, 3
_UNSEEN_WORDS = 20_000  # are added to a corpus, or a tiny one would make all its words common
_N_CACHED = 1 << 15
# Log-probabilities and their differences, chosen on dev sets.
_FLOOR = -13.0  # of a word that a model lacks
_ENDING_FLOOR, _ENDING_WEIGHT = -10.0, 0.5
_LISTED = 3.0  # what a word of its dictionary adds for a model
_CLEAR_LEAD = 6.0  # with a smaller one, the dictionaries are asked
_FIRST_LEAD = 1.5  # that the first model starts with
_MAX_LOOK_UPS = 16
# The letters of a token, up to any clitic. An address, a handle or a number has none that count.
_WORD = re.compile(r"[^\w#@]*+([^\W\d_]++)(?:[-'’][^\W\d_]++)*+[\W\d]*+")

_fold = Folding({})


def common_words_file(corpus_file: bytes, plain_letters: Mapping[str, str]) -> bytes:
    """Return the content of `COMMON_WORDS_FILE`, which spares the detector reading the corpus."""
    return lzma.compress(json.dumps(_common_words(corpus_file, plain_letters)).encode())


def tags_of(folders: Sequence[ModelFolder]) -> list[Tag]:
    """Return the tags of all these models, without loading them."""
    with reading_model("corpus"):
        return [tag for f in folders for tag in CorpusWords.from_bytes(_corpus_file(f)).tags]


class LanguageDetector:
    """Tells which model a text suits best, whatever its case and accents. Threads may share it."""

    def __init__(self, folders: Sequence[ModelFolder]) -> None:
        """Of several models of one language, only the first is ever found."""
        firsts: dict[str, ModelFolder] = {}
        for folder in folders:
            firsts.setdefault(folder.card.language, folder)
        folders = list(firsts.values())
        self._names = [folder.name for folder in folders]
        self._common, self._dictionaries = zip(*map(_read, folders), strict=True)
        self._none = (0.0,) * len(folders)
        self._start = (_FIRST_LEAD, *self._none[1:])
        self._by_frequency = FormCache(self._frequency_scores, _N_CACHED)
        self._by_dictionary = FormCache(self._dictionary_scores, _N_CACHED)

    def model_of(self, text: str) -> str:
        """Return the name of a text's model. It is the first if the text is too short to tell."""
        tokens = text[:START_CHARS].split() or text.lstrip()[:START_CHARS].split()
        scores = _sums(self._start, *map(self._by_frequency.__getitem__, tokens))
        best, *others = sorted(scores, reverse=True)
        if others and best - others[0] < _CLEAR_LEAD:
            scores = _sums(scores, *map(self._by_dictionary.__getitem__, tokens[:_MAX_LOOK_UPS]))
            best = max(scores)
        return self._names[scores.index(best)]

    def _frequency_scores(self, token: str) -> Sequence[float]:
        """Score a token by how common it is in each corpus, or else by how common its ending is."""
        if not (word := _word_of(token)):
            return self._none
        key = _fold(word)
        scores = [common.get(key, 0.0) for common in self._common]
        if any(scores):
            return scores
        ending = f"-{key[-_ENDING_LETTERS:]}"
        return [common.get(ending, 0.0) for common in self._common]

    def _dictionary_scores(self, token: str) -> Sequence[float]:
        word = _word_of(token)
        if len(word) <= _ENDING_LETTERS:  # a large dictionary has most short strings
            return self._none
        key = _fold(word)
        return [
            _LISTED if key in common or (dictionary and dictionary.variants(word)) else 0.0
            for common, dictionary in zip(self._common, self._dictionaries, strict=True)
        ]


def _sums(*rows: Sequence[float]) -> list[float]:
    return list(map(sum, zip(*rows, strict=False)))


def _word_of(token: str) -> str:
    if token.isalpha():
        return token
    found = _WORD.fullmatch(_fold(token))  # folding takes off combining accents
    return found[1] if found else ""


def _corpus_file(folder: ModelFolder) -> bytes:
    return folder.read(CORPUS_FILE if folder.has(CORPUS_FILE) else _OLD_CORPUS_FILE)


def _read(folder: ModelFolder) -> tuple[dict[str, float], Dictionary | None]:
    """Return a model's common words, and its dictionary unless it has format 1."""
    with reading_model(f"folder {folder.path}"):
        letters, dictionary = {}, None
        if folder.has(DICTIONARY_FILE):
            letters = json.loads(folder.read(SETTINGS_FILE)).get("plain_letters", {})
            dictionary = Dictionary(folder.map(DICTIONARY_FILE), Folding(letters))
        if folder.has(COMMON_WORDS_FILE):
            return json.loads(lzma.decompress(folder.read(COMMON_WORDS_FILE))), dictionary
        return _common_words(_corpus_file(folder), letters), dictionary


def _common_words(corpus_file: bytes, plain_letters: Mapping[str, str]) -> dict[str, float]:
    """Return the commonest folded words and `-endings`, each with its log-odds against the floor.

    A word is there as it is typed without accents in either way: `fur` and `fuer`.
    """
    columns = json.loads(lzma.decompress(corpus_file))["columns"]
    counts: Counter[str] = Counter()
    for form, count in zip(columns["form"], columns["count"], strict=True):
        if form.isalpha():
            counts[form.lower()] += count
    own_fold = Folding(plain_letters)
    words: Counter[str] = Counter()
    for form, count in counts.most_common(_N_WORDS):
        words.update(dict.fromkeys((_fold(form), own_fold(form)), count))
    endings: Counter[str] = Counter()
    for ending, count in Counter(form[-_ENDING_LETTERS:] for form in counts).items():
        endings[f"-{_fold(ending)}"] += count
    n_words, n_forms = counts.total() + _UNSEEN_WORDS, len(counts) + _N_ENDINGS
    scores = {word: math.log(n / n_words) - _FLOOR for word, n in words.items()}
    for ending, n in endings.most_common(_N_ENDINGS):
        scores[ending] = _ENDING_WEIGHT * (math.log(n / n_forms) - _ENDING_FLOOR)
    return {key: round(score, 1) for key, score in scores.items() if score > 0}
