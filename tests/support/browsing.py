"""Real Chromium on a real server, with the checks that every page must pass."""

import os
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_PATIENCE_MS = 90_000


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on PATH")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFFLINE)


@contextmanager
def signed_in(browser, client, token=None):
    """A page that must end with no script error, no breach of the CSP and no outside request."""
    faults = []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def note_outside(request):
        if not request.url.startswith((client.url, "data:", "blob:")):
            faults.append(request.url)

    size = {"width": 1440, "height": 900}
    with browser.new_context(base_url=client.url, viewport=size) as context:
        context.set_default_timeout(_PATIENCE_MS)
        context.on("request", note_outside)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", note_breach)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"/?token={token or client.token}")
        yield page
    assert not faults, faults


def assert_accessible(page):
    """axe finds nothing serious in the page as it stands."""
    page.wait_for_load_state()
    faults = [
        (violation["id"], [node["html"][:200] for node in violation["nodes"][:3]])
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    assert not faults, f"{page.url}: {faults}"


def choose_term(page, label, code):
    page.get_by_role("combobox", name=label, exact=True).fill(code)
    expect(page.locator("term-picker li[aria-selected=true]:visible")).to_contain_text(code)
    page.keyboard.press("Enter")
