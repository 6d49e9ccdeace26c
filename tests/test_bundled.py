"""What users can count on with the bundled models. The sentences are our own."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lemmata
from lemmata.hybrid.engine import Blend, Rescoring

TEXTS = {
    "hu": "A vár mellett vár a fogat, és az ég alatt ég a tűz. Ti miért nem írtatok a dobnak?",
    "de": "Die Frau sieht die Katze, die das Kind füttert. Sie essen Essen in Essen, sagt sie.",
    "pt": "Como o canto a alegra, a velha que a ama fica a sós. Eles foram ver o que fora feito.",
}
languages = pytest.mark.parametrize("language", TEXTS)


@languages
def test_each_has_three_engines_and_a_card_in_ten_megabytes(bundled, language):
    card = bundled[language].card
    assert card.engines == ["hybrid", "crf", "seq2seq"]
    assert card.licence and card.credits and set(card.scores) == set(card.engines)
    folder = lemmata.model.folder.BUNDLED / language
    assert sum(file.stat().st_size for file in folder.rglob("*.*")) <= 10_000_000


@pytest.mark.parametrize(
    ("language", "text", "lemmas"),
    [
        ("hu", "A KORMÁNY MEGVITATTA A TERVEKET", "a kormány megvitat a terv"),
        ("hu", "Hová raktátok a „régi” kulcsokat?", "hová rak a „ régi ” kulcs ?"),
        ("de", "DIE KINDER SPIELTEN IN DEN GÄRTEN", "der Kind spielen in der Garten"),
        ("de", "Warum nimmst du die Gartenschläuche?", "warum nehmen du der Gartenschlauch ?"),
        ("pt", "OS ALUNOS COMPRARAM LIVROS NOVOS", "o aluno comprar livro novo"),
        ("pt", "Tu fizeste as malas?", "tu fazer o mala ?"),
    ],
)
def test_what_people_type(bundled, language, text, lemmas):
    assert [word.lemma for word in bundled[language].analyze(text).words] == lemmas.split()


@languages
def test_a_sentence_gets_the_same_alone_among_others_and_with_alternatives(bundled, language):
    sentences = [text.split() for texts in TEXTS.values() for text in texts.split(". ")]
    together = lemmata.load(language, device="cpu").analyze_tokens(sentences * 40, alternatives=5)
    for tokens, expected in zip(sentences, together.sentences, strict=False):
        alone = bundled[language].analyze_tokens([tokens]).words
        for one, other in zip(alone, expected.words, strict=True):
            assert (one.lemma, one.tags, one.confidence) == (
                other.lemma,
                other.tags,
                other.confidence,
            )


def test_a_word_with_one_tag_and_two_lemmas_is_rescored_without_alternatives_too(hu):
    text = "A 4. helyen végzett, és 2000. május 3. után lett a 2. legjobb."
    crf = hu.backend.crf
    sentences = [[word.form for word in hu.analyze(text).words]]
    choices = crf.analyze(sentences, threshold=1.0, rival_ratio=1.0)
    ranked = crf.analyze(sentences, ranked=True)
    doubts = [at for at, (r, _) in enumerate(ranked) if len(r) > 1 and r[0][0].tag == r[1][0].tag]
    assert doubts
    assert all(len(choices[at].ranking) > 1 for at in doubts)


@languages
def test_the_hybrid_changes_only_doubtful_drafts_and_homographs(bundled, language):
    hybrid = bundled[language]
    drafts = lemmata.load(language, "crf", "cpu").analyze(" ".join(TEXTS.values())).words
    pairs = zip(drafts, hybrid.analyze(" ".join(TEXTS.values())).words, strict=True)
    changed = [draft for draft, final in pairs if draft != final]
    assert changed
    for draft in changed:
        lemmas = {r.lemma for r in hybrid.lemmatizer.sources.dictionary.readings(draft.form)}
        is_homograph = draft.upos in ("VERB", "AUX") and len(lemmas) > 1
        assert is_homograph or draft.confidence <= hybrid.card.tuning["hybrid"]["threshold"]


def test_a_second_opinion_shares_out_the_rivals_probability():
    rescoring = Rescoring(0, [("a", 0.5), ("b", 0.3)], [-5.0, -0.1])
    blended = dict(rescoring.blended(Blend()))
    assert blended["b"] > blended["a"]
    assert sum(blended.values()) == pytest.approx(0.8)
    assert dict(rescoring.blended(Blend(crf_weight=1, seq2seq_weight=0)))["a"] == pytest.approx(0.5)


@languages
@settings(max_examples=30)
@given(st.lists(st.text(min_size=1, max_size=80), min_size=1, max_size=6))
def test_any_tokens_get_a_lemma_and_ranked_probabilities(bundled, language, tokens):
    for word in bundled[language].analyze_tokens([tokens], alternatives=4).words:
        probabilities = [alternative.probability for alternative in word.alternatives]
        assert word.lemma and word.upos
        assert probabilities == sorted(probabilities, reverse=True)
        assert probabilities[0] == word.confidence and sum(probabilities) <= 1.001


@languages
def test_addresses_quotes_and_blobs_are_their_own_lemmas(bundled, language):
    tokens = ["«", "https://example.org/Houses", "»", "x" * 50_000, "2024", "東京"]
    words = bundled[language].analyze_tokens([tokens]).words
    assert [word.lemma for word in words] == tokens
    assert words[0].upos == words[2].upos == "PUNCT"


def test_a_lexicon_of_entries_wins():
    entries = [("vár", "VÁR-ige", "VERB"), ("drónokat", "drón")]
    words = lemmata.load(lexicon=entries).analyze("A régi vár előtt Péter drónokat vár.").words
    assert [words[at].lemma for at in (2, 5, 6)] == ["vár", "drón", "VÁR-ige"]
    with pytest.raises(lemmata.InputError, match=r"lexicon\[0\]"):
        lemmata.load(lexicon=["ab"])
