"""`nlp.add_pipe("lemmata")`: lemmas and tags for spaCy's own tokens."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from spacy.language import Language
from spacy.parts_of_speech import IDS as PARTS_OF_SPEECH
from spacy.tokens import Doc, Token

from lemmata.analyzer import Analyzer, batches
from lemmata.document import Word
from lemmata.formats.normalization import normalized_forms
from lemmata.loading import load

_SETTINGS = {"model": None, "engine": None, "device": "auto", "threads": None, "lexicon": None}


@Language.factory(
    "lemmata",
    default_config=_SETTINGS,
    assigns=["token.lemma", "token.pos", "token.tag", "token.morph"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    engine: str | None,
    device: str,
    threads: int | None,
    lexicon: str | None,
) -> "Component":
    return Component(model or nlp.lang or "hu", engine, device, threads, lexicon)


class Component:
    def __init__(self, *settings: Any) -> None:
        """Takes the arguments of `load`."""
        self._settings = settings
        self._analyzer: Analyzer = load(*settings)
        if not Token.has_extension("lemmata"):
            Token.set_extension("lemmata", default=None)

    def __reduce__(self) -> tuple[Any, ...]:
        """For `nlp.pipe(n_process=...)`: another process loads the model anew."""
        return Component, self._settings

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in batches(docs, lambda _: 1, batch_size):
            sentences = [tokens for doc in batch for tokens in self._sentences(doc)]
            split = list(map(self._words, sentences))
            forms = [[form for words in tokens for form in words] for tokens in split]
            words = iter(self._analyzer.analyze_tokens(forms).words)
            for tokens, token_words in zip(sentences, split, strict=True):
                for token, own in zip(tokens, token_words, strict=True):
                    _annotate(token, list(islice(words, len(own))))
            for token in (token for doc in batch for token in doc if token.is_space):
                token.lemma_, token.pos_, token.tag_ = token.text, "SPACE", "_SP"
            yield from batch

    def _sentences(self, doc: Doc) -> Iterator[list[Token]]:
        """spaCy's, if an earlier component has set them; else ours, which are not stored."""
        if doc.has_annotation("SENT_START"):
            starts = {sentence.start_char for sentence in doc.sents}
        else:
            starts = {segment.start for segment in self._analyzer.segments(doc.text)}
        tokens: list[Token] = []
        for token in doc:
            if tokens and token.idx in starts:
                yield tokens
                tokens = []
            if not token.is_space:
                tokens.append(token)
        yield tokens

    def _words(self, tokens: list[Token]) -> list[Sequence[str]]:
        forms = normalized_forms([token.text for token in tokens])
        splitter = self._analyzer.segmenter.splitter
        split = splitter.split(forms) if splitter else {}
        return [split.get(at, [form]) for at, form in enumerate(forms)]


def _annotate(token: Token, words: list[Word]) -> None:
    """A contraction gets the lemmas and tags of all its words, and the UPOS of the first."""
    feats: dict[str, str] = {}
    for word in words:
        feats = word.feats | feats
    token.lemma_ = " ".join(word.lemma for word in words)
    token.pos_ = words[0].upos if words[0].upos and words[0].upos in PARTS_OF_SPEECH else ""
    token.tag_ = "_".join(word.xpos or word.upos or "" for word in words)
    token.set_morph({name: value for name, value in feats.items() if value})  # type: ignore[attr-defined]
    shown = ("form", "lemma", "tags", "upos", "xpos", "feats", "confidence", "known")
    token._.lemmata = [{name: getattr(word, name) for name in shown} for word in words]
