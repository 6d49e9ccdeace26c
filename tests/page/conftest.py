"""One server and one browser serve all tests of the page."""

import shutil

import pytest
from conftest import running_server
from playwright.sync_api import expect, sync_playwright

from .steps import KEY, enter_key, status

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="package")
def site():
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH")
    options = ["--api-key", KEY, "--max-body-bytes=100000", "--threads=1"]
    with running_server(*options) as (_, http), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        context = browser.new_context(base_url=str(http.base_url), has_touch=True)
        expect.set_options(timeout=60_000)
        yield context, http
        browser.close()


@pytest.fixture
def locked(site):
    """The page before it has the key. It must ask no other host, and keep to its own policy."""
    context, http = site
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    own = (str(http.base_url), "blob:", "data:")
    page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
    page.goto("/")
    expect(status(page)).to_have_text("This server needs an API key.")
    yield page
    page.close()
    assert not faults


@pytest.fixture
def page(locked):
    enter_key(locked)
    expect(locked.get_by_role("option", name="German")).to_be_attached()
    return locked
