"""Learns how a corpus treats contractions, and the tagger for those that may be one word."""

from collections import Counter, defaultdict

from lemmata.document import Tag
from lemmata.formats.gold import GoldCorpus, GoldWord
from lemmata.formats.table import tag_parts
from lemmata.hmm.train import learn_transitions
from lemmata.lemmas.corpus import CorpusWords
from lemmata.text.contractions import (
    COMPOSITE,
    CONTRACTIONS_FILE,
    TAGGER_DICTIONARY_FILE,
    TAGGER_TRANSITIONS_FILE,
    ContractionRules,
    Words,
)
from lemmata.text.language import Rules, spelling

_MIN_ENCLITIC_HOSTS = 3
_MAX_SLIP_SHARE = 0.05
_MIN_WHOLE_SHARE = 0.01  # a rarer one-word reading would cost tagging time and never win
_MIN_READING_SHARE = 0.02  # what a listed reading counts for at least, among a string's uses

# For an ending and its words, the form and the UPOS of each word that it was cut off.
_Hosts = dict[tuple[str, Words], set[tuple[str, str]]]


def contraction_files(corpus: GoldCorpus, rules: Rules) -> dict[str, bytes]:
    """Return the splitter's files, or none if neither the corpus nor the rules split anything."""
    if not (corpus.contractions or rules.contractions or rules.splits):
        return {}
    tokens = _as_tokens(corpus)
    whole: Counter[str] = Counter()
    for (form, _, tag), n in tokens.counts.items():
        whole[form] += n * (tag.xpos != COMPOSITE)
    ways: defaultdict[str, Counter[Words]] = defaultdict(Counter)
    hosts: _Hosts = defaultdict(set)
    for sentence, found in corpus.contractions.items():
        for first, after, form in found:
            words = corpus.sentences[sentence][first:after]
            token, (host, *rest) = spelling(form), (word.form.lower() for word in words)
            ways[token][host, *rest] += 1
            if token.startswith(host) and token != host:
                hosts[token.removeprefix(host), tuple(rest)].add((host, words[0].tag.upos))

    plain = rules.contractions.keys() - rules.ambiguous.keys()
    follows_lists = sum(whole[s] for s in plain) <= sum(
        ways[s].total() for s in plain & ways.keys()
    )
    listed = rules.contractions if follows_lists else {}
    # A string that is usually whole and was seldom split is a slip, such as `your` for `you're`.
    splits = {
        token: counts.most_common(1)[0][0]
        for token, counts in sorted(ways.items())
        if token not in listed
        and counts.total() > min(whole[token], 2 + _MAX_SLIP_SHARE * whole[token])
    }
    if not (splits or listed or (follows_lists and rules.splits)):
        return {}
    readings = {s: parts for s, parts in rules.ambiguous.items() if s in listed}
    has_tagger = bool(corpus.contractions)
    learnt = ContractionRules(
        follows_lists=follows_lists,
        splits=splits,
        ambiguous=[
            s
            for s in (*splits, *readings)
            if whole[s] > _MIN_WHOLE_SHARE * ways[s].total() or (has_tagger and readings.get(s))
        ],
        enclitics=_enclitics(tokens, hosts, has_hyphen_rules=follows_lists and bool(rules.splits)),
    )
    files = {CONTRACTIONS_FILE: learnt.model_dump_json().encode()}
    if learnt.ambiguous and has_tagger:
        transitions = learn_transitions(tokens)
        files[TAGGER_TRANSITIONS_FILE] = transitions.to_bytes()
        counts = tokens.counts + _listed_readings(tokens, readings)
        files[TAGGER_DICTIONARY_FILE] = CorpusWords.learn(counts, tokens.tags()).to_bytes()
    return files


def _enclitics(
    tokens: GoldCorpus, hosts: _Hosts, *, has_hyphen_rules: bool
) -> dict[str, tuple[Words, list[str]]]:
    """Return the endings that make two words more often than one, unlike the `s` of `dogs`."""
    simple = {(form, tag.upos) for form, _, tag in tokens.counts if tag.xpos != COMPOSITE}
    enclitics = {}
    for (ending, words), seen in sorted(hosts.items(), key=lambda item: len(item[1])):
        if len(seen) < _MIN_ENCLITIC_HOSTS or (has_hyphen_rules and "-" in ending):
            continue
        categories = sorted({upos for _, upos in seen})
        stems = {form.removesuffix(ending) for form, _ in simple if form.endswith(ending)}
        if sum(any((stem, upos) in simple for upos in categories) for stem in stems) <= len(seen):
            enclitics[ending] = words, categories
    return enclitics


def _as_tokens(corpus: GoldCorpus) -> GoldCorpus:
    """Return the corpus in lower case, with each contraction one token."""
    sentences = []
    for index, words in enumerate(corpus.sentences):
        tokens = list(words)
        for first, after, form in reversed(corpus.contractions.get(index, [])):
            upos = "+".join(word.tag.upos for word in words[first:after])
            tokens[first:after] = [
                GoldWord(form, form, Tag(upos, COMPOSITE, words[after - 1].tag.feats))
            ]
        sentences.append(
            [GoldWord(spelling(form), spelling(lemma), tag) for form, lemma, tag in tokens]
        )
    return GoldCorpus(sentences, Counter(token for tokens in sentences for token in tokens), {})


def _listed_readings(tokens: GoldCorpus, readings: dict[str, tuple[str, ...]]) -> Counter[GoldWord]:
    """Return counts that give each listed string both of its readings, which a corpus may lack."""
    tags = tokens.tags()
    composite = next(tag for tag in tags if tag.xpos == COMPOSITE)
    extra: Counter[GoldWord] = Counter()
    for form, parts in readings.items():
        seen = {token.tag: n for token, n in tokens.counts.items() if token.form == form}
        simple = next((t for t in tags if t.xpos != COMPOSITE and tag_parts(t) >= {*parts}), None)
        least = 1 + int(_MIN_READING_SHARE * sum(seen.values()))
        if parts and simple and simple not in seen:
            extra[GoldWord(form, form, simple)] = least
        if all(tag.xpos != COMPOSITE for tag in seen):
            extra[GoldWord(form, form, composite)] = least
    return extra
