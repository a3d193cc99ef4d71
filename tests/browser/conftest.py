import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.lab import Lab


@pytest.fixture(scope="package")
def chromium():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(found, None), args=quiet)


@pytest.fixture
def open_lab(chromium, serve):
    """Opens a tab on a server. An error thrown by our own scripts fails the test."""
    context = chromium.new_context(viewport={"width": 1280, "height": 800})
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    errors = []
    context.on("weberror", lambda error: errors.append(error.error.stack or ""))
    yield lambda server, route="lab": Lab(context.new_page(), server, route)
    context.close()
    assert [error for error in errors if "jupyter-mindlake" in error] == []


@pytest.fixture
def lab(examples, model, serve, open_lab):
    """The example vault, with a scripted model."""
    return open_lab(serve())
