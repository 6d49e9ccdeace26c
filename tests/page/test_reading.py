"""The cards, the glossary and the panel, and moving among the words."""

import json
import re

from playwright.sync_api import expect

import lemmata
from lemmata.formats.tags import parse_feats
from lemmata.model.folder import bundled_names

from .steps import PHONE, analyze, button, card, chosen, doubt_only, edit_answers, status


def test_a_contraction_is_shown_as_written_over_its_parts(page):
    analyze(page, "😀 Fomos ao cinema pelo parque", "pt")  # the emoji is two UTF-16 units
    expect(page.locator(".written")).to_have_text(["ao", "pelo"])
    expect(page.get_by_role("group", name="pelo").locator(".form")).to_have_text(["por", "o"])


def test_cards_and_the_legend_are_in_plain_words(page):
    analyze(page, "Er ruft mich an. Wir spielen mit unseren Kindern.")
    expect(card(page, "an").locator(".pos")).to_have_text("verb particle")
    expect(card(page, "mit").locator(".pos")).to_have_text("preposition")
    expect(card(page, "unseren")).to_contain_text(re.compile("dative.*owner: 1st person plural"))
    colour = card(page, "Kindern").evaluate("card => getComputedStyle(card).backgroundColor")
    expect(button(page, "noun 1")).to_have_css("background-color", colour)
    page.get_by_label("Show", exact=True).select_option("tags")
    expect(card(page, "Kindern")).to_contain_text("NOUN NN Case=Dat")
    analyze(page, "Saiu apesar da chuva.", "pt")
    card(page, "apesar").hover()
    expect(page.locator("#facts")).to_contain_text("in a fixed phrase that acts as a")


def test_the_panel_shows_a_full_lemma_and_parts_where_they_say_something(page):
    new = {"ruft": {"full_lemma": "anrufen"}, "Hausarzt": {"parts": ["Haus", "Arzt"]}}
    plain = {"parts": []}
    edit_answers(
        page, lambda w: w.update(plain | {"full_lemma": w["lemma"]} | new.get(w["form"], {}))
    )
    analyze(page, "Der Hausarzt ruft an.")
    facts = page.locator("#facts")
    card(page, "Hausarzt").click()
    expect(facts).to_contain_text("Haus + Arzt")
    expect(facts).not_to_contain_text("Whole verb")
    card(page, "ruft").click()
    expect(facts).to_contain_text("Whole verbanrufen")
    expect(facts).not_to_contain_text("Made of")


def test_the_glossary_explains_every_tag_of_every_bundled_model(locked):
    script = """async ([tags, language]) => {
        const { describeApart, features } = await import("./static/glossary.js");
        const { explainXpos } = await import("./static/tagsets.js");
        const { PARTS_OF_SPEECH } = await import("./static/ud.js");
        const analyses = JSON.parse(tags).map((tag) => ({ lemma: "x", ...tag }));
        const unknown = analyses.flatMap((one) => [
            PARTS_OF_SPEECH.has(one.upos) ? [] : one.upos,
            !one.xpos || explainXpos(one.xpos, language) ? [] : one.xpos,
            ...features(one, language).filter((f) => f.term === f.code).map((f) => f.code),
        ].flat());
        return [[...new Set(unknown)], new Set(describeApart(analyses, language)).size];
    }"""
    for name in bundled_names():
        analyzer = lemmata.load(name, threads=1)
        analyses = [
            {"upos": upos, "xpos": xpos.strip("_") and xpos, "feats": parse_feats(feats)}
            for upos, xpos, feats in analyzer.corpus.tags
        ]
        unknown, n_descriptions = locked.evaluate(
            script, [json.dumps(analyses), analyzer.card.language]
        )
        assert unknown == [], name
        assert n_descriptions == len(analyses), f"two tags of {name} read alike"


def test_readings_that_differ_only_in_a_capital_or_a_corpus_tag_read_differently(page):
    readings = [("weg", "ADV"), ("Weg", "ADV"), ("weg", "ADJD")]
    same = {"upos": "ADV", "feats": {}, "probability": 0.3}
    alternatives = [same | {"lemma": lemma, "xpos": xpos} for lemma, xpos in readings]
    edit_answers(page, lambda word: word.update(alternatives=alternatives))
    analyze(page, "Weg")
    card(page, "Weg").click()
    expect(page.locator(".description")).to_have_text(
        [
            "weg – adverb",
            "Weg – adverb (capitalized)",
            "weg – adverb (adjective as predicate or adverb)",
        ]
    )


def test_markup_stays_text_and_nothing_is_wider_than_a_phone(page):
    page.set_viewport_size(PHONE)
    text = f'<script>throw 1</script><img src=x onerror="throw 2"> __proto__ {"x" * 300}'
    analyze(page, text)
    assert "".join(page.locator(".form").all_text_contents()) == text.replace(" ", "")
    page.locator(".word").last.click()
    page.get_by_label("Lemma", exact=True).fill("<img src=x>")
    page.keyboard.press("Enter")
    expect(page.locator(".lemma").last).to_have_text("<img src=x>")
    for view in ("list", "plain"):
        page.get_by_label("Show", exact=True).select_option(view)
        assert page.locator("body img, body script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_chosen_word_stays_chosen_until_the_panel_is_closed(page):
    analyze(page, "Die Kinder lasen Bücher.")
    card(page, "Kinder").click()
    card(page, "Bücher").hover()
    page.locator("#panel").hover()
    expect(page.locator("#panel h2")).to_have_text("Kinder")
    expect(chosen(page)).to_have_text("Kinder")
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()
    expect(chosen(page)).to_have_count(0)


def test_on_a_phone_the_panel_leaves_the_word_in_view_and_closes(page):
    page.set_viewport_size(PHONE)
    analyze(page, "Die Kinder lasen im Garten viele alte Bücher")
    card(page, "Bücher").tap()
    word, panel = card(page, "Bücher").bounding_box(), page.locator("#panel").bounding_box()
    assert 0 <= word["y"] <= panel["y"] - word["height"]
    button(page, "Close").tap()
    expect(page.locator("#panel")).to_be_hidden()


def test_the_arrow_keys_work_at_once_and_down_moves_a_row(page):
    page.get_by_label("Language").select_option("de")
    page.get_by_label("Text", exact=True).fill("Der Hund bellt laut. Der Mann singt leise.")
    page.keyboard.press("Control+Enter")
    expect(status(page)).to_contain_text("arrow keys")
    steps = {"ArrowRight": "Hund", "ArrowDown": "Mann", "ArrowUp": "Hund", "End": "."}
    for key, form in steps.items():
        page.keyboard.press(key)
        expect(chosen(page)).to_have_text(form)
    page.keyboard.press("Enter")
    expect(page.locator(".reading").first).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".word").last).to_be_focused()
    expect(page.locator(".word[tabindex='0']")).to_have_count(1)


def test_doubts_a_filter_and_lemmas_in_a_long_text(page):
    doubt_only(page, "Katze", "Vögel")
    filler = "Die Kinder lasen gestern viele Bücher. " * 900  # more than is drawn at once
    analyze(page, f"Die Katze schläft. {filler} Wir helfen dem Kind. Die Vögel singen.")
    for form in ("Katze", "Vögel", "Katze"):
        page.locator("#next-doubt").click()
        expect(chosen(page)).to_have_text(form)
        expect(chosen(page)).to_be_in_viewport()
    button(page, "Go on to the next part").click()
    expect(page.locator(".word").first).to_be_focused()
    expect(page.locator(".doubtful .form")).to_have_text(["Vögel"])
    page.locator("#legend [name='in doubt']").click()
    expect(page.locator(".form")).to_have_text(["Katze", "Vögel"])
    expect(page.locator(".context")).to_have_text(["Die", "schläft.", "Die", "singen."])
    button(page, "Previous doubt").click()
    page.keyboard.press("p")
    expect(chosen(page)).to_have_text("Katze")
    page.get_by_label("Show", exact=True).select_option("list")
    button(page, "Show all").click()
    expect(page.get_by_role("row", name="Kind").get_by_role("cell")).to_have_text(
        ["901", "Kind", "noun", "Kinder, Kind"]
    )
    counts = list(map(int, page.locator("td:first-child").all_text_contents()))
    assert counts == sorted(counts, reverse=True)
    button(page, "Vogel").click()
    expect(page.locator(".form")).to_have_text(["Vögel"])
    page.get_by_label("Filter").fill("kind dativ")
    page.keyboard.press("e")
    expect(page.locator(".form")).to_have_text(["Kind"])
