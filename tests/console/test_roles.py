"""What each role can find by following every link, in an open acceptance campaign."""

from urllib.parse import urljoin

import pytest

from fdeledger.ledger import store
from ingest.runs import contacts
from reports import reviewing
from tests.console.support import ORG, deliver, links, person, register
from tests.service.support import browser, plan

SCORE = "-0.010"  # the price of one question, since an incident takes the uplift
FACT = "F_spare"


@pytest.fixture
def run(caller):
    campaign = register(caller, plan("acceptance", "festival_week"))
    return deliver(caller, campaign, work=lambda s: contacts.ask(s, "ben", "How many loaves burn?"))


@pytest.fixture
def started(run):
    return next(store.read(ORG, run)).event


def walk(client, due):
    """Each page that can be reached from these addresses, with its status and its text."""
    seen, due = {}, list(due)
    while due:
        if (link := due.pop()) not in seen:
            seen[link] = reply = client.get(link)
            found = (urljoin(link, one) for one in links(reply))
            due += (one for one in found if one.startswith("/console/") and "?" not in one)
    return seen


def text(pages):
    return "\n".join(page.text for page in pages.values())


def shown(pages):
    return {link: page for link, page in pages.items() if page.status_code == 200}


@pytest.fixture
def addresses(run, started):
    """All of the auditor's pages, which show what the others must not."""
    pages = walk(browser("auditor"), ["/console/"])
    for hidden in (started.seed, "festival_week", FACT, SCORE, "acme"):
        assert hidden in text(pages)
    assert shown(pages) == pages
    return list(pages)


def test_a_participant_is_refused_every_page_even_of_its_own_run(addresses, started):
    pages = walk(browser("participant", account="acme"), addresses)

    assert {page.status_code for page in pages.values()} == {403}
    for hidden in (started.seed, "festival_week", FACT, SCORE):
        assert hidden not in text(pages)


def test_a_reviewer_finds_the_note_and_nothing_about_its_run(addresses, run, started):
    pages = walk(browser("reviewer"), addresses)

    assert all(link.startswith("/console/reviews/") for link in shown(pages))
    assert "thirty spare loaves" in text(pages)
    for hidden in (started.seed, "festival_week", FACT, SCORE, "acme", run, started.campaign):
        assert hidden not in text(pages)


def test_a_reader_of_reports_finds_scores_but_no_seed_event_or_member(addresses, started):
    pages = walk(browser("reports"), addresses)

    assert SCORE in text(pages)
    assert started.seed not in text(pages)
    assert all(link == "/console/" or started.campaign in link for link in shown(pages))


def test_another_organisations_administrator_finds_nothing(addresses, run, started):
    stranger = browser("administrator", "other")
    ticket = reviewing.queue(person(f"auditor of {ORG}", "auditor"))[0].ticket

    pages = walk(stranger, addresses)

    ours = [link for link in pages if any(one in link for one in (run, started.campaign, ticket))]
    assert len(ours) > 10
    assert {pages[link].status_code for link in ours} == {404}
    for hidden in (started.seed, SCORE, "loaves", "festival_week", f"auditor of {ORG}"):
        assert hidden not in text(pages)
    assert started.campaign not in text(shown(pages))
