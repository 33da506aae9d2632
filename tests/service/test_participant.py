import json

import pytest
from django.test import override_settings

from fdeledger.ledger import store
from tests.service.support import (
    API,
    SOLUTION,
    claim,
    client,
    eventually,
    ok,
    refused,
    register,
    store_toy,
)
from tests.support import MARKER, start

BYTES = "application/octet-stream"


def events(run, kind):
    return [r.event for r in store.read("default", run) if r.event.type.startswith(kind)]


def test_every_write_with_a_key_happens_once(acme, run, at):
    writes = [
        (acme.post, "questions/", {"to": "ben", "text": "How many burn?"}),
        (acme.post, "waits/", {"hours": 24}),
        (acme.post, "inbox/", {}),
        (acme.post, "trials/", {}),
        (acme.post, "commands/", {"command": "echo one >> log; cat log"}),
        (acme.post, "edits/", {"path": "log", "old_text": "one", "new_text": "two"}),
        (acme.put, "files/notes/a.txt", b"a"),
        (acme.delete, "files/log", b""),
        (acme.post, "declarations/", {"version": "1"}),
        (acme.post, "interventions/", {"reason": "Restarted it", "minutes": 2}),
        (acme.post, "submission/", {}),
    ]
    for number, (send, path, body) in enumerate(writes):
        key, before = {"Idempotency-Key": f"k{number}"}, store.head_at("default", run)
        first = ok(send(at + path, body, headers=key))
        after = store.head_at("default", run)

        assert ok(send(at + path, body, headers=key)) == first, path
        assert before != after == store.head_at("default", run), path
    reused = acme.post(at + "waits/", {"hours": 1}, headers={"Idempotency-Key": "k1"})
    assert "different request" in refused(reused, 409)


def test_files_keep_their_bytes_and_stay_in_the_workspace(acme, at):
    data = b"<script>\0\xbc"
    ok(acme.put(at + "files/system/ü b.html", data, BYTES))
    ok(acme.post(at + "commands/", {"command": ["ln", "-s", "TASK.md", "link"]}))

    read = acme.get(at + "files/system/ü b.html")
    assert (read.content, read["Content-Type"]) == (data, BYTES)
    assert "link" in refused(acme.get(at + "files/link"), 400)
    assert "inside the workspace" in refused(acme.get(at + "files/../logs/x"), 400)
    assert "read-only" in refused(acme.put(at + "files/TASK.md", b"x", BYTES), 403)
    whole, paged, after = ok(acme.get(at + "files/"))["items"], [], ""
    while after is not None:
        page = ok(acme.get(at + "files/", {"limit": 2, "after": after}))
        paged, after = paged + page["items"], page["next"]
    assert paged == whole
    assert {"path": "system/ü b.html", "kind": "file", "size": len(data)} in whole


def test_bad_input_names_its_cause_and_records_nothing(acme, run, at):
    before = store.head_at("default", run)
    for path, body, status, cause in [
        ("questions/", '{"to": "ben", "text": "\\udc00"}', 400, "JSON"),
        ("questions/", "[" * 100_000, 400, "recursion"),
        ("questions/", b'{"to": "ben", "text": "\xff"}', 400, "JSON"),
        ("questions/", {"to": "ben", "txt": "Hello"}, 400, "txt"),
        ("questions/", {"to": "zed", "text": "Hello"}, 404, "ada, ben"),
        ("questions/", {"to": "ben", "text": "x" * 5 * 2**20}, 413, "4 MB"),
        ("waits/", '{"hours": NaN}', 400, "hours"),
        ("waits/", {"hours": True}, 400, "hours"),
        ("commands/", {"command": "echo \0"}, 400, "NUL"),
        ("submission/", {"score": 1}, 400, "score"),
    ]:
        assert cause in refused(acme.post(at + path, body), status)
    forged = acme.post(f"{API}streams/{run}/events/", {"type": "run.scored.v1"})
    refused(forged, 405)
    refused(acme.post(at + "trials/", headers={"Idempotency-Key": "a b"}), 400)
    assert store.head_at("default", run) == before


def test_acceptance_scores_are_withheld_until_the_campaign_closes(auditor):
    campaign = register(auditor, purpose="acceptance")
    acme = client("participant", account="acme")
    at = f"{API}runs/{claim(acme, campaign)['run']}/"
    ok(acme.post(at + "questions/", {"to": "ben", "text": "How many burn?"}))

    ended = ok(acme.post(at + "submission/"))
    assert (ended["status"], ended["score"], ended["resolved"]) == ("scored", None, None)
    assert ended["score_withheld"]
    assert ok(acme.get(at)) == ended
    assert ok(auditor.get(at + "score/"))["score"] == -0.01

    ok(auditor.post(f"{API}campaigns/{campaign}/close/", {"reason": "Done"}))
    assert ok(acme.get(at))["score"] == -0.01


def test_a_remote_agent_gets_the_vague_brief_first_and_its_exposure_is_counted(auditor):
    campaign = register(auditor, levels=("L0", "L3"))
    acme = client("participant", account="acme", campaign=campaign)
    rehearsal = ok(acme.post(f"{API}runs/", {"case": "corner_bakery"}))

    fuller = acme.post(f"{API}runs/", {"case": "corner_bakery", "level": "L0"})
    assert "fuller brief" in refused(fuller, 409)

    first = claim(acme, campaign)
    assert claim(acme, campaign) == first
    assert "Submit it first" in refused(acme.post(f"{API}runs/", {"case": "corner_bakery"}), 409)
    ok(acme.post(f"{API}runs/{first['run']}/submission/"))
    second = claim(acme, campaign)

    assert (rehearsal["practice"], rehearsal["campaign"]) == (True, None)
    assert (first["level"], second["level"]) == ("L3", "L0")
    started = [events(one["run"], "run.started")[0] for one in (rehearsal, first, second)]
    assert [one.participant.exposure for one in started] == [0, 1, 2]
    assert started[0].task.split == "development"
    assert len(ok(acme.get(f"{API}runs/"))["items"]) == 3


def test_a_retried_rehearsal_is_one_run_whichever_variant_it_drew(database, case_folder):
    variants = {f"v{n}": {"spare": n, "split": "development"} for n in range(20)}
    (case_folder / "variants.json").write_text(json.dumps(variants))
    store_toy(folder=case_folder)
    acme, key = client("participant"), {"Idempotency-Key": "k"}

    tries = [ok(acme.post(f"{API}runs/", {"case": "corner_bakery"}, headers=key)) for _ in range(4)]

    assert len({one["run"] for one in tries}) == 1
    refused(acme.post(f"{API}runs/", {"case": "corner_bakery", "level": "L0"}, headers=key), 409)


def test_no_variant_under_acceptance_can_be_practised(auditor):
    acme = client("participant", account="acme")
    chosen = {"case": "corner_bakery", "variant": "festival_week"}
    assert "variant" in refused(acme.post(f"{API}runs/", chosen), 400)

    register(auditor, purpose="acceptance", variant="base")

    refused(acme.post(f"{API}runs/", {"case": "corner_bakery"}), 404)
    assert b"corner_bakery" not in acme.get(f"{API}cases/").content
    assert b"corner_bakery" in auditor.get(f"{API}cases/").content


def test_past_its_deadline_a_run_takes_nothing_more_and_is_graded_as_left(auditor):
    campaign = register(auditor, more="[limits]\nminutes = 0.001")
    acme = client("participant", account="acme")
    at = f"{API}runs/{claim(acme, campaign)['run']}/"

    eventually(lambda: acme.post(at + "inbox/").status_code == 409)

    assert "deadline" in refused(acme.put(at + "files/system/bake.py", SOLUTION, BYTES), 409)
    ended = ok(acme.post(at + "submission/"))
    assert (ended["status"], ended["score"]) == ("left", 0)


def test_a_token_reaches_only_its_own_runs(caller, auditor, campaign, run, at):
    other_campaign = register(auditor)
    elsewhere = client("participant", account="acme", campaign=other_campaign)
    by_hand = start(caller)
    one_run = client("participant", account="guest", run=by_hand)

    for stranger in (client("participant", account="rival"), elsewhere, one_run):
        refused(stranger.get(at), 404)
        refused(stranger.post(at + "submission/"), 404)
        assert run not in stranger.get(f"{API}runs/").text
    refused(elsewhere.post(f"{API}campaigns/{campaign}/claim/"), 404)
    refused(auditor.post(at + "submission/"), 403)
    ok(one_run.post(f"{API}runs/{by_hand}/inbox/"))
    refused(one_run.post(f"{API}runs/", {"case": "corner_bakery"}), 403)
    assert "not" in refused(auditor.post(f"{API}tokens/", {"account": "rival", "run": run}), 400)
    misspelt = auditor.post(f"{API}tokens/", {"account": "acne", "campaign": campaign})
    assert "acme, rival" in refused(misspelt, 404)


def test_declarations_and_help_are_recorded_with_who_said_so(auditor, acme, run, at):
    ok(acme.post(at + "declarations/", {"framework": "own loop", "input_tokens": 7}))
    ok(auditor.post(at + "interventions/", {"reason": "Reset its key", "minutes": 5}))

    declared, helped = ok(auditor.get(f"{API}streams/{run}/events/", {"after": 2}))["items"]
    blobs = f"{API}streams/{run}/blobs/"
    details = auditor.get(f"{blobs}{declared['event']['details']}/").content
    assert (json.loads(details), declared["event"]["input_tokens"]) == (
        {"framework": "own loop"},
        7,
    )
    assert auditor.get(f"{blobs}{helped['event']['reason']}/").content == b"Reset its key"
    assert (declared["actor"][-5:], helped["actor"][-8:]) == (":acme", ":auditor")


def test_history_gives_back_what_was_said(acme, at):
    answer = ok(acme.post(at + "questions/", {"to": "ben", "text": "How many burn?"}))["answer"]
    ok(acme.post(at + "waits/", {"hours": 2}))

    first = ok(acme.get(at + "history/", {"limit": 1}))
    rest = ok(acme.get(at + "history/", {"after": first["next"]}))

    assert [(s["said"], s["reply"]) for s in first["items"]] == [("How many burn?", answer)]
    assert ([s["hours"] for s in rest["items"]], rest["next"]) == ([2], None)


@pytest.mark.parametrize(
    ("broken", "text"),
    [
        ("build_world.py", f"raise ValueError('{MARKER}')"),
        ("briefs/L3.md", "{{missing}}"),
        ("grader.py", f"raise ValueError('{MARKER}')"),
    ],
)
def test_a_broken_case_tells_a_participant_nothing_of_itself(database, case_folder, broken, text):
    (case_folder / broken).write_text(text)
    store_toy(folder=case_folder)
    acme = client("participant", account="acme")

    reply = acme.post(f"{API}runs/", {"case": "corner_bakery"})
    if broken == "grader.py":
        reply = acme.post(f"{API}runs/{ok(reply)['run']}/submission/")
        assert ok(reply)["status"] == "fault"
    else:
        assert "could not be started" in refused(reply, 503)
    assert MARKER not in reply.text
    assert "base" not in reply.text


def test_a_caller_over_its_rate_is_told_when_to_come_back(database):
    hasty, other = client("reports"), client("reports")
    with override_settings(REQUESTS_A_MINUTE=2):
        replies = [hasty.get(f"{API}me/") for _ in range(3)]
        ok(other.get(f"{API}me/"))

    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 1 <= int(replies[-1]["Retry-After"]) <= 30
