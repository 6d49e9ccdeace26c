"""`nlp.add_pipe("lemmata")`: lemmas and tags for spaCy's own tokens."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from spacy.language import Language
from spacy.parts_of_speech import IDS as PARTS_OF_SPEECH
from spacy.scorer import Scorer
from spacy.tokens import Doc, Token
from spacy.training import Example

from lemmata.analyzer import Analyzer, BaseAnalyzer, annotate_each
from lemmata.document import Word
from lemmata.loading import load
from lemmata.runtime.windows import batches
from lemmata.text.segmenter import Segment

_SETTINGS = {"model": None, "engine": None, "device": "auto", "threads": None, "lexicon": None}
_ATTRIBUTES = ("lemma", "pos", "tag", "morph")


@Language.factory(
    "lemmata",
    default_config=_SETTINGS | {"overwrite": True},
    assigns=[*(f"token.{name}" for name in _ATTRIBUTES), "token.is_sent_start"],
    default_score_weights={f"{name}_acc": 0.25 for name in _ATTRIBUTES},
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    engine: str | None,
    device: str,
    threads: int | None,
    lexicon: str | None,
    overwrite: bool,
) -> "Component":
    """Make the component. Its model is by default that of the pipeline's language."""
    return Component(overwrite, model or nlp.lang or "hu", engine, device, threads, lexicon)


class Component:
    """Sets lemmas and tags on spaCy's tokens. `settings` are the arguments of `load`."""

    def __init__(self, overwrite: bool, *settings: Any) -> None:
        self._overwrite, self._settings = overwrite, settings
        self._analyzer: BaseAnalyzer = load(*settings)
        if not Token.has_extension("lemmata"):
            Token.set_extension("lemmata", default=None)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the settings alone, for `nlp.pipe(n_process=...)`."""
        return Component, (self._overwrite, *self._settings)

    def __call__(self, doc: Doc) -> Doc:
        """Annotate one text."""
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        """Annotate texts, and analyze each batch of them together."""
        for batch in batches(docs, lambda _: 1, batch_size):
            sentences, pairs = [], []
            for doc in batch:
                analyzer = self._analyzer.for_text(doc.text)
                found = list(self._sentences(doc, analyzer))
                forms = ([form for _, own in sentence for form in own] for sentence in found)
                pairs += [(analyzer, segment) for segment in Segment.of_sentences(forms)]
                sentences += found
            words = (word for found in annotate_each(pairs, 0) for word in found.sentence().words)
            for token, own in (pair for sentence in sentences for pair in sentence):
                self._annotate(token, list(islice(words, len(own))))
            for token in (token for doc in batch for token in doc if token.is_space):
                self._set(token, lemma_=token.text, pos_="SPACE", tag_="_SP")
            yield from batch

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Return the accuracies that `nlp.evaluate` and `spacy evaluate` report."""
        examples = list(examples)

        def morph(token: Token, _: str) -> int:
            return token.morph.key  # type: ignore[attr-defined,no-any-return]

        scores = Scorer.score_token_attr(examples, "morph", getter=morph)
        scores |= Scorer.score_token_attr_per_feat(examples, "morph", getter=morph)
        for name in ("lemma", "pos", "tag"):
            scores |= Scorer.score_token_attr(examples, name)
        return scores

    def _sentences(
        self, doc: Doc, analyzer: Analyzer
    ) -> Iterator[list[tuple[Token, Sequence[str]]]]:
        """Yield each sentence's tokens with their words, and set the boundaries if none are."""
        segments = list(analyzer.segments(doc.text))
        tokens = [token for token in doc if not token.is_space]
        if not doc.has_annotation("SENT_START"):
            starts = {segment.start for segment in segments[1:]}
            for token in doc:
                token.is_sent_start = token.i == 0 or token.idx in starts
        firsts = [sentence.start for sentence in doc.sents] if tokens else []
        split = zip(tokens, _words_of(tokens, segments), strict=True)
        for _, sentence in groupby(split, lambda pair: bisect_left(firsts, pair[0].i + 1)):
            yield list(sentence)

    def _annotate(self, token: Token, words: list[Word]) -> None:
        """Give a token the lemmas and tags of all its words, and the UPOS of the first."""
        feats: dict[str, str] = {}
        for word in words:
            feats = word.feats | feats
        self._set(
            token,
            lemma_=" ".join(word.lemma for word in words),
            pos_=words[0].upos if words[0].upos and words[0].upos in PARTS_OF_SPEECH else "",
            tag_="_".join(word.xpos or word.upos or "" for word in words),
        )
        if self._overwrite or not token.has_morph():
            token.set_morph({name: value for name, value in feats.items() if value})  # type: ignore[attr-defined]
        shown: tuple[str, ...] = (
            "form",
            "lemma",
            "tags",
            "upos",
            "xpos",
            "feats",
            "confidence",
            "known",
        )
        shown += ("full_lemma", "parts")
        token._.lemmata = [{name: getattr(word, name) for name in shown} for word in words]

    def _set(self, token: Token, **values: str) -> None:
        for name, value in values.items():
            if self._overwrite or not getattr(token, name):
                setattr(token, name, value)


def _words_of(tokens: list[Token], segments: list[Segment]) -> Iterator[Sequence[str]]:
    """Yield the words that our segmenter finds in each of spaCy's tokens, as in `do` and `Gibt's`.

    A token stays one word if ours reach beyond it, or if one of them would be a mere sign.
    """
    spans = [span for segment in segments for span in segment.spans]
    forms = [form for segment in segments for form in segment.forms]
    for token in tokens:
        end = token.idx + len(token)
        first, after = bisect_left(spans, (token.idx,)), bisect_left(spans, (end,))
        own = forms[first:after]
        fits = len(own) > 1 and (spans[first][0], spans[after - 1][1]) == (token.idx, end)
        yield own if fits and all(any(map(str.isalnum, form)) for form in own) else [token.text]
