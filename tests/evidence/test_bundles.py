"""What each kind of bundle holds, and what its verdict says."""

import io
import json
import zipfile

import psycopg
import pytest
from click.testing import CliRunner

from fdeledger import accounts
from fdeledger.cli import root
from fdeledger.engagement.base import digest
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.contact import Waited
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.terms import Policy
from fdeledger.errors import Conflict, Forbidden, Invalid, Tampered
from fdeledger.ledger import blobs, sealing, store
from fdeledger.tlog.notes import Signer
from ingest import amendments
from ingest.importers.service import import_file
from ingest.runs import lifecycle
from ingest.runs.session import holding
from reports.build import report
from reports.bundles.verify import verify
from reports.source import LedgerSource, open_bundle
from tests.evidence.support import (
    CAMPAIGN,
    ORG,
    QUESTION,
    append,
    exported,
    key,
    rezip,
    says,
    unzip,
)
from tests.support import MARKER, TOY, start

WAVERING = """

def grade(*args, steady=grade, **options):
    import os

    return {**steady(*args, **options), "items": None, "kpi": int.from_bytes(os.urandom(6), "big")}
"""


def everything(path):
    return b"".join(unzip(path).values()).decode(errors="replace")


def run_cli(*args):
    return CliRunner().invoke(root, list(map(str, args)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("mode", "texts", "secrets"),
    [("redact", False, False), ("standard", True, False), ("full", True, True)],
)
def test_each_mode_discloses_only_its_own_and_recomputes_every_score(
    sealed, tmp_path, mode, texts, secrets
):
    bundle = exported(tmp_path, mode)

    verdict, inside = verify(bundle, key()), everything(bundle)

    says(verdict, "proved", "3 planned, 2 scored, 0 started with no score, 1 not started")
    assert {run.agent: run.score for run in verdict.runs} == {"good": 0.97, "bad": -0.2125}
    assert (QUESTION in inside) == ("Time is up" in inside) == texts
    assert (MARKER in inside) == ("a private prompt" in inside) == secrets
    assert ((TOY / "grader.py").read_text() in inside) == secrets


def test_the_key_must_come_from_elsewhere(sealed, tmp_path):
    bundle = exported(tmp_path)
    stranger = str(Signer(key().partition("+")[0], bytes(32)).verifier)

    keyless = run_cli("verify", bundle)

    assert keyless.exit_code == 2
    assert "+0.9700" in keyless.stdout
    assert "The origin is unproved" in keyless.stdout
    assert run_cli("verify", bundle, "--key", stranger).exit_code == 1
    assert run_cli("verify", bundle, "--key", "mistyped").exit_code == 2
    assert (
        json.loads(run_cli("verify", bundle, "--key", key(), "--json").stdout)["result"] == "proved"
    )


def test_a_key_and_a_checkpoint_that_were_saved_on_windows_are_read(sealed, tmp_path):
    for command in ("key", "checkpoint"):
        pasted = run_cli(command).stdout.replace("\n", " \r\n")
        (tmp_path / command).write_text(pasted, "utf-8-sig")
    told = run_cli("export", CAMPAIGN[:8], "-o", tmp_path / "b.zip").stdout

    done = run_cli(
        "verify", tmp_path / "b.zip", "--key", tmp_path / "key", "--since", tmp_path / "checkpoint"
    )

    assert done.exit_code == 0
    assert "only adds to your checkpoint" in done.stdout
    assert "seeds of all its runs" in told
    assert run_cli("verify", "--since", tmp_path / "key").exit_code == 2


def test_since_says_how_much_the_kept_checkpoint_held(story, tmp_path):
    too_early = sealing.checkpoint(ORG)
    story.write()
    kept, bundle = sealing.latest(ORG), exported(tmp_path)

    says(verify(bundle, key(), since=too_early), "proved", "held 0 of the 2 runs")
    says(verify(bundle, key(), since=too_early), "proved", "sealed after your checkpoint")
    says(verify(bundle, key(), since=kept), "proved", "held 2 of the 2 runs")
    says(verify(bundle, key(), since=kept), "proved", "already held the plan")


def test_an_unpacked_folder_verifies_and_finders_files_are_named(sealed, tmp_path):
    bundle, folder = exported(tmp_path, "full"), tmp_path / "unpacked"
    zipfile.ZipFile(bundle).extractall(folder)
    (folder / "events/.DS_Store").write_text("x")
    again = {f"b/{name}": data for name, data in unzip(bundle).items()}
    again |= {"b/": b"", "__MACOSX/b/._leaves.txt": b"x"}

    says(verify(folder, key()), "proved", "events/.DS_Store")
    says(verify(rezip(bundle, again), key()), "proved", "__MACOSX/b/._leaves.txt")
    (folder / "summary.txt").write_text("We won.")
    says(verify(folder, key()), "contradicted", "summary.txt")


def test_one_runs_bundle_says_what_it_leaves_out(sealed, tmp_path):
    plan = sealed.streams[CAMPAIGN][0]
    append("99999999-2222-4333-8444-555555555555", [plan])

    verdict = verify(exported(tmp_path, subject=sealed.good), key())

    says(verdict, "proved", "one run of 3 planned")
    assert verdict.left_out == {"campaign": 1, "run": 1, "import": 0, "other": 0}


def test_a_run_in_progress_is_exported_as_it_stands(story, tmp_path):
    del story.streams[story.bad][-3:], story.streams[CAMPAIGN][1:]
    story.write()
    says(verify(), "proved", "Not sealed yet")

    bundle = exported(tmp_path)
    append(story.bad, [Waited(hours=1, cost=0)])

    says(verify(bundle, key()), "proved", "1 started with no score")
    says(verify(bundle, key()), "proved", "has not closed")
    says(verify(bundle, key(), since=sealing.checkpoint(ORG)), "unproved", "The bundle is older")


def test_an_acceptance_campaigns_seeds_stay_in_until_it_closes(story, tmp_path):
    registered, closed = story.streams[CAMPAIGN]
    plan = registered.plan.model_copy(update={"purpose": "acceptance"})
    story.streams[CAMPAIGN] = [CampaignRegistered(plan=plan, secret=registered.secret)]
    story.write()

    for subject in (CAMPAIGN, story.good):
        with pytest.raises(Conflict, match="give away its seeds"):
            exported(tmp_path, "redact", subject)

    assert not list(tmp_path.iterdir())
    append(CAMPAIGN, [closed])
    assert verify(exported(tmp_path), key()).result == "proved"


def test_an_export_is_recorded_only_if_its_file_can_be_written(sealed, tmp_path):
    with pytest.raises(Invalid, match="folder that exists"):
        exported(tmp_path / "nowhere")
    exported(tmp_path, "redact")

    acts = [record.event for record in store.read(ORG, accounts.stream_of(ORG))][1:]

    assert [(act.stream, act.form) for act in acts] == [(CAMPAIGN, "bundle:redact")]


def test_a_bundle_is_a_source_like_the_ledger(sealed, tmp_path):
    bundle, ledger = exported(tmp_path, "full"), LedgerSource(ORG)

    with open_bundle(bundle) as source:
        assert source.streams(RunStarted) == ledger.streams(RunStarted)
        assert list(source.read(sealed.bad)) == list(ledger.read(sealed.bad))
        assert dict(source.fetch([*sealed.blobs, "0" * 64])) == sealed.blobs
        assert report(source, CAMPAIGN).groups == report(ledger, CAMPAIGN).groups

    members = unzip(bundle)
    del members[f"events/{sealed.bad}.jsonl"]
    with pytest.raises(Tampered, match="left out"), open_bundle(rezip(bundle, members)):
        pass


def test_execute_repeats_a_full_bundle_and_asks_for_one_otherwise(sealed, tmp_path):
    says(verify(exported(tmp_path, "full"), key(), execute=True), "proved", "2 runs re-executed")
    says(verify(exported(tmp_path), key(), execute=True), "unproved", "--full")


@pytest.mark.slow
def test_a_grader_that_wavers_is_not_called_a_forgery(caller, case_folder, tmp_path):
    with (case_folder / "grader.py").open("a") as grader:
        grader.write(WAVERING)
    run = start(caller, case_folder)
    with holding(caller, run) as session:
        lifecycle.submit(session)

    verdict = verify(exported(tmp_path, "full", run), key(), execute=True)

    says(verdict, "unproved", "not reproducible")


def test_rotating_at_the_command_line_prints_the_new_key(database):
    old = run_cli("key").stdout

    new = run_cli("key", "--rotate").stdout

    assert old != new == run_cli("key").stdout
    assert run_cli("verify", "--key", old).exit_code == 0


def test_erased_blobs_leave_proofs_and_scores_whole(sealed, caller, tmp_path):
    kept = sealing.checkpoint(ORG)
    for content in (QUESTION.encode(), (TOY / "grader.py").read_bytes()):
        amendments.erase(caller, digest(content), "It was private.")

    bundle = exported(tmp_path, "full")

    assert QUESTION not in everything(bundle)
    says(verify(bundle, key(), since=kept), "proved", "can no longer be re-executed")
    says(verify(since=kept), "proved", "can no longer be re-executed")
    says(verify(bundle, key(), execute=True), "unproved", "cannot be re-executed")


def test_a_blob_that_is_removed_with_no_record_is_missed(sealed, owner, tmp_path):
    assert blobs.erase(ORG, digest(QUESTION.encode()))

    says(verify(), "contradicted", "no event says why")
    with pytest.raises(Tampered, match="is gone"):
        exported(tmp_path)
    with pytest.raises(psycopg.Error, match="immutable"):
        owner.execute("DELETE FROM ledger_blob")


def test_the_services_role_cannot_erase(sealed, monkeypatch):
    monkeypatch.delenv("DATABASE_OWNER_URL")

    with pytest.raises(Forbidden, match="DATABASE_OWNER_URL"):
        blobs.erase(ORG, digest(QUESTION.encode()))


def test_a_regrading_stands_beside_the_first_score(sealed, caller, tmp_path):
    amendments.regrade(caller, sealed.bad, "Free talk.", policy=Policy(message_multiplier=0))

    bundle = exported(tmp_path)
    verdict = verify(bundle, key())

    says(verdict, "proved", "Runs graded again")
    assert verdict.runs[1].score == -0.2125
    assert sum(name.startswith("policies/") for name in unzip(bundle)) == 2


def test_imported_results_are_called_claims(caller, tmp_path):
    imported = import_file(caller, "results.csv", io.BytesIO(b"agent,case,score\na,b,0.5\n"))

    bundle = exported(tmp_path, subject=imported.campaign)

    says(verify(bundle, key()), "proved", "are claims")


def test_a_published_table_is_held_against_the_evidence(sealed, tmp_path):
    bundle, table = exported(tmp_path), tmp_path / "board.csv"

    table.write_text("agent,score\ngood,0.97\nbad,-0.2125\nabsent,0\n")
    says(verify(bundle, key(), against=table), "proved", "board.csv agree")
    table.write_text("agent,score\ngood,0.99\nbad,-0.2125\nabsent,0\n")
    says(verify(bundle, key(), against=table), "contradicted", "0.99")


def test_an_empty_ledger_proves_nothing(database):
    says(verify(), "unproved", "Nothing is sealed")
