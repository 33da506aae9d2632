import json
import stat
import zipfile

import pytest
from django.test import override_settings

from fdeledger.ledger import store
from sandboxes.case import Case
from tests.service.support import API, client, ok, plan, refused, zipped
from tests.support import TOY

TOML, ZIP = "text/plain", "application/octet-stream"


def test_events_come_by_cursor_and_live_from_where_the_reader_left_off(auditor, acme, run, at):
    stream = f"{API}streams/{run}/"
    live = iter(auditor.get(stream + "live/", headers={"Last-Event-ID": "1"}))
    assert next(live).startswith(b"id: 2\n")

    ok(acme.post(at + "submission/"))

    heard = [json.loads(part.split(b"data: ")[1]) for part in live if b"data: " in part]
    first = ok(auditor.get(stream + "events/", {"limit": 2}))
    rest = ok(auditor.get(stream + "events/", {"after": first["next"]}))
    assert (heard, rest["next"]) == (rest["items"], None)
    assert heard[-1]["type"] == "run.scored.v1"
    assert heard[-1]["link"] == store.head_at("default", run).link.hex()


def test_live_streams_cannot_take_every_thread(auditor, campaign):
    live = f"{API}streams/{campaign}/live/"
    with override_settings(WEB_THREADS=4):
        listening = auditor.get(live)
        assert "1 live streams" in refused(auditor.get(live), 429)
        listening.close()
        assert b"campaign.registered" in auditor.get(live, {"seconds": 0}).getvalue()


def test_a_blob_is_reached_only_through_a_stream_that_names_it(auditor, campaign, run):
    script = next(store.read("default", run)).event.script

    assert auditor.get(f"{API}streams/{run}/blobs/{script}/").status_code == 200
    refused(auditor.get(f"{API}streams/{campaign}/blobs/{script}/"), 404)


def test_a_plan_registered_twice_with_one_key_is_one_campaign(auditor):
    key = {"Idempotency-Key": "once"}
    first = ok(auditor.post(f"{API}campaigns/", plan(), TOML, headers=key))

    assert ok(auditor.post(f"{API}campaigns/", plan(), TOML, headers=key)) == first
    assert ok(auditor.post(f"{API}campaigns/dry-run/", plan(), TOML))["runs"] == 2
    assert ok(auditor.get(f"{API}campaigns/"))["items"] == [first]
    assert ok(auditor.get(f"{API}campaigns/{first['campaign']}/"))["planned"] == 2


def test_a_sent_plan_cannot_reach_the_servers_disk_or_keys(auditor):
    def tried(agent):
        text = f"{plan()}[[agents]]\nname = 'third'\n{agent}"
        return auditor.post(f"{API}campaigns/dry-run/", text, TOML)

    elsewhere = "model = 'openai/x'\napi_base = 'http://127.0.0.1:1/v1'"
    assert "campaign run" in refused(tried("command = ['/bin/true']"), 403)
    assert "FDELEDGER_MODEL_ADDRESSES" in refused(tried(elsewhere), 403)
    refused(tried("model = 'openai/x'\nkey_variable = 'HOME'"), 403)
    by_path = plan().replace("corner_bakery/base", str(TOY))
    refused(auditor.post(f"{API}campaigns/", by_path, TOML), 400)


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_unsound_archive_is_refused(auditor):
    for data, cause in [
        (b"PK", "ZIP"),
        (zipped([("engagement.json", "{}")]), "one folder"),
        (zipped([("a/engagement.json", "{}")]), "lacks"),
        (zipped([("../a", "")]), "plain file"),
        (zipped([(link("a/b"), "c")]), "plain file"),
        (zipped([("a/b", ""), ("a/b", "")]), "twice"),
        (zipped([("a", ""), ("a/b", "")]), "cannot be read"),
        (zipped((f"a/{n}", "") for n in range(5001)), "5000 files"),
    ]:
        assert cause in refused(auditor.post(f"{API}cases/", data, ZIP), 400)


@pytest.mark.slow
def test_an_uploaded_case_is_the_folder_and_belongs_to_one_organisation(database):
    auditor = client("auditor")
    files = (path for path in TOY.rglob("*") if path.is_file())
    data = zipped((str(path.relative_to(TOY.parent)), path.read_bytes()) for path in files)

    added = ok(auditor.post(f"{API}cases/", data, ZIP))

    assert added["digest"] == Case.from_folder(TOY).digest
    assert TOY.name in auditor.get(f"{API}cases/").text
    assert TOY.name not in client("auditor", "other").get(f"{API}cases/").text
