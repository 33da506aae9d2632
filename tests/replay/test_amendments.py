import pytest

from fdeledger.engagement.base import digest
from fdeledger.engagement.events.amendment import BlobErased
from fdeledger.engagement.run import Run
from fdeledger.engagement.terms import Policy
from fdeledger.errors import Conflict, HarnessFault, Invalid, NotFound
from fdeledger.ledger import blobs, store
from grading import score
from ingest import amendments
from ingest.runs import workspace
from ingest.runs.session import Caller, holding
from sandboxes.case import Case
from tests import support
from tests.campaigns import support as campaigns
from tests.replay.plays import DELIVERY, QUESTION, Evidence, edit, play
from tests.service.support import API, client, ok

DEARER = Policy(message_multiplier=10)


def scores(run):
    gradings = list(score.replay(store.read("default", run)))
    assert all(grading.agrees for grading in gradings)
    return [grading.recorded.result.score for grading in gradings]


def test_regradings_add_to_the_record_and_are_reproduced(caller, case_folder):
    run = play(caller, seed="7")
    before = Evidence.of(run).records
    edit(case_folder / "grader.py", '"early": n >= 16', '"early": False')
    fixed = Case.from_folder(case_folder)

    amendments.regrade(caller, run, "No order is early.", case=fixed)
    again = amendments.regrade(caller, run, "Time is dearer.", policy=DEARER)

    assert (again.first.score, again.result.score) == (0.73, 0.89)
    assert scores(run) == [0.73, 0.98, 0.89]
    assert Evidence.of(run).records[: len(before)] == before
    assert Evidence.of(run).reexecuted().verdict == "reproduced"


def test_a_repeated_regrading_happens_once(caller):
    run = play(caller)

    first = amendments.regrade(caller, run, "Dearer.", policy=DEARER, key="k")
    assert amendments.regrade(caller, run, "Dearer.", policy=DEARER) == first
    amendments.regrade(caller, run, "As before.", policy=Policy())

    assert amendments.regrade(caller, run, "Dearer.", policy=DEARER, key="k") == first
    assert scores(run) == [0.73, 0.64, 0.73]


def test_a_regrading_that_cannot_be_done_leaves_the_score(caller, case_folder):
    run = play(caller)
    (case_folder / "grader.py").write_text("raise ValueError('a typo')")
    broken = Case.from_folder(case_folder)

    with pytest.raises(HarnessFault, match=r"keeps its score.*a typo"):
        amendments.regrade(caller, run, "Why not.", case=broken)
    with pytest.raises(Invalid, match="not other"):
        amendments.regrade(caller, run, "Why not.", case=Case("other", broken.files))
    with pytest.raises(Invalid, match="Give a reason"):
        amendments.regrade(caller, run, " ", policy=DEARER)
    with pytest.raises(Conflict, match="no score yet"):
        amendments.regrade(caller, support.start(caller), "Early.", policy=DEARER)
    assert scores(run) == [0.73]
    assert Run.fold(store.read(caller.org, run)).status == "scored"


def test_only_the_organisations_staff_regrade_over_rest(caller):
    run = play(caller)
    url = f"{API}runs/{run}/regradings/"
    body = {"reason": "Dearer.", "policy": {"message_multiplier": 10}, "case": None}

    assert client("participant").post(url, body).status_code == 403
    assert client("auditor", "other").post(url, body).status_code == 404
    assert ok(client("auditor").post(url, body))["result"]["score"] == 0.64


def test_an_erasure_is_recorded_wherever_the_blob_is_used(caller):
    runs, other = sorted([play(caller), play(caller)]), Caller("other", "test")
    play(other)
    (secret,) = amendments.blobs_holding(caller.org, b"hunter2")

    for _ in range(2):
        assert amendments.erase(caller, secret, "A password.").streams == runs

    assert amendments.blobs_holding(caller.org, b"hunter2") == []
    assert blobs.text(other.org, secret) == QUESTION
    for run in runs:
        (erased,) = [r.event for r in Evidence.of(run).records if isinstance(r.event, BlobErased)]
        assert (erased.blob, blobs.text(caller.org, erased.reason)) == (secret, "A password.")
        assert scores(run) == [0.73]


def test_after_a_file_is_erased_reexecution_says_what_is_missing(caller):
    run = play(caller)

    amendments.erase(caller, digest(DELIVERY.encode()), "Personal data.")

    found = Evidence.of(run).reexecuted()
    assert found.verdict == "unavailable"
    assert "system/bake.py" in found.detail


def test_a_file_of_a_case_is_found_through_its_manifest(caller):
    run = play(caller)
    truth = digest((support.TOY / "truth.json").read_bytes())

    assert amendments.erase(caller, truth, "A real name.").streams == [run]


def test_what_an_unscored_run_needs_is_not_erased(caller):
    run = support.start(caller)
    with holding(caller, run) as session:
        workspace.write_file(session, "system/key.txt", "hunter2")

    with pytest.raises(Conflict, match="Submit it first"):
        amendments.erase(caller, digest(b"hunter2"), "A password.")
    with pytest.raises(NotFound, match="No event refers"):
        amendments.erase(caller, "0" * 64, "A password.")
    assert blobs.get(caller.org, digest(b"hunter2")) == b"hunter2"


@pytest.mark.slow
def test_the_ledger_still_verifies_after_both_commands(caller, tmp_path):
    run = play(caller)
    (tmp_path / "policy.toml").write_text("message_multiplier = 10")

    support.cli("regrade", run[:8], "--policy", tmp_path / "policy.toml", "--reason", "Dearer.")
    found = support.cli_json("erase", "--find", "-", stdin="hunter2\n")
    support.cli("erase", *found, "--reason", "A password.")

    shown = support.cli_json("show", run)
    assert (shown["score"], shown["regradings"][0]["score"]) == (0.73, 0.64)
    support.cli("verify")
    executed = support.cli("verify", "--execute", check=False)
    assert executed.returncode == 2
    assert "erased" in executed.stdout


@pytest.mark.slow
def test_a_regraded_campaign_keeps_its_headline_and_its_bundle_reproduces(caller, case_folder):
    campaign = campaigns.register(caller, campaigns.NOTHING)
    with pytest.raises(Conflict, match="Close it first"):
        amendments.erase(caller, Case.from_folder(support.TOY).digest, "A real name.")
    campaigns.finish(caller, campaign)
    edit(case_folder / "grader.py", 'order["id"] >= 4 else', 'order["id"] >= 8 else')
    bundle = case_folder.parent / "bundle.zip"

    (again,) = support.cli_json("regrade", campaign, "--case", case_folder, "--reason", "A fix.")

    assert (again["first"]["score"], again["result"]["score"]) == (0, 0.25)
    assert support.cli_json("report", campaign)["groups"][0]["score"] == 0
    support.cli("export", campaign, "--full", "-o", bundle)
    support.cli("verify", bundle, "--execute", "--key", support.cli("key").stdout.strip())
