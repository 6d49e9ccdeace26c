"""What a user finds and does on the page, and ways to shape the server's answers."""

import httpx
from playwright.sync_api import expect

KEY = "titkos-kulcső"
PHONE = {"width": 360, "height": 700}


def status(page):
    return page.get_by_role("status")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def card(page, form):
    return page.locator(f".word:has(.form:text-is('{form}'))").first


def chosen(page):
    return page.locator("[aria-current] .form")


def enter_key(page, key=KEY):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


def submit(page, text, model=None):
    page.get_by_label("Text", exact=True).fill(text)
    if model:
        page.get_by_label("Language").select_option(model)
    button(page, "Analyze").click()


def analyze(page, text, model="de"):
    submit(page, text, model)
    expect(status(page)).to_contain_text("arrow keys")


def download(page, kind):
    with page.expect_download() as started:
        button(page, f"Download {kind}").click()
    return started.value.path().read_bytes().decode()


def edit_answers(page, edit):
    """Have `edit` change each word of the server's answers, to make a case that no model moves."""

    def handle(route):
        asked = route.request  # Playwright's own fetch takes only ASCII in a header
        headers = {"Authorization": f"Bearer {KEY}".encode()}
        answer = httpx.post(
            asked.url, json=asked.post_data_json, headers=headers, trust_env=False, timeout=120
        ).json()
        for sentence in answer["sentences"]:
            for word in sentence["words"]:
                edit(word)
        route.fulfill(json=answer)

    page.route("**/analyze", handle)


def doubt_only(page, *forms):
    edit_answers(page, lambda word: word.update(confidence=0.5 if word["form"] in forms else 0.99))


def hold_next_request(page):
    """Return a list that gets the next request to analyze, which is left unanswered."""
    held = []
    page.route("**/analyze", lambda route: held.append(route), times=1)
    return held
