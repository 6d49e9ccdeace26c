"""The one lemmatizer of all engines: from a form and a tag to ranked lemmas."""

from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter
from typing import Self

from pydantic import BaseModel, ConfigDict

from lemmata.document import Analysis
from lemmata.formats.table import Table
from lemmata.lemmas import steps
from lemmata.lemmas.advice import Advice
from lemmata.lemmas.cache import FormCache
from lemmata.lemmas.casing import NAME, as_written, has_own_capitals, is_acronym
from lemmata.lemmas.corpus import CORPUS_FILE, CorpusWords
from lemmata.lemmas.dictionary import DICTIONARY_FILE, Dictionary
from lemmata.lemmas.folding import Folding
from lemmata.lemmas.formation import FormationRules
from lemmata.lemmas.labels import LABELS_FILE, LabelModel
from lemmata.lemmas.priors import TagPriors
from lemmata.lemmas.ranker import DEFAULT_WEIGHTS, Evidence, Lemmas, rank, ranked
from lemmata.lemmas.scripts import ForeignWords
from lemmata.lemmas.sources import MIN_CATEGORY, Sources
from lemmata.lemmas.speller import Speller
from lemmata.lemmas.variants import Variants
from lemmata.model.folder import ModelFolder

SETTINGS_FILE = "lemmas/settings.json"
_N_CACHED = 40_000
_MIN_HOMOGRAPH = 5  # `log_frequency`; a network has seen too little of a rarer verb
_PROBABILITY = itemgetter(1)

# All the steps of a stage propose lemmas. A stage in which one of them succeeds is the last, so a
# word that the language has is never guessed at, and a new word is made only as a last resort.
STAGES = (
    (steps.opaque,),
    (steps.in_corpus, steps.in_dictionary, steps.in_analyser),
    (steps.uninflected,),
    (steps.suffix_after_hyphen, steps.known_head),
    (steps.edit_to_known_lemma,),
    (steps.productive_edit,),
)


class LemmatizerSettings(BaseModel):
    """What a model's folder holds of its lemmatizer, beside the tables."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    plain_letters: dict[str, str] = {}  # for `Folding`
    weights: dict[str, float] = DEFAULT_WEIGHTS
    # The corpus's forms that the dictionary has another lemma for, as `ir` for `fomos`.
    contested: list[str] = []


def proposals(sources: Sources, form: str, tag_id: int) -> dict[str, Evidence]:
    """Return the lemmas that a form may have with a tag, each with its evidence."""
    query = steps.Query(sources, form, tag_id)
    if sources.corpus.special_capitals.are_in(form) and (found := _in_lower_case(query)):
        return found
    for stage in STAGES:
        is_last = False
        for step in stage:
            is_last |= step(query)
        if is_last:
            break
    if len(query.proposals) > 1:
        steps.describe(query)
    # A new name keeps its capitals (`Mercury`), and so does `NASA` or `iPhone`.
    is_new_name = query.is_name and form[0].isupper() and not query.is_seen
    if is_new_name or (has_own_capitals(form) and (query.is_name or not form.isupper())):
        return {as_written(lemma, form): e for lemma, e in reversed(query.proposals.items())}
    return query.proposals


def _in_lower_case(query: steps.Query) -> dict[str, Evidence]:
    """Return the proposals for a new form with `İ` or `I`, which the steps cannot lower-case."""
    sources, corpus, form = query.sources, query.sources.corpus, query.form
    is_seen = any(corpus.categories[tag] == query.category for _, tag, _ in corpus.rows(form))
    if is_seen or corpus.is_opaque(form) or not corpus.has_lemmas:
        return {}
    capitals, found = corpus.special_capitals, {}
    for lemma, evidence in proposals(sources, capitals.lower(form), query.tag_id).items():
        is_new = lemma not in corpus.known_lemmas and not sources.is_word(lemma)
        keeps_capitals = query.is_name or lemma[0].isupper() or (is_new and is_acronym(form))
        found[capitals.as_written(lemma, form) if keeps_capitals else lemma] = evidence
    return found


class Lemmatizer:
    """`lemmatizer.lemmas[form, tag_id]` gives a form's lemmas with their probabilities."""

    def __init__(
        self,
        sources: Sources,
        weights: Mapping[str, float],
        contested: Collection[str],
        formation: FormationRules,
    ) -> None:
        self.sources, self.corpus = sources, sources.corpus
        self.lemmas = FormCache(self._ranked, _N_CACHED)
        self.is_homograph = FormCache(self._is_homograph, _N_CACHED)
        self.priors = TagPriors(sources.corpus, sources)
        self.speller = Speller(sources, formation.respellings)
        self.formation, self.foreign_words = formation, ForeignWords(sources.corpus)
        self._weights, self._contested = weights, frozenset(contested)

    @classmethod
    def load(
        cls,
        folder: ModelFolder,
        analyser: Table | None = None,
        dictionary: Dictionary | None = None,
    ) -> Self:
        """Open a model's lemmatizer. `analyser` is advice; `dictionary` replaces the folder's."""
        settings = LemmatizerSettings.model_validate_json(folder.read(SETTINGS_FILE))
        corpus = CorpusWords.from_bytes(folder.read(CORPUS_FILE))
        dictionary = dictionary or Dictionary(
            folder.map(DICTIONARY_FILE), Folding(settings.plain_letters)
        )
        labels = LabelModel.from_bytes(folder.read(LABELS_FILE), corpus.tags)
        advice = Advice(analyser, corpus) if analyser else None
        sources = Sources(corpus, dictionary, labels, advice)
        return cls(sources, settings.weights, settings.contested, FormationRules.load(folder))

    def analyses(
        self, form: str, tags: Iterable[tuple[int, float]], whole: bool = True
    ) -> list[tuple[Analysis, float]]:
        """Give each of a form's tags its lemmas, and rank the analyses by their probability.

        The tags come likeliest first. Unless `whole`, those that cannot win are left out.
        """
        found: list[tuple[Analysis, float]] = []
        best = 0.0
        for tag_id, probability in tags:
            if probability <= best and not whole:
                break
            tag, lemmas = self.corpus.tags[tag_id], self.lemmas[form, tag_id]
            found += [(Analysis(lemma, tag), probability * share) for lemma, share in lemmas]
            best = max(best, probability * lemmas[0][1])
        return sorted(found, key=_PROBABILITY, reverse=True)

    def _is_homograph(self, form: str) -> bool:
        """Tell whether a form belongs to two verbs that are both in use, as `fomos` does."""
        sources = self.sources
        verbs = {
            reading.lemma
            for reading, meaning in sources.readings[form.lower()]
            if meaning.categories.get("VERB", MIN_CATEGORY) > MIN_CATEGORY
        }
        return sum(sources.dictionary.log_frequency(verb) >= _MIN_HOMOGRAPH for verb in verbs) > 1

    def _ranked(self, key: tuple[str, int]) -> Lemmas:
        form, tag_id = key
        if isinstance(form, Variants):
            return self._of_variants(form, tag_id)
        if lemma := self._only_lemma(form, self.corpus.categories[tag_id]):
            return ((lemma, 1.0),)
        return rank(proposals(self.sources, form, tag_id), self._weights)

    def _only_lemma(self, form: str, category: str) -> str | None:
        """Return a form's lemma if it has no rival. Most words are thus spared the steps."""
        sources, seen = self.sources, self.corpus.first_rows
        is_special = form[0] in "#@" or category == steps.AUXILIARY or has_own_capitals(form)
        if is_special or sources.advice or form in self._contested:
            return None
        if form in seen:
            return self.corpus.only_lemma(form, category)
        lower = form.lower()
        if category == NAME or not form.isalpha() or lower in seen:
            return None
        readings = sources.readings[lower]
        if len(readings) != 1 and len({reading.lemma for reading, _ in readings}) != 1:
            return None
        reading, meaning = readings[0]
        if meaning.categories[category] <= MIN_CATEGORY or reading.spelling != form:
            return None
        return sources.casing.cased(reading.lemma, form, category, is_listed=True)

    def _of_variants(self, form: Variants, tag_id: int) -> Lemmas:
        """Weigh each spelling's lemmas by how well the spelling suits the tag."""
        categories = self.corpus.categories
        if form.name and categories[tag_id] == NAME:
            return self.lemmas[form.name, tag_id]
        lower = form.lower()
        if {spelling for spelling, _ in form.shares} == {lower, lower.capitalize()}:
            return self.lemmas[self.sources.casing.usual(lower, categories[tag_id]), tag_id]
        weights: dict[str, float] = {}
        for spelling, share in form.shares:
            tags = self.priors.of[spelling, False].shares
            of_category = sum(p for tag, p in tags.items() if categories[tag] == categories[tag_id])
            weight = share * (tags.get(tag_id, 0.0) + 0.1 * of_category + 1e-3)
            for lemma, probability in self.lemmas[spelling, tag_id]:
                weights[lemma] = weights.get(lemma, 0.0) + weight * probability
        total = sum(weights.values())
        return ranked((lemma, weight / total) for lemma, weight in weights.items())
