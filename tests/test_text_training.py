"""What the segmenter learns from a corpus, and what a recipe adds to it."""

import json
import random
from pathlib import Path

import pytest

import lemmata
from lemmata.text.language import RULES_FILE

FORMAT_1 = Path(__file__).parent / "data" / "format-1"
WORDS = "ami arbre eau hiver image oncle usine avion encre olive".split()


def conllu(sentences, *, spacing=True):
    """`|` stands between tokens that no space parts."""
    lines = []
    for sentence in sentences:
        tokens = [
            (form, "SpaceAfter=No" if spacing and at < chunk.count("|") else "_")
            for chunk in sentence.split()
            for at, form in enumerate(chunk.split("|"))
        ]
        lines += (
            "\t".join([str(number), form, form, "X", *"_____", misc])
            for number, (form, misc) in enumerate(tokens, 1)
        )
        lines.append("")
    return "\n".join(lines) + "\n"


def filled(*templates):
    rng = random.Random(1)
    return [t.format(*rng.sample(WORDS, 3)) for _ in range(20) for t in templates]


@pytest.fixture
def train(cli, tmp_path):
    def run(corpus, recipe=""):
        (tmp_path / "a.conllu").write_text(corpus, "utf-8")
        (tmp_path / "r.toml").write_text(f'engine = "hmm"\nlanguage = "xx"\n{recipe}', "utf-8")
        options = ["--recipe", tmp_path / "r.toml", "--out", tmp_path / "m"]
        return cli("train", "--train", tmp_path / "a.conllu", *options)

    return run


def segmented(model, text):
    sentences = lemmata.load(model).segmenter.sentences(text)
    return " ¶ ".join(" ".join(segment.forms) for segment in sentences)


@pytest.mark.parametrize("spacing", [True, False])
def test_elisions_and_clitics_are_learnt(train, tmp_path, spacing):
    corpus = filled("Voici l'|{0} aujourd'hui|.", "Voit|-il un {0}-{1}|?")
    assert train(conllu(corpus, spacing=spacing)).status == 0
    found = segmented(tmp_path / "m", "L’hôtel dort-il aujourd'hui au bord-mer?")
    assert found == "L’ hôtel dort -il aujourd'hui au bord-mer ?"


def test_a_corpus_that_cuts_at_hyphens_is_followed(train, tmp_path):
    assert train(conllu(filled("The {0}|-|{1} came|.", "An e-{0} came|!!"))).status == 0
    assert segmented(tmp_path / "m", "A far-off e-book!!") == "A far - off e-book !!"


def test_abbreviations_and_titles_are_learnt(train, tmp_path):
    corpus = filled("The {0} saw Hon. Smith|.", "The {0} has approx. two {1}|.", "So the {0} is|.")
    assert train(conllu(corpus)).status == 0
    found = segmented(tmp_path / "m", "Hon. The came. It has approx. 5. it is. it was.")
    assert found == "Hon. The came . ¶ It has approx. 5 . ¶ it is . ¶ it was ."


def test_a_corpus_that_cuts_periods_off_abbreviations_is_followed(train, tmp_path):
    corpus = filled("Je to tzv|. {0} od J|. Nováka|.", "Byl to {0} a {1}|.")
    assert train(conllu(corpus)).status == 0
    found = segmented(tmp_path / "m", "Je to tzv. dům od K. Svobody. Byl to dům.")
    assert found == "Je to tzv . dům od K . Svobody . ¶ Byl to dům ."


def test_ordinals_are_learnt(train, tmp_path):
    corpus = filled(*(f"Den {n}. {{0}} kom|." for n in (2, 13, 5)), "Det var i 1990|.")
    assert train(conllu(corpus)).status == 0
    found = segmented(tmp_path / "m", "Den 7. dag kom i 2001. Det var.")
    assert found == "Den 7. dag kom i 2001 . ¶ Det var ."


def test_a_recipe_adds_to_the_rules_and_the_folder_keeps_them(train, tmp_path):
    recipe = """[text]
        abbreviations = "Ibid"
        tokens = ['\\d+x\\d+/s', '(?=§)']
        splits = [{ pattern = '(\\w+)que', words = '\\1 que' }]
        contractions = { mecum = "cum me" }
    """
    assert train(conllu(filled("Est {0}|.")), recipe).status == 0
    found = segmented(tmp_path / "m", "Ibid. Roma mecum populusque 3x4/s § 20 °C")
    assert found == "Ibid. Roma cum me populus que 3x4/s § 20 °C"
    assert "ibid" in json.loads((tmp_path / "m" / RULES_FILE).read_bytes())["abbreviations"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('abreviations = "x"', "text.abreviations: Extra inputs"),
        ("abbreviations = 3", "text.abbreviations: "),
        ("tokens = ['(a']", "text.tokens.0: Value error, '(a' is no regular expression"),
        ("tokens = ['a*']", "'a*' matches the empty string"),
        ("splits = [{ pattern = '(a)b', words = '\\2' }]", "text.splits.0: "),
        ("contractions = { zum = '' }", "text.contractions.zum: "),
    ],
)
def test_a_wrong_rule_is_refused_by_its_field(train, tmp_path, line, message):
    result = train(conllu(filled("Est {0}|.")), f"[text]\n{line}")
    assert result.status
    assert message in result.err
    assert not (tmp_path / "m").exists()


def test_a_folder_of_format_1_gets_the_rules_of_its_language():
    found = segmented(FORMAT_1 / "hmm", "O Sr. Silva vê-la no mar. Depois sai.")
    assert found == "O Sr. Silva vê la em o mar . ¶ Depois sai ."
