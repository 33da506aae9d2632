import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.service.support import API, serving


@pytest.mark.browser
def test_the_api_docs_work_under_the_content_policy_with_no_other_host(database):
    with serving("--web-only") as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        fetched, errors = [], []
        page.on("request", lambda request: fetched.append(request.url))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))

        page.goto(f"{server.url}{API}docs/")
        page.get_by_text("/api/v1/runs/{run}/questions/").click()
        page.get_by_text("Write to one of the customer's people").wait_for()

    assert errors == []
    assert all(url.startswith(server.url) for url in fetched)
