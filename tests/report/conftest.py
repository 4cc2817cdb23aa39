import pytest
from playwright.sync_api import sync_playwright

import beatforge


@pytest.fixture(scope="session")
def model():
    return beatforge.load("default")


@pytest.fixture(scope="module")
def browser(require_tool):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require_tool("chromium"))


@pytest.fixture
def view(browser):
    """Opens a file offline. It must ask for nothing else, log nothing, and fit a phone as well as a desk."""
    context = browser.new_context(offline=True)

    def open_page(path):
        page, requests, messages = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: messages.append(message.text))
        page.goto(path.as_uri())
        assert (requests, messages) == ([path.as_uri()], [])
        for width in (380, 1200):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_page
    context.close()
