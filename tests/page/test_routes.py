"""The API docs, and the files that are served."""

from playwright.sync_api import expect

from .steps import button


def test_the_api_docs_are_linked_and_can_call_the_server(locked):
    locked.get_by_role("link", name="API docs").click()
    expect(locked.locator(".opblock-summary-path").first).to_have_text("/analyze")
    locked.get_by_text("/health", exact=True).click()
    button(locked, "Execute").click()
    expect(locked.locator(".live-responses-table")).to_contain_text('"status": "ok"')


def test_only_the_listed_files_are_served_and_under_a_strict_policy(site):
    _, http = site
    for path in ("/", "/docs"):
        policy = http.get(path).headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
    for name in ("missing.js", "__init__.py", "..%2F__init__.py", "%2E%2E"):
        assert http.get(f"/static/{name}").status_code == 404
