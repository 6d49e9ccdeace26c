"""Finds where corrections overrule a model's corpus, and rewrites old words to suit them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lemmata.document import Tag
from lemmata.formats.gold import ANY_TAG, GoldWord, agrees, filled
from lemmata.formats.tags import category
from lemmata.training.corrections import Completer, Correction

_MIN_CORRECTIONS = 3  # to overrule a reading that is merely one of several
_MIN_FORMS = 3  # to overrule a tag for all words
_MIN_TAG_SHARE = 0.6  # of the words that the model gave a tag, for the one that replaces it
_MIN_CORRECTED = 0.75  # of a form's annotated words; if more are confirmed, the context decides
_USUAL_SHARE = 0.02  # of a form's occurrences in the old corpus, for a tag that it is known to have


class _Change(NamedTuple):
    given: Tag  # partial
    whole: Tag


class Conventions:
    """Holds what the corrections say beyond their own sentences.

    Most corrections choose among a form's usual readings, which only the context can tell apart,
    and those change nothing here. Others show that the model's answer is not wanted at all:

    - a tag, if the words that got it are mostly corrected to one other tag;
    - a form's tag, if it is corrected to one that the form hardly had, or again and again.
      If such words also get other tags, the old one is disputed, and only the corrections teach;
    - a form's lemma, if it is corrected more often than it is confirmed.
    """

    def __init__(
        self,
        words: Iterable[tuple[Correction, GoldWord]],
        completer: Completer,
        old: Mapping[GoldWord, int],
    ) -> None:
        """`words` pairs each word of the text with its completion; `old` is the model's corpus."""
        self._tag_set = completer.origins
        by_tag: defaultdict[Tag, list[tuple[Correction, Tag]]] = defaultdict(list)
        by_form: defaultdict[tuple[str, ...], list[tuple[Correction, Tag]]] = defaultdict(list)
        lemmas: defaultdict[tuple[str, object, str], Counter[str]] = defaultdict(Counter)
        for word, whole in words:
            by_tag[word.guess.tag].append((word, whole.tag))
            by_form[word.form, *word.guess.tag[:2]].append((word, whole.tag))
            if word.lemma:
                own = completer.lemma(word.form, whole.tag)
                for kind in (whole.tag[:2], category(whole.tag)):
                    lemmas[word.form, kind, own][word.lemma] += 1
        # A tie goes to the correction.
        self._lemmas = {
            key: max(found, key=lambda lemma: (found[lemma], lemma != key[-1]))
            for key, found in lemmas.items()
        }
        self.settled = {key[0] for key, lemma in self._lemmas.items() if lemma != key[-1]}

        self._tags: dict[Tag, Tag] = {}
        for guess, found in by_tag.items():
            [(tag, n)] = Counter(tag for _, tag in found).most_common(1)
            forms = {word.form.lower() for word, other in found if other == tag}
            if tag != guess and len(forms) >= _MIN_FORMS and n >= _MIN_TAG_SHARE * len(found):
                self._tags[guess] = tag

        readings: defaultdict[str, Counter[Tag]] = defaultdict(Counter)
        for (form, _, tag), count in old.items():
            readings[form][tag] += count
        self._of_forms: dict[tuple[str, ...], _Change] = {}
        self._disputed: dict[tuple[str, ...], int] = {}  # with how many words are annotated
        for key, found in by_form.items():
            annotated = [(word, tag) for word, tag in found if word.tag != ANY_TAG]
            changes = [_Change(w.tag, tag) for w, tag in annotated if tag != w.guess.tag]
            if change := _overruling(changes, len(found), readings[key[0]]):
                if sum(c.given == change.given for c in changes) >= _MIN_CORRECTED * len(annotated):
                    self._of_forms[key] = change
                else:
                    self._disputed[key] = len(annotated)

    def counts(self, old: Mapping[GoldWord, int]) -> Counter[GoldWord]:
        """Translate a corpus's counts. A disputed reading counts no more than its corrections."""
        counts: Counter[GoldWord] = Counter()
        for word, count in old.items():
            most = self._disputed.get((word.form, *word.tag[:2]), count)
            counts[self.translate(word)] += min(count, most)
        return counts

    def rehearsed(self, word: GoldWord) -> GoldWord:
        """Translate a label of the old model. A disputed one is left open."""
        if word.tag == ANY_TAG or (word.form, *word.tag[:2]) in self._disputed:
            return word._replace(tag=ANY_TAG)
        return self.translate(word)

    def translate(self, word: GoldWord) -> GoldWord:
        """Return an old word as the corrections would have it."""
        form, lemma, tag = word
        if change := self._of_forms.get((form, *tag[:2])):
            tag = filled(change.given, tag)
            tag = tag if tag in self._tag_set else change.whole
        else:
            tag = self._tags.get(tag, tag)
        of_category = self._lemmas.get((form, category(tag), lemma), lemma)
        return GoldWord(form, self._lemmas.get((form, tag[:2], lemma), of_category), tag)


def _overruling(changes: list[_Change], n_words: int, old: Counter[Tag]) -> _Change | None:
    """Return a form's commonest correction, unless that only chooses among its `old` readings."""
    for given, n in Counter(change.given for change in changes).most_common(1):
        n_usual = sum(count for tag, count in old.items() if agrees(given, tag))
        if n_usual <= _USUAL_SHARE * old.total() or (n >= _MIN_CORRECTIONS and 2 * n > n_words):
            return Counter(c for c in changes if c.given == given).most_common(1)[0][0]
    return None
