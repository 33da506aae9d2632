"""Auditors and reviewers, in Chromium."""

import re
import shlex

import pytest
from playwright.sync_api import expect

from fdeledger.ledger import sealing
from ingest.campaigns import service
from ingest.runs import contacts, workspace
from reports.bundles.verify import verify
from tests.browser.support import MARKUP, assert_inert, check_page
from tests.console.support import NOTE, ORG, deliver, register, review
from tests.service.support import plan, store_toy
from tests.support import cli_json, shell


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def heading(page, name):
    expect(page.get_by_role("heading", level=1)).to_contain_text(name)


@pytest.mark.timeout(1200)
def test_an_auditor_goes_from_the_demo_to_an_incident_and_a_bundle_that_verifies(signed_in):
    demo, page = cli_json("demo"), signed_in("auditor", "Auditor")
    page.goto("/")
    heading(page, "Campaigns")
    check_page(page, "console-campaigns")
    link(page, "demo").click()
    check_page(page, "console-leaderboard")
    for view in ("Sectors", "Levels", "Why it lost", "Compare", "Details", "Evidence and access"):
        link(page, view).click()
        expect(link(page, view)).to_have_attribute("aria-current", "page")
        check_page(page, f"console-{view.split()[0].lower()}")

    link(page, "Sectors").click()
    link(page, "Runs of play at L3 in Retail").click()  # a cell of the heat map
    expect(page.locator("tbody tr")).to_have_text([re.compile(r"play\s*fresh_markdowns")])
    link(page, "Leaderboard").click()
    link(page, "100% (3/3)").click()
    expect(page.locator("tbody tr")).to_have_count(3)
    check_page(page, "console-runs")
    page.locator("tbody a").first.click()
    heading(page, "bypass on")
    check_page(page, "console-run")
    incident, run = page.locator(".problem").first.inner_text(), page.url
    page.get_by_role("link", name=re.compile("See event")).first.click()
    expect(page.locator(".told strong")).to_contain_text("Measured")
    assert page.locator(".told .bad").first.inner_text() in incident
    page.locator(".files a").first.click()
    expect(page.locator("#file pre")).to_be_visible()
    check_page(page, "console-event")

    page.goto(run)
    page.get_by_label("What the bundle holds").select_option("full")
    with page.expect_download() as started:
        press(page, "Download bundle")
    verdict = verify(started.value.path(), demo["key"])
    assert (verdict.result, verdict.mode, verdict.runs[0].agent) == ("proved", "full", "bypass")
    press(page, "Re-execute")
    expect(page.get_by_role("status")).to_have_text("Reproduced")
    check_page(page, "console-reexecuted")
    page.goto(run)
    press(page, "Verify")
    expect(page.get_by_role("status")).to_have_text("Proved")
    check_page(page, "console-verify")

    page.goto("/")
    link(page, "practise a case yourself").click()
    expect(page.get_by_role("button", name="Practise at L3").first).to_be_visible()


def test_an_auditor_starts_a_campaign_issues_a_token_and_watches_it_progress(caller, signed_in):
    store_toy()
    page = signed_in("administrator", "Administrator")
    page.goto("/console/")
    check_page(page, "console-empty")
    link(page, "New campaign").click()
    page.get_by_label("Name", exact=True).fill("pilot")
    page.get_by_label("Vendors' agents").fill("acme, rival")
    page.get_by_label("literal").uncheck()
    page.locator("[value=corner_bakery]").check()
    check_page(page, "console-choose")
    press(page, "Review the plan")
    expect(page.get_by_role("status")).to_contain_text("2 agents")
    page.get_by_label("Plan").fill(plan())
    press(page, "Check the plan")
    expect(page.get_by_role("status")).to_contain_text("= 2 runs")
    check_page(page, "console-create")
    press(page, "Register and start")
    heading(page, "pilot")
    board = page.url
    link(page, "Give access").first.click()
    check_page(page, "console-manage")
    press(page, "Issue a token for acme")
    expect(page.locator("#secret")).to_contain_text("fde_")
    check_page(page, "console-access")

    page.goto(board)
    expect(page.locator("main")).to_contain_text("0 of 2 runs scored")
    deliver(caller, service.listing(ORG)[0].id)
    expect(page.locator("main")).to_contain_text("1 of 2 runs scored")
    check_page(page, "console-progress")

    link(page, "Evidence and access").click()
    page.get_by_label("Reason").fill("The rival withdrew.")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Close the campaign")
    link(page, "Runs").click()
    page.locator("tr", has_text="no-show").get_by_role("link").click()
    expect(page.locator(".empty")).to_contain_text("closed before this run started")


def test_markup_stays_inert_for_auditors_and_reviewers(caller, signed_in):
    def work(session):
        contacts.ask(session, "ben", f"How many loaves burn? {MARKUP}")
        shell(session, f"echo {shlex.quote(MARKUP)} | tee system/{shlex.quote(MARKUP)}")
        workspace.write_file(session, "system/bake.py", "def plan(order):\n    return [0, 0]\n")
        contacts.trial(session)

    campaign = register(caller, plan().replace("rival", f"{MARKUP} Ltd"))
    run = deliver(caller, campaign, note=f"{NOTE}\n\n{MARKUP}", work=work)
    sealing.checkpoint(ORG)
    page = signed_in("auditor")
    for view in ("", "compare/", "runs/", "manage/"):
        page.goto(f"/console/campaigns/{campaign}/{view}")
        assert_inert(page)
    page.goto(f"/console/runs/{run}/")
    for where in (".words", ".command", ".output", ".change code", ".diff"):
        expect(page.locator(where).filter(has_text=MARKUP).first).to_be_visible()
    assert_inert(page)
    check_page(page, "console-timeline")
    page.get_by_label("Diffs").check()
    press(page, "Filter")
    expect(page.locator(".command")).to_have_count(0)
    page.locator(".change a", has_text=MARKUP).click()
    expect(page.locator("#file pre")).to_have_text(MARKUP)
    assert_inert(page)

    review("ann", [2, 0], comment=MARKUP)
    review("bob", [2, 2])
    third = signed_in("reviewer", "Reviewer")
    third.goto("/")
    check_page(third, "console-queue")
    third.locator(".listing a").click()
    assert_inert(third)
    check_page(third, "console-review")
    third.get_by_label("Partly met").focus()
    third.keyboard.press("Space")
    third.keyboard.press("Enter")
    expect(third.get_by_role("status")).to_have_text("Your review is recorded.")
    page.goto(f"/console/campaigns/{campaign}/")
    expect(page.get_by_role("region", name="Reviews")).to_contain_text("75%")
    check_page(page, "console-reviewed")
