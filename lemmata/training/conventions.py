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
_USUAL_SHARE = 0.02  # of a form's occurrences in the old corpus, for a tag that it is known to have


class _Change(NamedTuple):
    given: Tag  # partial
    whole: Tag


class Conventions:
    """Holds what the corrections say beyond their own sentences.

    Most corrections choose among a form's usual readings, which only the context can tell apart,
    and those change nothing here. Others show that the model's answer is not wanted at all:

    - a tag, if the words that got it are mostly corrected to one other tag;
    - a form's tag, if it is corrected to one that the form hardly had, or again and again;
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
        lemmas: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for word, whole in words:
            by_tag[word.guess.tag].append((word, whole.tag))
            by_form[word.form, *word.guess.tag[:2]].append((word, whole.tag))
            if word.lemma:
                own = completer.lemma(word.form, whole.tag)
                lemmas[word.form, category(whole.tag), own][word.lemma] += 1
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
        for key, found in by_form.items():
            if change := _overruling(found, readings[key[0]]):
                self._of_forms[key] = change

    def translate(self, word: GoldWord) -> GoldWord:
        """Return an old word as the corrections would have it."""
        form, lemma, tag = word
        if change := self._of_forms.get((form, *tag[:2])):
            tag = filled(change.given, tag)
            tag = tag if tag in self._tag_set else change.whole
        else:
            tag = self._tags.get(tag, tag)
        lemma = self._lemmas.get((form, category(tag), lemma), lemma)
        return GoldWord(form, lemma, tag)


def _overruling(found: list[tuple[Correction, Tag]], old: Counter[Tag]) -> _Change | None:
    """Return the correction that overrules the model's answer for a form, if there is one."""
    annotated = [(word, tag) for word, tag in found if word.tag != ANY_TAG]
    changes = [_Change(word.tag, tag) for word, tag in annotated if tag != word.guess.tag]
    if not changes:
        return None
    [(given, n)] = Counter(change.given for change in changes).most_common(1)
    n_usual = sum(count for tag, count in old.items() if agrees(given, tag))
    is_new = n_usual <= _USUAL_SHARE * old.total() and 2 * n >= len(annotated)
    if is_new or (n >= _MIN_CORRECTIONS and 2 * n > len(found)):
        return Counter(change for change in changes if change.given == given).most_common(1)[0][0]
    return None
