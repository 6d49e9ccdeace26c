"""The bundled models' lemmas of everyday words. The sentences are our own, and model-labelled."""

from pathlib import Path

import pytest
from conftest import starred
from hypothesis import given, settings
from hypothesis import strategies as st

import lemmata
from lemmata.lemmas.train.ranker import fit_ranker
from lemmata.nmt.engine import Seq2SeqEngine

SENTENCES = Path(__file__).parent / "data" / "everyday"
LANGUAGES = ("de", "hu", "pt")


def labelled(language):
    """A line has a sentence's words, each as form/lemma/UPOS, or form/UPOS if it is a lemma."""
    lines = (SENTENCES / f"{language}.txt").read_text("utf-8").splitlines()
    return [[(w[0], w[-2], w[-1]) for w in (x.split("/") for x in line.split())] for line in lines]


def errors(analyzer, language, change=str):
    gold = labelled(language)
    words = analyzer.analyze_tokens([[change(w[0]) for w in words] for words in gold]).words
    pairs = list(zip((w for words in gold for w in words), words, strict=True))
    wrong_lemmas = [(w.form, w.lemma) for (_, lemma, _), w in pairs if w.lemma != lemma]
    return wrong_lemmas, [(w.form, w.upos) for (*_, upos), w in pairs if w.upos != upos], len(pairs)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("engine", ["hybrid", "crf", "seq2seq"])
def test_every_engine_keeps_its_floor(language, engine):
    lemmas, tags, n_words = errors(lemmata.load(language, engine, "cpu"), language)
    assert len(lemmas) <= 0.03 * n_words, lemmas
    assert len(tags) <= 0.06 * n_words, tags


@pytest.mark.parametrize("language", LANGUAGES)
def test_text_without_capitals_and_accents_keeps_most_lemmas(bundled, language):
    fold = bundled[language].lemmatizer.sources.dictionary.fold
    lemmas, _, n_words = errors(bundled[language], language, fold)
    assert len(lemmas) <= 0.07 * n_words, lemmas


def lemma_of_starred(analyzer, text):
    return starred(analyzer, text).lemma


HOMOGRAPHS = [
    ("pt", "No sábado *fomos à praia.", "ir"),
    ("pt", "Nós *fomos muito felizes.", "ser"),
    ("pt", "Ontem eu *fui para casa cedo.", "ir"),
    ("pt", "Eu *fui o primeiro da turma.", "ser"),
    ("pt", "*Fomos buscar as crianças.", "ir"),
    ("de", "Der Hof hat lange zur Gemeinde *gehört.", "gehören"),
    ("de", "Ich habe den Wecker nicht *gehört.", "hören"),
    ("de", "Der Film hat mir gut *gefallen.", "gefallen"),
]


def test_rescoring_chooses_among_real_lemmas_by_context(bundled, monkeypatch):
    def n_right(analyzers):
        return sum(lemma_of_starred(analyzers[x], text) == lemma for x, text, lemma in HOMOGRAPHS)

    drafts = {language: lemmata.load(language, "crf", "cpu") for language in ("de", "pt")}
    assert n_right(bundled) == len(HOMOGRAPHS) > n_right(drafts)

    scores = Seq2SeqEngine.log_probabilities
    negated = lambda *given: [[-x for x in row] for row in scores(*given)]  # noqa: E731
    monkeypatch.setattr(Seq2SeqEngine, "log_probabilities", negated)
    assert n_right(bundled) < n_right(drafts)


@pytest.mark.xfail(reason="too few sentences teach these readings")
@pytest.mark.parametrize(
    ("language", "text", "lemma"),
    [
        ("pt", "Se ele *fosse ao teatro, gostaria.", "ir"),
        ("pt", "Espero que *tragas o bolo.", "trazer"),
        ("de", "Der Apfel ist vom Baum *gefallen.", "fallen"),
        ("hu", "holnap atmegyek *hozzatok a konyvekert", "ti"),
    ],
)
def test_harder_homographs(bundled, language, text, lemma):
    assert lemma_of_starred(bundled[language], text) == lemma


@pytest.mark.parametrize(
    ("language", "text", "lemma"),
    [
        # Irregular forms that the corpus lacks.
        ("de", "Sie hat uns Blumen *vorbeigebracht.", "vorbeibringen"),
        ("de", "Wenn du *wüsstest!", "wissen"),
        ("pt", "Nós *coubemos no carro.", "caber"),
        ("pt", "Espero que ela *traga o bolo.", "trazer"),
        ("hu", "Megettem a *cseresznyédet.", "cseresznye"),
        ("hu", "Levágtuk a *bokrokat.", "bokor"),
        # Compounds, and suffixes after a hyphen.
        ("de", "Wir kaufen zwei *Campingklappstühle.", "Campingklappstuhl"),
        ("hu", "Hol vannak a *kerékpárkulcsok?", "kerékpárkulcs"),
        ("hu", "Elküldtem az *SMS-eket.", "SMS"),
        # Today's spelling, and one lemma for a pronoun.
        ("de", "Er gab ihr einen *Kuss.", "Kuss"),
        ("de", "Das *Schloß steht leer.", "Schloss"),
        ("de", "Ich danke *euch.", "ihr"),
        ("pt", "Boa *idéia!", "ideia"),
        ("pt", "*Elas chegaram cedo.", "ele"),
        ("hu", "Gyere *velünk!", "mi"),
        # Names, codes and hashtags keep their letters.
        ("de", "Mein *iPad lädt nicht.", "iPad"),
        ("de", "Frau *Mueller ist hier.", "Mueller"),
        ("pt", "A *UNESCO aprovou o plano.", "UNESCO"),
        ("pt", "Adorei *#Férias2024 hoje.", "#Férias2024"),
        # Other spellings find the standard lemma.
        ("de", "Die *Fuesse tun weh.", "Fuß"),
        ("de", "Er hat *grosse Pläne.", "groß"),
        ("de", "Die *ﬂachen Teller sind sauber.", "flach"),
        ("de", "rote *hosen", "Hose"),
        ("de", "*waschmaschinen", "Waschmaschine"),
        ("pt", "as *licoes de ingles", "lição"),
        ("hu", "hol vannak a *konyvek", "könyv"),
        ("hu", "A *szõlõt szeretem.", "szőlő"),
        ("de", "die *gartentuer klemmt", "Gartentür"),
        ("pt", "o *ex-sindico nao veio", "ex-síndico"),
        ("pt", "a *uberizacao nao para", "uberização"),
        # Of two verbs with one form, a rare one gets no second hearing.
        ("de", "Das hat er mir *geschworen.", "schwören"),
        # What is written properly is not corrected.
        ("pt", "Os *pais chegaram.", "pai"),
        ("pt", "*pais", "pai"),
        ("hu", "Az asztal *kerek.", "kerek"),
        ("hu", "*macskaszem", "macskaszem"),
        ("de", "Die *Masse ist schwer.", "Masse"),
    ],
)
def test_lemmas_are_real_words(bundled, language, text, lemma):
    assert lemma_of_starred(bundled[language], text) == lemma


def test_form_offsets_and_known_are_of_the_word_as_typed(hu):
    word = hu.analyze("koszonom szepen").words[0]
    assert (word.form, word.start, word.end, word.known) == ("koszonom", 0, 8, False)
    assert word.lemma == "köszön" and type(word.lemma) is str


@pytest.mark.parametrize("language", LANGUAGES)
@settings(max_examples=25)
@given(data=st.data())
def test_a_word_of_the_dictionary_gets_no_invented_lemma_whatever_its_tag(bundled, language, data):
    lemmatizer = bundled[language].lemmatizer
    form = data.draw(st.sampled_from([w[0] for words in labelled(language) for w in words]))
    tag_id = data.draw(st.integers(0, len(lemmatizer.corpus.tags) - 1))
    lemma, _ = lemmatizer.lemmas[form, tag_id][0]
    if lemmatizer.sources.is_word(form):
        assert lemmatizer.sources.is_word(lemma) or lemma in lemmatizer.corpus.known_lemmas


def test_the_ranker_learns_which_evidence_to_trust():
    found = {"a": {"good": 1.0}, "b": {"bad": 1.0}}
    weights = fit_ranker([(found, "a")] * 180 + [(found, "b")] * 20)
    assert weights["good"] - weights["bad"] == pytest.approx(2.2, abs=0.2)  # the log of 9 to 1


@pytest.mark.parametrize("engine", ["hybrid", "seq2seq"])
def test_emoji_are_symbols_where_the_corpus_has_any(engine):
    words = lemmata.load("pt", engine, "cpu").analyze("Que bolo 🎂 lindo 👍🏽").words
    assert [(w.lemma, w.upos) for w in words[2::2]] == [("🎂", "SYM"), ("👍🏽", "SYM")]


def test_readings_come_in_the_same_order_in_every_process(hu):
    for form in ("legszebbeket", "megnezhetnenk", "varatok", "kerekek"):
        readings = hu.lemmatizer.sources.dictionary.variants(form)
        assert len(readings) > 1 and list(readings) == sorted(readings)


@pytest.mark.parametrize(
    ("text", "lemma"),
    [
        ("Alle *Fahrer*innen warten.", "Fahrerin"),
        ("Wir suchen eine *Student(in) für abends.", "Studentin"),
        ("Die *LeserInnen schreiben uns.", "Leserin"),
        ("Das gilt für *jede/r hier.", "jeder"),
        ("Ruf dann *fetch_in auf.", "fetch_in"),
        ("Er arbeitet bei *LinkedIn in Berlin.", "LinkedIn"),
    ],
)
def test_gender_inclusive_forms(bundled, text, lemma):
    assert lemma_of_starred(bundled["de"], text) == lemma


@pytest.mark.parametrize("engine", ["hybrid", "seq2seq"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_another_script_is_x_with_a_low_confidence(language, engine):
    tokens = ["Привет", "東京", "ευχαριστώ", "Łódź", "5", "α"]
    words = lemmata.load(language, engine, "cpu").analyze_tokens([tokens]).words
    assert [word.lemma for word in words[:3]] == tokens[:3]
    assert all(word.upos == "X" and word.confidence < 0.5 for word in words[:3])
    assert words[4].upos != "X"
