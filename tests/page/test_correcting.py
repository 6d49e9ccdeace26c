"""Corrections, and the downloads that carry them."""

import csv
import io
import re
import subprocess
import sys

import conllu
from playwright.sync_api import expect

import lemmata

from .steps import (
    analyze,
    button,
    card,
    doubt_only,
    download,
    enter_key,
)


def test_corrections_reach_a_valid_conllu_file_that_trains(page, cli, tmp_path):
    analyze(page, "😀 Wir gehen zum Arzt,  sagte sie.\n\nDie Blorps (im) Gar-\nten lachen.")
    page.route("**/analyze", lambda route: route.abort())  # a download asks nothing
    card(page, "sie").click()
    other = page.locator(".reading").nth(1).get_attribute("title")
    page.locator(".reading").nth(1).click()
    card(page, "Arzt").click()
    page.keyboard.press("1")
    card(page, "Blorps").click()
    page.get_by_label("Lemma", exact=True).fill(" Blörp ")
    page.get_by_text("Edit the tags").click()
    page.get_by_label("UPOS").select_option("NOUN")
    page.get_by_label("FEATS").fill("Number=Plur|Case=Nom")
    card(page, "lachen").click()
    text = download(page, "CoNLL-U")

    first, second = conllu.parse(text)
    words = {word["form"]: word for word in [*first, *second]}
    assert first.metadata["text"] == "😀 Wir gehen zum Arzt, sagte sie."
    assert words["zum"]["id"] == (4, "-", 5)
    assert words["im"]["misc"] == {"SpaceAfter": "No"}
    assert words[","]["misc"]["SpacesAfter"] == r"\s\s"
    assert words["Arzt"]["misc"] == {"Confidence": "1.0000", "Confirmed": "Yes", "SpaceAfter": "No"}
    assert 0 < float(words["gehen"]["misc"]["Confidence"]) <= 1
    assert words["sie"]["misc"]["Corrected"] == "Yes"
    assert "\t".join(other.split()) in next(row for row in text.split("\n") if "\tsie\t" in row)
    assert re.search(r"\tBlorps\tBlörp\tNOUN\t\w+\tCase=Nom\|Number=Plur\t", text)

    file = tmp_path / "corrected.conllu"
    file.write_text(text, "utf-8")
    validator = [sys.executable, "-c", "import sys, udtools.cli as c; sys.exit(c.main())"]
    run = subprocess.run([*validator, "--lang=de", "--level=1", file], capture_output=True)
    assert run.returncode == 0, run.stderr
    options = ["--language=de", "--engine=hmm", "--out", tmp_path / "model"]
    assert cli("train", "--train", file, *options).status == 0
    assert lemmata.load(tmp_path / "model").analyze("Die Blorps").words[1].lemma == "Blörp"


def test_a_correction_outlasts_an_edit_and_a_reload_and_can_be_undone(page):
    doubt_only(page, "Kinder")
    analyze(page, "Die Kinder spielen.")
    lemma, field = card(page, "Kinder").locator(".lemma"), page.get_by_label("Lemma", exact=True)
    card(page, "Kinder").click()
    for typed, key in [(" ", "Enter"), ("Kindlein", "Enter"), ("abandoned", "Escape")]:
        field.fill(typed)
        page.keyboard.press(key)
        expect(lemma).to_have_text("Kind" if typed == " " else "Kindlein")
    expect(page.locator(".doubtful")).to_have_count(0)
    analyze(page, "Es regnet. Die Kinder spielen.")
    page.reload()
    enter_key(page)
    expect(lemma).to_have_text("Kindlein")
    card(page, "Kinder").click()
    button(page, "Undo my choice").click()
    expect(page.locator(".doubtful .lemma")).to_have_text("Kind")


def test_the_csv_has_confidence_and_corrections_and_no_formula(page):
    analyze(page, 'Er schrieb "=A1", @du und -5 zum Spaß.')
    card(page, "Spaß").click()
    page.get_by_label("Lemma", exact=True).fill('=SUM(1,"2")')
    text = download(page, "CSV")
    assert text.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text[1:], newline="")))
    assert [row["form"].removeprefix("'") for row in rows] == page.locator(
        ".form"
    ).all_text_contents()
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]
    assert all(0 < float(row["confidence"]) <= 1 for row in rows)
    assert [row["form"] for row in rows if row["token"] == "zum"] == ["zu", "dem"]
    assert (rows[-2]["lemma"], rows[-2]["review"]) == ('\'=SUM(1,"2")', "corrected")


def test_a_word_that_spans_a_line_break_stays_on_one_line(page):
    text = "Gar-\nten"
    reading = {"lemma": "Garten", "upos": "NOUN", "xpos": None, "feats": {}, "probability": 0.9}
    word = reading | {"form": text, "start": 0, "end": 8, "confidence": 0.9}
    sentence = {"text": text, "words": [word | {"alternatives": [reading]}]}
    answer = {"model": "de", "sentences": [sentence]}
    page.route("**/analyze", lambda route: route.fulfill(json=answer))
    analyze(page, text)
    expect(card(page, "Gar-ten")).to_be_visible()
    assert download(page, "CoNLL-U").splitlines()[1:3] == [
        "# text = Gar-ten",
        "1\tGar-ten\tGarten\tNOUN\t_\t_\t_\t_\t_\tConfidence=0.9000",
    ]
