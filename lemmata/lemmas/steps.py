"""The steps of the lemmatizer. Each proposes lemmas, and notes its evidence for the ranker.

A step returns whether it has found what makes later stages needless. The numbers here only bound
the search: what a piece of evidence is worth is the ranker's to say.
"""

import math
from functools import cached_property

from lemmata.lemmas.casing import NAME, with_fewer_capitals
from lemmata.lemmas.dictionary import Reading
from lemmata.lemmas.labels import Meaning
from lemmata.lemmas.ranker import Evidence
from lemmata.lemmas.sources import MIN_CATEGORY, Sources

AUXILIARY = "AUX"

_MIN_TAG = -9.0  # the log-probability at which a reading suits a tag
_SURE_CATEGORY = -0.2  # and that at which it leaves no doubt of its category
_FLOOR = -12.0  # of a log-probability as evidence
_MIN_MODIFIER, _MIN_HEAD, _MIN_LONE_HEAD = 2, 3, 5  # letters; a lone head follows no known word
_SURE_HEAD, _SURE_TAG = 4, -4.0  # a head so long and so apt, after a word, ends the search
_MIN_EDIT_SHARE, _MIN_NEW_SHARE = 0.002, 0.02  # of an edit to a known lemma, and to a new word
_MIN_STEM = 3  # letters of a new word
_PRODUCTIVE_ROWS = 4  # a rarer edit never makes a new word,
_SMALL_CORPUS = 5000  # unless the corpus has fewer rows than this, and the edit has two


class Query:
    """A form and a tag, and the lemmas that have been proposed for them so far."""

    def __init__(self, sources: Sources, form: str, tag_id: int) -> None:
        self.sources, self.form, self.lower, self.tag_id = sources, form, form.lower(), tag_id
        self.category = sources.corpus.categories[tag_id]
        self.is_name = self.category == NAME
        self.is_attested = False  # whether a source has the form, if only with other tags
        self.is_seen = False  # whether the corpus has it in this category
        self.proposals: dict[str, Evidence] = {}
        self._spellings: dict[str, list[str]] = {}

    def propose(self, lemma: str, evidence: Evidence) -> None:
        """Propose a lemma in just this spelling."""
        if lemma not in self.proposals:
            self._spellings.setdefault(lemma.lower(), []).append(lemma)
        self.proposals[lemma] = evidence | self.proposals.get(lemma, {})

    def propose_uncased(self, lemma: str, evidence: Evidence, is_listed: bool = False) -> None:
        """Propose a lemma in the spellings that it has been proposed in, or else in a new one."""
        for spelling in self._spellings.get(lemma.lower()) or [
            self.sources.casing.cased(lemma, self.form, self.category, is_listed)
        ]:
            self.propose(spelling, evidence)

    def fitting(self, lower: str) -> list[tuple[Reading, Meaning]]:
        """Return the dictionary's readings of a form that suit the tag, the best first."""
        found, tag_id = [], self.tag_id
        for reading, meaning in self.sources.readings[lower]:
            is_in_category = meaning.categories[self.category] > MIN_CATEGORY
            if is_in_category and meaning.of_tag(tag_id) > _MIN_TAG:
                found.append((reading, meaning))
        if len(found) > 1:
            found.sort(key=lambda pair: -pair[1].of_tag(tag_id) - pair[1].right)
        return found

    @cached_property
    def edited(self) -> dict[str, tuple[float, int]]:
        """What the corpus's edits make of the form: each lemma's share, and its edit's rows."""
        sources, lower = self.sources, self.lower
        endings = sources.corpus.neighbourhoods(sources.casing.usual(self.form, self.category))
        found = {lower: (0.0, 0)}
        for edit, share in sources.edits.edits(endings, self.tag_id).items():
            lemma = edit.apply(lower)
            if lemma and len(lemma) > len(lower) and not lower[-1].isalnum():
                continue  # that `av.` is short for `avenida` says nothing of `mov.`
            if lemma and (lemma in found or (len(lemma) > 1 and lemma[-1] != "-")):
                before, n_rows = found.get(lemma, (0.0, 0))
                found[lemma] = before + share, max(n_rows, sources.edits.n_rows[edit])
        total = sum([share for share, _ in found.values()]) + 1e-3
        return {lemma: (share / total, n_rows) for lemma, (share, n_rows) in found.items()}

    def propose_edited(self, lemma: str, *kinds: str) -> None:
        """Propose a lemma of `edited`, with the support of its edit and with further features."""
        share, _ = self.edited[lemma]
        evidence = {"edit share": share, "edit odds": math.log1p(1000 * share) / 3}
        self.propose_uncased(lemma, evidence | dict.fromkeys(kinds, 1.0))

    def is_proposed(self, lower: str) -> bool:
        """Tell whether a lemma has been proposed, in any spelling."""
        return lower in self._spellings


def opaque(query: Query) -> bool:
    """An address, a handle, a number or a sign is its own lemma, unless the corpus has another.

    So is every word, if the corpus has no lemmas.
    """
    corpus, form = query.sources.corpus, query.form
    if corpus.has_lemmas and not corpus.is_opaque(form):
        return False
    rows = corpus.rows(form) if form[0] not in "#@" else ()
    query.propose(next((lemma for lemma, tag, _ in rows if tag == query.tag_id), form), {})
    return True


def in_corpus(query: Query) -> bool:
    """Propose the lemmas that the corpus has for the form, or for it with fewer capitals."""
    corpus = query.sources.corpus
    counts: dict[str, list[int]] = {}  # with the tag, and with its category
    others: list[str] = []
    for form in (query.form, *with_fewer_capitals(query.form)):
        for lemma, tag_id, count in corpus.rows(form):
            if (
                count == 1
                and lemma[0].lower() != query.lower[0]
                and query.sources.readings[query.lower]
            ):
                continue  # a slip of annotation, unless the dictionary has this lemma too
            if corpus.categories[tag_id] == query.category:
                counts.setdefault(lemma, [0, 0])[tag_id != query.tag_id] += count
            else:
                others.append(lemma)
        if counts:
            break
    if not (counts or others):
        return False
    weights = {lemma: n + 0.1 * math.sqrt(m) for lemma, (n, m) in counts.items()}
    for lemma, weight in weights.items():
        evidence = {
            "seen": 1.0,
            "seen with tag": float(counts[lemma][0] > 0),
            "seen often": math.log1p(weight),
            "seen share": math.log(weight / sum(weights.values())),
        }
        query.propose(lemma, evidence)
    if not counts:
        query.propose(others[0], {"seen in another category": 1.0})
    query.is_seen, query.is_attested = bool(counts), True
    return query.is_seen


def in_dictionary(query: Query) -> bool:
    """Propose the dictionary's lemmas: those that suit the tag, or else any."""
    sources = query.sources
    if not sources.readings[query.lower]:
        return False
    fitting = query.fitting(query.lower)
    others = [] if fitting or query.is_seen else sources.readings[query.lower]
    if query.category == AUXILIARY and not fitting:  # a dictionary calls them verbs
        others = others or [
            pair
            for pair in sources.readings[query.lower]
            if pair[1].categories.get("VERB", _FLOOR) > MIN_CATEGORY
        ]
    # The category is far more often right than the whole tag: `dói` as a verb is no noun.
    others = [
        pair for pair in others if pair[1].categories[query.category] > MIN_CATEGORY
    ] or others
    # Affixes combine freely, and without a tag to go by `legszebb` would be a form of `legszép`.
    others = [pair for pair in others if sources.is_word(pair[0].lemma)] or others
    for reading, meaning in fitting or others:
        evidence = {
            "listed" if fitting else "listed with other tags": 1.0,
            "listed with tag": max(meaning.of_tag(query.tag_id), _FLOOR) / 3,
            "listed in category": max(meaning.categories[query.category], _FLOOR) / 3,
            "listed and right": meaning.right,
            "listed in this case": float(reading.spelling[0] == query.form[0]),
            "listed as name": float(query.is_name),
        }
        if fitting:
            query.propose_uncased(reading.lemma, evidence, is_listed=True)
        else:
            query.propose(reading.lemma, evidence)
        query.is_attested = True
    is_in_category = any(m.categories[query.category] > _SURE_CATEGORY for _, m in others)
    return (bool(fitting) or is_in_category) and not query.is_name  # any word may be a name too


def in_analyser(query: Query) -> bool:
    """Propose the lemmas of an analyser's table."""
    advice = query.sources.advice
    lemmas = advice.lemmas(query.form, query.tag_id) if advice else []
    for lemma in lemmas:
        query.propose(lemma, {"advised": 1.0})
    return bool(lemmas)


def uninflected(query: Query) -> bool:
    """Propose the form itself, if nearly all of the corpus's forms with the tag are lemmas."""
    if query.is_attested and not query.is_name:  # then the tag is likely to be wrong
        return False
    if is_kept := query.sources.edits.is_uninflected(query.tag_id) and "-" not in query.form:
        query.propose_uncased(query.lower, {"uninflected": 1.0})
    return is_kept


def suffix_after_hyphen(query: Query) -> bool:
    """Propose `PDF` for `PDF-eket`."""
    stem, _, ending = query.form.rpartition("-")
    if stem and ending and ending in query.sources.hyphen_endings:
        query.propose(stem, {"suffix after hyphen": 1.0})
    return False


def known_head(query: Query) -> bool:
    """Propose the lemmas of the longest known word that a compound or a prefixed verb ends in."""
    sources, lower = query.sources, query.lower
    if query.is_attested:
        return False
    last_hyphen = lower.rfind("-")
    cuts = range(max(_MIN_MODIFIER, last_hyphen + 1), len(lower) - _MIN_HEAD + 1)
    for cut in cuts[: last_hyphen > 0] if query.is_name else cuts:
        modifier, head = lower[:cut], lower[cut:]
        fits = {}
        for reading, meaning in reversed(query.fitting(head)):
            fits[reading.lemma.lower()] = meaning.of_tag(query.tag_id) + meaning.right
        for lemma, tag_id, _ in sources.corpus.rows(sources.casing.usual(head, query.category)):
            if sources.corpus.categories[tag_id] == query.category:
                fits.setdefault(lemma.lower(), -1 if tag_id == query.tag_id else _FLOOR / 2)
        if not fits:
            continue
        # One letter may link the two: `Arbeit-s-zeit`.
        follows_word = modifier[-1] == "-" or any(
            _is_modifier(query, word) for word in (modifier, modifier[:-1])
        )
        if follows_word or len(head) >= _MIN_LONE_HEAD:
            for lemma, fit in fits.items():
                evidence = {
                    "head": 1.0,
                    "head after word": float(follows_word),
                    "head after prefix": math.log1p(sources.n_prefixed(modifier, query.category)),
                    "head length": min(len(head), 8) / 4,
                    "head with tag": max(fit, _FLOOR) / 3,
                }
                query.propose_uncased(modifier + lemma, evidence)
            is_sure = len(head) >= _SURE_HEAD and max(fits.values()) > _SURE_TAG
            return bool(follows_word and is_sure) and not query.is_name
    return False


def _is_modifier(query: Query, word: str) -> bool:
    """Nearly any two letters are a word, so they must also begin other lemmas of the category."""
    if len(word) < _MIN_MODIFIER or not query.sources.is_word(word):
        return False
    return len(word) > _MIN_MODIFIER or query.sources.n_prefixed(word, query.category) > 1


def edit_to_known_lemma(query: Query) -> bool:
    """Propose the known lemmas that an edit leads to, and the form itself."""
    sources, category, found = query.sources, query.category, False
    for lemma, (share, _) in query.edited.items():
        if lemma == query.lower:
            kind = "name" if query.is_name else "attested" if query.is_attested else "unknown"
            query.propose_edited(lemma, f"kept {kind}")
        elif share >= _MIN_EDIT_SHARE:
            is_known = sources.n_forms(lemma, category) or sources.is_listed(lemma, category)
            if is_known or query.is_proposed(lemma):
                query.propose_edited(lemma)
            found = found or bool(is_known)
    return found or query.is_attested


def productive_edit(query: Query) -> bool:
    """Propose the new words that a common edit makes."""
    least = _PRODUCTIVE_ROWS if len(query.sources.corpus) > _SMALL_CORPUS else 2
    for lemma, (share, n_rows) in query.edited.items():
        # `apps` may be `app`, but `nando` is no form of `nar`. In a script without capitals, a
        # letter is mostly a syllable.
        may_be_short = query.lower.startswith(lemma) or not lemma.islower()
        has_stem = len(lemma) >= (_MIN_STEM if may_be_short else _MIN_STEM + 2)
        if lemma != query.lower and has_stem and n_rows >= least and share >= _MIN_NEW_SHARE:
            query.propose_edited(lemma, "new word", f"new {query.category}")
    return True


def describe(query: Query) -> None:
    """Add what is known of each proposed lemma itself."""
    sources = query.sources
    for lemma, evidence in query.proposals.items():
        if "seen" in evidence:  # then its count says more
            continue
        lower, n_forms = lemma.lower(), sources.n_forms(lemma, query.category)
        evidence["lemma in corpus"] = float(n_forms > 0)
        evidence["lemma's forms"] = math.log1p(n_forms)
        evidence["lemma listed"] = float(
            "listed" in evidence or sources.is_listed(lower, query.category)
        )
        kind = "listed" if "listed" in evidence else "guessed"
        evidence[f"{kind} lemma's frequency"] = sources.dictionary.log_frequency(lower) / 5
        evidence[f"{kind} lemma is form"] = float(lower == query.lower)
