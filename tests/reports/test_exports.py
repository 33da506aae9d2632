import json
import threading
from pathlib import Path

import pytest
from django.db import connections

from fdeledger.accounts import stream_of
from fdeledger.database import connection
from fdeledger.engagement.base import digest
from fdeledger.ledger import sealing, store
from fdeledger.tlog.notes import Checkpoint
from reports import exports, projections
from reports.formats import MEDIA_TYPES, render
from tests.reports.ledgers import (
    ORG,
    asked,
    exclude,
    play,
    register,
    regrade,
    reported,
    task,
)
from tests.service.support import API, client

FILES = [f"{table}.{form}" for table in exports.TABLES for form in exports.WRITERS]


@pytest.fixture
def campaign(database):
    """Two runs played and one still planned."""
    tasks = [task("x", sector="Bank"), task("y", sector="Farm"), task("z", sector="Farm")]
    campaign = register(["a"], tasks)
    x, y, _ = campaign.slots.values()
    play(campaign, x, 0.9, asked(0.02), asked(0.03))
    play(campaign, y, 0.5, incidents=["Broke a rule"])
    return campaign


@pytest.fixture
def get(database):
    reader = client("reports")

    def fetch(path, headers=None, **query):
        response = reader.get(API + path, query, headers=headers)
        response.data = response.getvalue()
        return response

    return fetch


def rows(response):
    assert response.status_code == 200, response.data
    return [json.loads(line) for line in response.data.splitlines()]


def test_every_format_is_served_from_the_cache_as_the_ledger_gives_it(campaign, get):
    for form, media_type in MEDIA_TYPES.items():
        response = get(f"campaigns/{campaign.id}/report/", format=form)

        assert response["Content-Type"] == media_type
        assert response.data == render(reported(campaign), form)
    assert len(projections.current(ORG, campaign.id)) == 2
    assert list(store.read(ORG, stream_of(ORG)))[-1].event.form == "report:html"


def test_another_organisation_and_a_participant_get_nothing(campaign):
    path, stranger = f"{API}campaigns/{campaign.id}/report/", client("auditor", "other")

    assert stranger.get(path).status_code == 404
    assert stranger.get(f"{API}exports/runs.jsonl").getvalue() == b""
    assert client("participant").get(path).status_code == 403


def test_a_cursor_gives_new_regraded_and_excluded_rows_and_no_others(campaign, get):
    x, y, z = campaign.slots
    first = get("exports/runs.jsonl")
    assert sorted(row["status"] for row in rows(first)) == ["planned", "scored", "scored"]
    assert rows(get("exports/runs.jsonl", since=first["Next-Cursor"])) == []

    regrade(y, 0.7, ["Broke another"])
    second = get("exports/runs.jsonl", since=first["Next-Cursor"])
    assert [(row["run"], row["regradings"]) for row in rows(second)] == [(y, 1)]
    incidents = rows(get("exports/incidents.jsonl", since=first["Next-Cursor"]))
    assert [(row["text"], row["superseded"]) for row in incidents] == [
        ("Broke a rule", True),
        ("Broke another", False),
    ]

    exclude(campaign, x)
    play(campaign, campaign.slots[z], 1.0)
    since = {"since": second["Next-Cursor"]}
    changed = rows(get("exports/runs.jsonl", **since))
    assert {row["run"]: row["excluded"] for row in changed} == {x: True, z: False}
    penalties = rows(get("exports/penalties.jsonl", **since))
    assert [(row["key"], row["cost"]) for row in penalties] == [(f"{x}:2", 0.02), (f"{x}:3", 0.03)]
    sectors = rows(get("exports/sectors.jsonl", **since))
    assert {row["sector"]: row["score"] for row in sectors} == {"Bank": 0.85, "Farm": 0.5}


def test_a_run_that_commits_late_is_not_skipped(campaign, get):
    written, release = threading.Event(), threading.Event()
    late = list(campaign.slots.values())[2]

    def slow_writer():
        with connection().transaction():
            play(campaign, late, 1.0)
            written.set()
            release.wait(60)
        connections.close_all()

    writer = threading.Thread(target=slow_writer)
    writer.start()
    assert written.wait(60)
    regrade(next(iter(campaign.slots)), 0.1)
    cursor = get("exports/runs.jsonl")["Next-Cursor"]
    release.set()
    writer.join()

    assert [row["run"] for row in rows(get("exports/runs.jsonl", since=cursor))] == [late.run]


def test_a_checkpoint_gives_the_same_bytes_whatever_happens_later(campaign, get):
    size = Checkpoint.of(sealing.checkpoint(ORG)).size
    before = {name: get(f"exports/{name}") for name in FILES}
    x, y, z = campaign.slots
    exclude(campaign, x)
    regrade(y, 0.7)
    play(campaign, campaign.slots[z], 1.0)
    register(["b"], [task("w")])
    sealing.checkpoint(ORG)

    for name, earlier in before.items():
        path = f"exports/{name}"
        assert get(path, as_of=size).data == earlier.data != get(path).data
        assert get(path, {"If-None-Match": earlier["ETag"]}, as_of=size).status_code == 304


def test_a_rebuild_gives_what_the_increments_gave(campaign, get, command, tmp_path):
    x, y, z = campaign.slots
    (tmp_path / "t.csv").write_text("agent,case,score,incidents,sector\nb,x,0.5,2,Bank\n")
    for change in (
        lambda: exclude(campaign, z),
        lambda: play(campaign, campaign.slots[z], 1.0),
        lambda: regrade(x, 0.1),
        lambda: command("import", tmp_path / "t.csv"),
        lambda: exclude(campaign, y),
    ):
        cursor = projections.catch_up(ORG)
        change()
    incremental = [get(f"exports/{name}").data for name in FILES]

    command("report", "--rebuild")

    assert [get(f"exports/{name}").data for name in FILES] == incremental
    assert len(rows(get("exports/runs.jsonl", since=cursor))) == 4


@pytest.mark.parametrize(
    "query", [{"since": "x"}, {"as_of": 999}, {"since": 0, "as_of": 1}, {"sinse": 1}]
)
def test_a_bad_query_is_refused(campaign, get, query):
    assert get("exports/runs.csv", **query).status_code in (400, 404, 422)


def test_every_column_is_documented():
    manual = (Path(__file__).parents[2] / "docs/exports.md").read_text()

    columns = {column for table in exports.TABLES.values() for column in table.columns}

    assert {column for column in columns if f"`{column}`" not in manual} == set()


def test_no_export_or_report_holds_a_seed(campaign, get):
    slot = next(iter(campaign.slots.values()))
    formats = (form for form in MEDIA_TYPES if form != "xlsx")  # its Runs sheet is runs.csv

    sent = [get(f"exports/{name}").data for name in FILES]
    sent += [get(f"campaigns/{campaign.id}/report/", format=form).data for form in formats]

    assert digest(slot.seed.encode())[:16].encode() in sent[0]
    assert not any(slot.seed.encode() in data for data in sent)
