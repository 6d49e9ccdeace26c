"""From a corpus to the segmenter's files."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from lemmata.errors import InputError, describe_invalid
from lemmata.formats.training_data import TrainingData
from lemmata.text.chunker import Chunker
from lemmata.text.classifier import WEIGHTS_FILE, Classifier, Classifiers
from lemmata.text.language import RULES_FILE, Rules, language_code, load_language
from lemmata.text.tokenizer import Tokenizer
from lemmata.text.train.contractions import contraction_files
from lemmata.text.train.gold_text import GoldText
from lemmata.text.train.regression import Example, fit
from lemmata.text.train.word_lists import learn_lists

# A kind of junction is left to the patterns unless they are wrong this often. Less is a slip.
_MIN_ERRORS = 3
_MIN_ERROR_RATE = 0.02
_SEEN_WITHOUT_SPACING = ("a'a", "a-a")  # elisions and clitics


def segmenter_files(
    data: TrainingData, language: str, rules: Mapping[str, Any]
) -> dict[str, bytes]:
    """Learn the segmenter, and return its files. `rules` is the recipe's table `text`."""
    try:
        given = load_language(language_code(language)).extended(rules)
    except ValidationError as error:
        raise InputError(f"recipe: {describe_invalid(error, 'text')}") from None
    learnt = given.extended(learn_lists(data.gold, given))
    return {
        RULES_FILE: learnt.to_bytes(),
        WEIGHTS_FILE: _train_classifiers(GoldText.of_corpus(data.gold), learnt).to_bytes(),
        **contraction_files(data.gold, learnt),
    }


class _Oracle(Classifier):
    """Answers as the corpus does, and keeps each question as an example."""

    def __init__(self, boundaries: Collection[int]) -> None:
        super().__init__()
        self._boundaries = boundaries
        self.examples: list[Example] = []

    def knows(self, feature: str) -> bool:
        return True

    def decide(self, offset: int, proposal: bool, features: Sequence[str]) -> bool:
        self.examples.append(Example(features, proposal, offset in self._boundaries))
        return self.examples[-1].answer


def _train_classifiers(gold: GoldText, rules: Rules) -> Classifiers:
    """Segment the corpus's text, as it is and in lower case, and learn from each decision."""
    junctions, periods = _Oracle(gold.token_boundaries), _Oracle(gold.token_boundaries)
    sentences = _Oracle(gold.sentence_starts)
    # Every string counts as a word, so that nothing learnt depends on the model's dictionary.
    tokenizer = Tokenizer(rules, Classifiers(junctions, periods), lambda _: True)
    chunker = Chunker(rules, sentences, lambda _: True)
    for text in (gold.text, gold.lower_case()):
        if (tokens := tokenizer.tokenize(text)).forms:
            chunker.starts(tokens)
    disputed = _disputed(junctions.examples, n_copies=2)
    if not gold.has_spacing:  # then it shows `and/or` as one token, but never as three
        disputed = [kind for kind in disputed if kind in _SEEN_WITHOUT_SPACING]
    weights = fit([example for example in junctions.examples if example.features[0] in disputed])
    return Classifiers(
        Classifier(dict.fromkeys(disputed, 0.0) | weights),
        Classifier(fit(periods.examples)),
        Classifier(fit(sentences.examples)),
    )


def _disputed(examples: Sequence[Example], n_copies: int) -> list[str]:
    """Return the kinds of place at which the corpus disagrees with the rules."""
    totals = Counter(example.features[0] for example in examples)
    errors = Counter(features[0] for features, proposal, answer in examples if proposal != answer)
    least = _MIN_ERRORS * n_copies
    return [kind for kind, n in errors.items() if n >= max(least, _MIN_ERROR_RATE * totals[kind])]
