"""The form, and what the page says when a request fails."""

import pytest
from playwright.sync_api import expect

from .steps import analyze, button, card, download, enter_key, hold_next_request, status, submit


def test_the_language_is_left_to_the_server_and_shown(page):
    asked = []
    page.on("request", lambda sent: sent.method == "POST" and asked.append(sent.post_data_json))
    expect(page.locator("#model :checked")).to_have_text("Find the language")
    button(page, "German").click()
    expect(status(page)).to_contain_text("German, found from the text")
    expect(page.locator("#model :checked")).to_have_text("Found: German")
    expect(card(page, "Störche").locator(".lemma")).to_have_attribute("lang", "de")
    assert "model" not in asked[0]
    page.get_by_label("Text", exact=True).fill("Esik.")
    expect(page.locator("#model :checked")).to_have_text("Find the language")


def test_a_typed_text_gets_its_language_and_full_lemmas(page):
    submit(page, "Sie ruft morgen den Zahnarzt an.")
    expect(page.locator("#model :checked")).to_have_text("Found: German")
    card(page, "ruft").click()
    expect(page.locator("body")).to_contain_text("anrufen")


def test_a_result_belongs_to_the_text_and_language_on_screen(page):
    analyze(page, "Die Kinder spielen.", "hu")
    page.get_by_label("Language").select_option("de")
    expect(status(page)).to_contain_text("German")
    assert "\tKinder\tKind\tNOUN\t" in download(page, "CoNLL-U")
    page.get_by_label("Text", exact=True).press("x")
    expect(page.locator("#result")).to_be_hidden()
    page.keyboard.press("Backspace")
    expect(card(page, "Kinder")).to_be_visible()
    submit(page, "Wort " * 21_000)
    expect(status(page)).to_contain_text("The text is too long")
    expect(page.get_by_role("button", name="Download")).to_have_count(0)
    expect(card(page, "Kinder")).to_be_hidden()


def test_text_and_language_outlast_the_key_a_reload_and_going_back(page):
    def is_kept():
        expect(card(page, "flores")).to_be_visible()
        expect(page.get_by_label("Language")).to_have_value("pt")
        expect(page.get_by_label("Text", exact=True)).to_have_value("Ela trouxe flores.")

    analyze(page, "Ela trouxe flores.", "pt")
    enter_key(page)
    is_kept()
    page.reload()
    enter_key(page)
    is_kept()
    page.goto("/health")
    page.go_back()
    enter_key(page)
    is_kept()
    assert "titkos" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")


@pytest.mark.parametrize("key", ["wrong", "ő😀"])
def test_a_wrong_key_is_said_to_be_refused(locked, key):
    enter_key(locked, key)
    expect(status(locked)).to_have_text("The server refused this API key.")


def test_failures_are_told_in_plain_words(page):
    failures = {
        "The server is busy": lambda route: route.fulfill(status=503, body="<h1>503</h1>"),
        "cannot be reached": lambda route: route.abort("connectionreset"),
        "answer was cut off": lambda route: route.fulfill(body='{"model": "de", "sent'),
        "could not answer": lambda route: route.fulfill(status=500),
    }
    for message, fail in failures.items():
        analyze(page, "Es regnet.")
        page.route("**/analyze", fail, times=1)
        button(page, "Analyze").click()
        expect(status(page)).to_contain_text(message)
        expect(page.locator("#result")).to_be_hidden()
        expect(button(page, "Cancel")).to_be_hidden()


def test_a_hanging_request_is_noticed_and_can_be_cancelled(page):
    page.clock.install()
    hold_next_request(page)
    submit(page, "Es regnet.", "de")
    page.clock.fast_forward(10_000)
    expect(status(page)).to_contain_text("taking long")
    with page.expect_event("requestfailed"):
        button(page, "Cancel").click()
    expect(status(page)).to_have_text("Cancelled.")
    analyze(page, "Es regnet.")


@pytest.mark.parametrize("is_error", [True, False])
def test_a_late_answer_never_replaces_a_newer_result(page, is_error):
    # Aborting may come too late to stop an answer, so here it stops none.
    page.evaluate("""() => {
        const real = fetch;
        window.fetch = (path, options) => real(path, { ...options, signal: null });
    }""")
    held = hold_next_request(page)
    submit(page, "Alt.", "de")
    analyze(page, "Neu")
    with page.expect_event("requestfinished"):
        held[0].fulfill(status=503) if is_error else held[0].continue_()
    card(page, "Neu").click()
    expect(page.locator(".form")).to_have_text(["Neu"])
    expect(status(page)).to_contain_text("German: 1 word.")
