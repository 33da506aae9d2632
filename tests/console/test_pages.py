import html
import io
import re
import time

import pytest
from django.test import Client

from fdeledger.database import connection
from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.system import Entry, SystemChanged
from fdeledger.ledger import blobs as blob_store
from fdeledger.ledger import sealing, store
from ingest.api.campaigns import read_sent_plan
from ingest.importers.service import import_file
from ingest.runs import workspace
from reports.console import diffs
from reports.console.campaigns import FIRST_PLAN
from tests.console.support import ORG, deliver, links, register
from tests.reports import ledgers
from tests.service.support import API, browser, plan, store_toy


@pytest.fixture
def auditor(database):
    return browser("auditor")


def play(campaign, slot, uplift, *during, blobs=(), **more):
    """A written run, with the script that an event's page reads the calendar from."""
    blobs = Blobs(blobs)
    script = blobs.add('{"npcs": []}')
    blob_store.put(ORG, blobs, connection())
    return ledgers.play(campaign, slot, uplift, *during, script=script, **more)


def listed_runs(response):
    return set(re.findall(r"/console/runs/([0-9a-f-]{36})/", response.text))


def crawl(client):
    """Follow every link within the console."""
    seen, due = {}, ["/console/"]
    while due:
        if (link := due.pop()) not in seen:
            seen[link] = reply = client.get(link)
            assert reply.status_code == 200, link
            due += (one for one in links(reply) if one.startswith("/console/"))
    return seen


@pytest.mark.parametrize("role", ["auditor", "reports"])
def test_every_link_works_and_every_figure_that_counts_runs_leads_to_some(caller, role):
    campaign = ledgers.register(
        ["a&b", "c"], [ledgers.task("x", sector="Bank")], kind="person", levels=("L3", "L2")
    )
    first, second, third, _ = campaign.slots.values()
    play(campaign, first, 0.9, ledgers.asked(0.02), ledgers.called(0.1))
    play(campaign, second, 0.5, incidents=["Broke a rule"])
    play(campaign, third, None)
    import_file(caller, "theirs.csv", io.BytesIO(b"agent,case,score\nd,x,0.5\n"))

    seen = crawl(browser(role))

    figures = [link for link in seen if "/runs/?" in link and "only=" not in link]
    assert len(figures) > 10
    assert [link for link in figures if "No run fits" in seen[link].text] == []
    assert any("/console/runs/" in link for link in seen) == (role == "auditor")


def test_a_count_of_incidents_leads_to_just_those_runs(auditor):
    campaign = ledgers.register(["a", "b"], ledgers.tasks_named("xy"))
    for slot in campaign.slots.values():
        play(campaign, slot, 0.5, incidents=["Broke it"] * (slot.task.case == "y"))
    board = auditor.get(f"/console/campaigns/{campaign.id}/")

    [link] = [one for one in links(board) if "agent=b" in one and "only=incident" in one]

    [expected] = (
        s.run for s in campaign.slots.values() if (s.agent.name, s.task.case) == ("b", "y")
    )
    assert listed_runs(auditor.get(link)) == {expected}


def test_files_are_shown_as_they_were_at_each_event(caller, auditor):
    def work(session):
        workspace.write_file(session, "system/a.txt", "kept\nfirst draft\n")
        workspace.write_file(session, "system/a.txt", "kept\nsecond draft\n")

    run = deliver(caller, register(caller), work=work)

    def file_at(seq):
        page = auditor.get(f"/console/runs/{run}/events/{seq}/?path=workspace/system/a.txt")
        return page.text.partition('id="file"')[2]

    assert "no such file" in file_at(2)
    assert "first draft" in file_at(3)
    assert "second draft" in file_at(4)
    assert '"removed">-first draft<' in auditor.get(f"/console/runs/{run}/?kind=diffs").text
    assert "first draft" not in auditor.get(f"/console/runs/{run}/?kind=grading").text
    assert auditor.get(f"/console/runs/{run}/events/999/").status_code == 404
    assert auditor.get(f"/console/runs/{run}/?kind=gossip").status_code == 404


def test_a_diff_is_of_the_changed_span_and_gives_up_on_a_long_one():
    old = [f"line {number}\n" for number in range(5000)]
    new = [*old[:4000], "new\n", *old[4001:]]

    found = diffs.lines("".join(old), "".join(new), 300)

    assert found[0].text == "@@ line 3998"
    assert [line.text for line in found[4:6]] == ["-line 4000", "+new"]
    assert diffs.lines("".join(old), "".join(old[::-1]), 300) is None


@pytest.mark.slow
def test_a_run_of_ten_thousand_events_stays_quick(auditor):
    campaign, blobs, events = ledgers.register(["a"], [ledgers.task("x")]), Blobs(), []
    for number in range(2500):
        text = f"version {number}\n"
        changes = {"workspace/a.txt": Entry("file", 0o644, blobs.add(text), len(text))}
        events += [ledgers.asked(0.0001), ledgers.called(0.01), ledgers.called(0.01)]
        events.append(SystemChanged(by="participant", changes=changes))
    slot = next(iter(campaign.slots.values()))
    run = play(campaign, slot, 0.5, *events, blobs=blobs)
    auditor.get("/console/")

    for page, shown in (("?page=200", 2498), ("?kind=diffs&page=2", 60), ("events/10001/", 2499)):
        began = time.process_time()
        reply = auditor.get(f"/console/runs/{run}/{page}")
        assert time.process_time() - began < 3
        assert f"+version {shown}<" in reply.text
        assert len(reply.content) < 100_000


def test_a_plan_is_checked_kept_on_error_and_registered_once(auditor):
    store_toy()
    text, new = plan().replace("\n", "\r\n"), "/console/campaigns/new/plan/"

    wrong = auditor.post(new, {"plan": text.replace("levels", "levls"), "register": ""})
    checked = auditor.post(new, {"plan": text, "check": ""})
    first, again = (auditor.post(new, {"plan": text, "register": "", "key": "k"}) for _ in "12")

    assert (wrong.status_code, wrong.text.count("levls")) == (400, 2)
    assert "= 2 runs" in checked.text
    assert first["Location"] == again["Location"]
    assert auditor.get("/console/").text.count(">pilot<") == 1


def test_the_form_writes_a_plan_and_keeps_a_name_as_text(auditor):
    store_toy()
    name = 'Say "hi"\\ é'
    chosen = {"name": name, "purpose": "development", "levels": ["L3", "L0"], "repeats": 2}
    chosen |= {"cases": "corner_bakery", "vendors": "acme, globex,", "people": "pat"}

    page = auditor.post("/console/campaigns/new/", chosen)

    text = html.unescape(re.search(r"<textarea[^>]*>(.*)</textarea>", page.text, re.S)[1])
    written = read_sent_plan(ORG, text.encode())
    assert (written.name, written.repeats, set(written.levels)) == (name, 2, {"L3", "L0"})
    assert {task.split for task in written.tasks} == {"development"}
    kinds = {agent.name: agent.kind for agent in written.agents}
    assert kinds == {"acme": "remote", "globex": "remote", "pat": "person"}
    assert "no campaigns yet" in auditor.get("/console/").text
    nobody = auditor.post("/console/campaigns/new/", chosen | {"vendors": "", "people": " ,"})
    assert nobody.status_code == 400
    assert "Name at least one agent" in nobody.text


def test_the_plan_that_the_form_starts_with_is_sound(auditor):
    assert read_sent_plan(ORG, FIRST_PLAN.encode()).size > 0


def test_a_plan_from_the_form_cannot_run_a_program_on_the_server(auditor):
    store_toy()
    text = plan() + '[[agents]]\nname = "mine"\ncommand = ["true"]\n'

    reply = auditor.post("/console/campaigns/new/plan/", {"plan": text, "register": ""})

    assert reply.status_code == 403


def test_a_token_is_shown_once_and_ends_when_revoked(caller, auditor):
    client = Client()
    form = {"account": "acme", "campaign": register(caller), "key": "k"}
    issued = auditor.post("/console/access/", form).text
    headers = {"Authorization": f"Bearer {re.search(r'fde_[^<]+', issued)[0]}", "Host": "localhost"}
    assert client.get(f"{API}me/", headers=headers).json()["campaign"] == form["campaign"]
    assert "fde_" not in auditor.post("/console/access/", form).text

    auditor.post(re.search(r'action="([^"]+/revoke/)"', issued)[1])

    assert client.get(f"{API}me/", headers=headers).status_code == 401
    assert auditor.post("/console/access/", {"account": "x", "role": "auditor"}).status_code == 403


def test_verifying_reports_a_changed_event(caller, auditor, owner):
    run = deliver(caller, register(caller))
    form = {"since": sealing.checkpoint(ORG).replace("\n", "\r\n"), "run": run}
    assert ">Proved<" in auditor.post("/console/verify/", form).text

    owner.execute("ALTER TABLE ledger_event DISABLE TRIGGER USER")
    last = store.head_at(ORG, run).seq
    owner.execute("DELETE FROM ledger_event WHERE stream = %s AND seq = %s", [run, last])

    assert "Contradicted" in auditor.post("/console/verify/", form).text
