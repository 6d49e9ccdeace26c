"""The page, in headless Chromium."""

import shutil

import conllu
import pytest
from conftest import running_server
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


@pytest.fixture(scope="module")
def site():
    with running_server("--api-key", "k3y") as (_, http), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser, str(http.base_url)
        browser.close()


@pytest.fixture
def page(site):
    """Of a phone's size. It must ask nothing of any other host, and raise no error."""
    browser, address = site
    page = browser.new_page(viewport={"width": 360, "height": 700})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda asked: address in asked.url or faults.append(asked.url))
    expect.set_options(timeout=60_000)
    page.goto(address)
    expect(page.get_by_role("status")).to_contain_text("API key")
    page.get_by_label("API key").fill("k3y")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Engine")).to_have_value("hybrid")
    yield page
    page.close()
    assert not faults


def test_by_keyboard_alone_from_text_to_conllu(page):
    page.get_by_label("Language").select_option(label="German")
    page.get_by_label("Text").fill("Die Kinder lasen Bücher.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".lemma")).to_have_text(["der", "Kind", "lesen", "Buch", "."])
    page.get_by_role("button", name="Download").focus()
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert conllu.parse(download.value.path().read_text("utf-8"))[0][2]["lemma"] == "lesen"
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#details")).to_contain_text("noun, nominative, neuter, plural")


def test_markup_stays_text_and_doubt_is_marked(page):
    text = f'<script>throw 1</script><img src=x onerror="throw 2"> qwrt zzx Blorp {"x" * 300}'
    page.get_by_label("Text").fill(text)
    page.get_by_role("button", name="Analyze").click()
    doubtful = page.locator(".doubtful:has(.rival)").first
    doubtful.hover()
    expect(page.locator("#details li").nth(1)).to_contain_text("%")
    assert "".join(page.locator(".form").all_text_contents()) == text.replace(" ", "")
    assert page.locator("body img, main script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
