"""A service keeps a campaign's board, so that a late claim costs no more than an early one."""

from unittest import mock

from ingest.campaigns import board, service
from tests.reports import ledgers

from .support import states


def test_status_reads_only_new_events_and_equals_a_fresh_reading(database, monkeypatch):
    monkeypatch.setattr(board, "_RUNS_A_QUERY", 2)
    campaign = ledgers.register(["a"], ledgers.tasks_named("vwxyz"))
    *early, late, _ = campaign.slots.values()
    for slot in early:
        ledgers.play(campaign, slot, 0.5, ledgers.called(1.0))
    assert states(service.status("default", campaign.id)) == {"waiting": 2, "scored": 3}
    ledgers.play(campaign, late, 0.5, ledgers.called(1.0))

    with mock.patch.object(board, "decode", wraps=board.decode) as decode:
        status = service.status("default", campaign.id)

    assert decode.call_count == 4  # the late run's start, call, submission and score
    assert (states(status), status.usd) == ({"waiting": 1, "scored": 4}, 4.0)
    assert board.current("default", campaign.id).runs == board.Board("default", campaign.id).runs
