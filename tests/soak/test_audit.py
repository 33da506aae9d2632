"""The soak's audit passes a sound ledger, and names each thing that a crash could have done."""

import subprocess

import pytest

from fdeledger.engagement.base import digest
from fdeledger.ledger import sealing
from ingest.runs import contacts, lifecycle, workspace
from ingest.runs.session import holding
from tests.reports import ledgers
from tests.soak import audit
from tests.soak.load import NOTES, Acknowledged
from tests.soak.parts import query
from tests.support import start

ASKED, WAITED = ("asked", digest(b"burn")), ("waited", 1)


def test_a_lost_doubled_or_moved_act_is_found(caller):
    run = start(caller)
    with holding(caller, run) as session:
        contacts.ask(session, "ben", "burn")
        contacts.wait(session, 1)
        contacts.wait(session, 1)
        workspace.write_file(session, NOTES, "1\n1\n")

    def problems(acts, notes=("1", "1")):
        return list(audit.acknowledged_once({run: Acknowledged(acts, notes)}))

    assert not problems([ASKED, WAITED, WAITED])
    assert problems([ASKED, WAITED, WAITED, ASKED])
    assert problems([ASKED, WAITED])
    assert problems([WAITED, ASKED, WAITED])
    assert problems([ASKED, WAITED, WAITED], notes=["1"])


def test_a_missing_second_or_wrong_score_and_an_unplanned_run_are_found(caller):
    campaign = ledgers.register(["a"], ledgers.tasks_named("wxyz"))
    sound, unscored, twice, wrong = (
        ledgers.play(campaign, slot, uplift)
        for slot, uplift in zip(campaign.slots.values(), [0.0, None, 0.0, -1.0], strict=True)
    )
    ledgers.regrade(twice, 0.0)

    first, second, third = audit.scored_once([campaign.id])
    assert (first, second) == (f"{unscored} has 0 scores", f"{twice} has 2 scores")
    assert third.startswith(f"{wrong} changed nothing")
    assert sound not in first + second + third
    start(caller)
    assert "not those that were planned" in next(audit.scored_once([campaign.id]))
    assert "not those that were acknowledged" in next(audit.scored_once([]))


@pytest.mark.slow
def test_a_changed_event_and_a_lost_checkpoint_are_found(caller, owner, tmp_path):
    with holding(caller, start(caller)) as session:
        lifecycle.submit(session)
    sealing.checkpoint(caller.org)
    kept = set(query("SELECT size, note FROM ledger_checkpoint"))
    assert not list(audit.verifies(kept, tmp_path))

    owner.execute("ALTER TABLE ledger_event DISABLE TRIGGER immutable")
    owner.execute("UPDATE ledger_event SET link = sha256(link) WHERE seq = 2")
    lost, changed = audit.verifies(kept | {(0, "gone")}, tmp_path)
    assert lost == "1 published checkpoints are gone"
    assert changed.startswith("verify exits 1")


def test_a_process_that_is_left_is_found():
    with subprocess.Popen(["sleep", "60"]) as process:
        try:
            assert f"process {process.pid} is left: sleep 60" in audit.nothing_left(0)
        finally:
            process.kill()
