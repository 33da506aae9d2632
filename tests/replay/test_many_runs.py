"""`replay --all` shares many runs among processes."""

import json

import pytest

from fdeledger.cores import RUNS_A_PROCESS
from tests.reports import ledgers
from tests.support import cli


@pytest.mark.slow
def test_each_run_keeps_its_own_result_and_a_changed_one_is_found(owner):
    tasks = ledgers.tasks_named(str(number) for number in range(2 * RUNS_A_PROCESS))
    campaign = ledgers.played(lambda slot: int(slot.task.case) / 1000, ["a"], tasks)
    expected = {run: int(slot.task.case) / 1000 for run, slot in sorted(campaign.slots.items())}
    changed = list(expected)[150]
    owner.execute("ALTER TABLE ledger_event DISABLE TRIGGER immutable")
    owner.execute("UPDATE ledger_event SET link = '' WHERE stream = %s AND seq = 2", [changed])

    done = cli("replay", "--all", "--json", check=False)

    results = json.loads(done.stdout)
    assert done.returncode == 1
    assert [(one["run"], one["score"]) for one in results] == [
        *(expected | {changed: None}).items()
    ]
    assert [one["run"] for one in results if not one["agrees"]] == [changed]
