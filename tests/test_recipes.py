"""The scripts in recipes/: mending, conjugation, sentences made by rule, and NerKor's converter."""

import random
import sys

import pytest
import toy

from recipes import conventions, homographs, treebank
from recipes.de import dictionary as de_dictionary
from recipes.de import mending, verbs
from recipes.de import prepare as de
from recipes.hu import convert_nerkor, pronouns
from recipes.hu import prepare as hu
from recipes.pt import dictionary as pt_dictionary
from recipes.pt import prepare as pt
from recipes.treebank import FEATS, FORM, LEMMA, UPOS, XPOS

THIRD = "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"


@pytest.fixture
def corpus(tmp_path):
    """Reads sentences that are written as `form lemma UPOS XPOS FEATS; ...`."""

    def read(*sentences):
        words = [[tuple(word.split()) for word in text.split(";")] for text in sentences]
        (tmp_path / "given.conllu").write_text(toy.conllu(words), "utf-8")
        return treebank.read(tmp_path / "given.conllu")

    return read


@pytest.fixture
def saved(tmp_path):
    """Writes made sentences, and reads them back as training would."""

    def save(sentences):
        treebank.write_corpus(tmp_path / "made.conllu", sentences)
        made = treebank.read(tmp_path / "made.conllu")
        assert all(sentence.comments == ["# made_by_rule = yes"] for sentence in made)
        return made

    return save


def texts(sentences):
    return {" ".join(sentence.forms) for sentence in sentences}


@pytest.mark.parametrize(
    ("verb", "forms"),
    [
        ("machen", "mache machst macht machte gemacht"),
        ("arbeiten", "arbeite arbeitest arbeitet arbeitete gearbeitet"),
        ("rechnen", "rechne rechnest rechnet rechnete gerechnet"),
        ("tanzen", "tanze tanzt tanzt tanzte getanzt"),
        ("sammeln", "sammle sammelst sammelt sammelte gesammelt"),
        ("studieren", "studiere studierst studiert studierte studiert"),
        ("lesen", "lese liest liest las gelesen"),
        ("halten", "halte hältst hält hielt gehalten"),
        ("verstehen", "verstehe verstehst versteht verstand verstanden"),
        ("gewinnen", "gewinne gewinnst gewinnt gewann gewonnen"),
        ("aufgeben", "aufgebe aufgibst aufgibt aufgab aufgegeben"),
        ("sein", "bin bist ist war gewesen"),
    ],
)
def test_german_conjugation(verb, forms):
    slots = [*(("Pres", n, "Sing") for n in "123"), ("Past", "3", "Sing"), ("Part", "", "")]
    assert [verbs.conjugate(verb)[slot] for slot in slots] == forms.split()


def test_german_imperatives_subjunctives_and_zu():
    order = ("Imp", "2", "Sing")
    assert [verbs.conjugate(verb)[order] for verb in ("geben", "fahren")] == ["gib", "fahr"]
    assert verbs.conjugate("kommen")["Sub", "2", "Sing"] == "kämest"
    assert verbs.conjugate("aufgeben")["Zu", "", ""] == "aufzugeben"
    assert verbs.features(order)["Mood"] == "Imp"


@pytest.mark.parametrize(
    ("word", "lemma", "xpos"),
    [
        ("die d PRON PRELS _", "der", "PRELS"),
        ("Häuser Häuser NOUN NN Number=Plur", "Haus", "NN"),
        ("Essen Essen NOUN NN Gender=Neut|Number=Sing", "Essen", "NN"),
        (f"kann kann AUX VVFIN {THIRD}", "können", "VMFIN"),
        ("gehabt haben VERB VVFIN VerbForm=Part", "haben", "VAPP"),
        (f"fällt fällen VERB VVFIN {THIRD}", "fällen", "VVFIN"),
    ],
)
def test_german_mending_changes_slips_alone(corpus, word, lemma, xpos):
    entries = [("Häuser", "Haus", "NOUN"), ("Essen", "Esse", "NOUN")]
    entries += [("kann", "können", "VERB"), ("fällt", "fallen", "VERB")]
    mending.mend(sentences := corpus(word), entries)
    [row] = treebank.words(sentences[0])
    assert (row[LEMMA], row[XPOS]) == (lemma, xpos)


def test_german_persons_agree_with_their_verbs(corpus, saved):
    [given] = corpus(f"Er er PRON PPER _; kommt kommen VERB VVFIN {THIRD}; . . PUNCT $. _")
    made = saved(de.persons([given], random.Random(1)))
    assert {"Du kommst .", "Kommt ihr ?", "Wir kommen .", "Komm bitte !"} <= texts(made)
    for rows in map(treebank.words, made):
        feats = {row[UPOS]: treebank.feats(row) for row in rows}
        if "PRON" in feats:
            assert all(feats["PRON"][name] == feats["VERB"][name] for name in ("Person", "Number"))
        else:
            assert (rows[0][XPOS], feats["VERB"]["Mood"]) == ("VVIMP", "Imp")
    assert [row[FORM] for row in given.rows] == ["Er", "kommt", "."]


def test_german_ordinals_and_compounds(corpus, saved, monkeypatch):
    given = corpus(
        "die der DET ART _; ersten erst ADJ ADJA NumType=Ord|Number=Plur; Häuser Haus NOUN NN _",
        "Gärten Garten NOUN NN _",
    )
    for sentence in saved(de.ordinals(given, random.Random(1))):
        row = sentence.rows[1]
        assert row[FORM][:-1].isdigit()
        assert (row[LEMMA], row[FEATS]) == (row[FORM], "NumType=Ord")
    monkeypatch.setattr(de, "N_COMPOUNDS", 2)
    made = saved(s for seed in range(20) for s in de.compounds(given, random.Random(seed)))
    pairs = {(s.rows[-1][FORM], s.rows[-1][LEMMA]) for s in made}
    assert {("Gartenhäuser", "Gartenhaus"), ("Haus-Gärten", "Haus-Garten")} <= pairs


def test_portuguese_mending_gives_verbs_their_infinitives(corpus):
    given = corpus("Foi foi AUX _ _; foi ser AUX _ _; viu viu VERB _ _; foi foi NOUN _ _")
    pt.mend(given, [("foi", "ir", "VERB"), ("viu", "ver", "VERB")])
    assert [row[LEMMA] for row in given[0].rows] == ["ser", "ser", "ver", "foi"]


def test_portuguese_persons_agree_with_their_verbs(corpus, saved):
    given = corpus(
        f"Ela ela PRON _ Case=Nom|Gender=Fem; não não ADV _ _; fala falar VERB _ {THIRD}"
    )
    entries = [
        ("falas", "falar", f"VERB {THIRD.replace('3', '2')}"),
        ("falamos", "falar", f"VERB {THIRD.replace('Sing|Person=3', 'Plur|Person=1')}"),
    ]
    made = saved(pt.variants(given, entries))
    assert texts(made) == {"Tu não falas", "Nós não falamos"}
    assert not any("Gender" in sentence.rows[0][FEATS] for sentence in made)


def test_hungarian_persons_keep_their_definiteness(corpus, saved):
    given = corpus(
        "én én PRON [/N|Pro][1Sg][Nom] Person=1; látok lát VERB [/V][Prs.NDef.1Sg] Person=1",
        "ti ti PRON [/N|Pro][2Pl][Nom] Person=2; adtatok ad VERB [/V][Pst.NDef.2Pl] Person=2",
        "kértek kér VERB [/V][Pst.NDef.3Pl] Person=3",
        "látom lát VERB [/V][Prs.Def.1Sg] Person=1",
    )
    entries = [("várok", "vár", "[/V][Prs.NDef.1Sg]"), ("várom", "vár", "[/V][Prs.Def.1Sg]")]
    made = texts(saved(hu.variants(given, entries)))
    assert made == {"én várok", "ti kértetek", "várom"}


def test_nerkor_is_converted_and_mended(tmp_path, monkeypatch):
    rows = [
        "„\t„\tX\t[Other]\t_",
        "–\t–\tX\t[Hyph:Dash]\t_",
        "ház\tház\tNOUN\t[/N] [Nom]\tCase=Nom",
    ]
    text = "# global.columns = FORM LEMMA UPOS XPOS FEATS CONLL:NER\n"
    text += "".join(f"{row}\tO\n" for row in rows)
    for split in ("train", "devel", "test"):
        (folder := tmp_path / "data/train-devel-test" / split / "news/morph").mkdir(parents=True)
        for name in "abc":
            (folder / f"{name}.conllup").write_text(text, "utf-8")
    monkeypatch.setattr(sys, "argv", ["convert", str(tmp_path), str(tmp_path / "out")])
    convert_nerkor.main()
    train, dev, test = (
        treebank.read(tmp_path / f"out/{s}.conllu") for s in ("train", "dev", "test")
    )
    assert (len(train), len(dev)) == (3, 3)
    assert [s.comments for s in test] == [["# sent_id = news/a-1"], ["# sent_id = news/c-1"]]
    tags = [(row[UPOS], row[XPOS]) for row in train[0].rows]
    assert tags == [("PUNCT", "[Punct]"), ("PUNCT", "[Hyph:Dash]"), ("NOUN", "[/N][Nom]")]


@pytest.mark.parametrize(
    ("old", "new"),
    [("Fluß", "Fluss"), ("daß", "dass"), ("Tip", "Tipp"), ("Fuß", "Fuß"), ("heißen", "heißen")],
)
def test_german_lemmas_are_in_todays_spelling(old, new):
    assert de_dictionary.reformed(old) == new


@pytest.mark.parametrize(("old", "new"), [("idéia", "ideia"), ("vôo", "voo"), ("herói", "herói")])
def test_portuguese_lemmas_are_in_todays_spelling(old, new):
    assert pt_dictionary.reformed(old) == new


def test_a_corpus_lemma_gives_way_only_where_the_dictionary_shows_it_wrong(corpus):
    sentences = corpus("dich dich PRON PPER _; Äpfel Äpfel NOUN NN _; Daten Daten NOUN NN _")
    entries = [("dich", "du", "PRON"), ("Äpfel", "Apfel", "NOUN"), ("Daten", "Datum", "NOUN")]
    entries += [("Daten", "Daten", "NOUN")]
    conventions.mend_lemmas(sentences, entries, de_dictionary.own_lemma)
    assert [row[LEMMA] for row in treebank.words(sentences[0])] == ["du", "Apfel", "Daten"]


def test_hungarian_pronouns_get_the_lemma_of_their_person(corpus):
    [sentence] = corpus("velünk vele PRON [/N|Pro][Ins][1Pl] _; azt az PRON [/Det|Pro][Acc] _")
    assert list(map(pronouns.own_lemma, treebank.words(sentence))) == ["mi", "az"]


def test_a_homograph_is_taught_in_the_places_of_its_verbs_clear_forms(corpus):
    finite = "VERB _ Mood=Ind|VerbForm=Fin"
    sentences = corpus(
        *[f"vamos ir {finite}; embora embora ADV _ _"] * 10,
        *[f"somos ser {finite}; bons bom ADJ _ _"] * 10,
        *[f"fomos ser {finite}; lá lá ADV _ _"] * 2,
    )
    pairs = [("vamos", "ir"), ("somos", "ser"), ("fomos", "ir"), ("fomos", "ser")]
    verbs = homographs.verbs_of((*pair, "VERB Mood=Ind VerbForm=Fin") for pair in pairs)
    made = map(treebank.words, homographs.made(sentences, verbs))
    found = {(after[FORM], verb[LEMMA]) for verb, after in made if verb[FORM] == "fomos"}
    assert found == {("embora", "ir"), ("bons", "ser")}
