"""A live server, and Chromium signed in to it. Any error in a page's console fails the test."""

import shutil
from pathlib import Path

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.browser.support import LAPTOP, PATIENCE_MS
from tests.service import support as service

expect.set_options(timeout=PATIENCE_MS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames and Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def chromium():
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright's event loop runs on this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def server(database):
    """The web service alone: no worker and no sealer."""
    with service.serving("--web-only") as running:
        yield running


@pytest.fixture
def problems():
    """What pages have logged as errors. A test that provokes one takes it out of the list."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def new_page(chromium, problems):
    """`new_page(url)` opens a page in a browser of its own, which takes paths under `url`."""
    contexts = []

    def open_page(url, **options):
        context = chromium.new_context(base_url=url, viewport=LAPTOP, **options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda line: line.type == "error" and problems.append(line.text))
        context.on("weberror", lambda error: problems.append(str(error.error)))
        context.on(
            "request",
            lambda sent: sent.url.startswith((url, "blob:")) or problems.append(sent.url),
        )
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def signed_in(server, new_page):
    """`signed_in("auditor")` gives a blank page, signed in as a new person in that role."""

    def sign_in(role, account=None, org="default"):
        page, name = new_page(server.url), settings.SESSION_COOKIE_NAME
        session = service.browser(role, org, account).cookies[name].value
        page.context.add_cookies([{"name": name, "value": session, "url": server.url}])
        return page

    return sign_in
