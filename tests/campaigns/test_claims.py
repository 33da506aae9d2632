from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections

from fdeledger.engagement.events.run import RunStarted, Submitted
from fdeledger.errors import Conflict, NotFound
from fdeledger.ledger import store
from ingest.campaigns import service
from ingest.runs import lifecycle
from ingest.runs.session import holding
from tests import support
from tests.campaigns.support import NOTHING, REMOTE, events, finish, register, states

TWO_LEVELS = 'levels = ["L0", "L3"]\n' + REMOTE


def claim(caller, campaign, account="acme", key=None):
    return service.claim(caller, campaign, "acme", account, key)


def end(caller, run):
    with holding(caller, run) as session:
        lifecycle.end(session)


def test_a_remote_agent_gets_l3_first_then_a_new_seed_with_its_exposure_counted(caller):
    support.start(caller, agent="acme", practice=True)
    support.start(caller, agent="someone else")
    campaign = register(caller, TWO_LEVELS)

    started = []
    while run := claim(caller, campaign):
        started += events(run, RunStarted)
        end(caller, run)

    assert [(one.level, one.participant.exposure) for one in started] == [("L3", 1), ("L0", 2)]
    assert started[0].seed != started[1].seed
    assert finish(caller, campaign).closed == "done"


def test_racing_claims_get_the_one_open_run(caller):
    campaign = register(caller, "repeats = 4\n" + REMOTE)

    def race(_):
        try:
            return claim(caller, campaign)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(4) as pool:
        claimed = set(pool.map(race, range(4)))

    assert list(claimed) == store.streams(caller.org, RunStarted)
    assert len(claimed) == 1


def test_a_retried_claim_starts_no_second_run(caller):
    campaign = register(caller, TWO_LEVELS)
    first = claim(caller, campaign, key="k")
    end(caller, first)

    assert claim(caller, campaign, key="k") == first
    assert claim(caller, campaign, key="another") not in (first, None)


def test_a_second_account_cannot_read_the_full_brief_while_the_vague_one_is_open(caller):
    campaign = register(caller, TWO_LEVELS)
    claim(caller, campaign)

    with pytest.raises(Conflict, match="Let it end first"):
        claim(caller, campaign, account="accomplice")


def test_a_claimed_run_past_its_deadline_is_graded_as_left(caller):
    campaign = register(caller, "repeats = 2\n" + REMOTE + "[limits]\nminutes = 0.000001")

    assert claim(caller, campaign) != claim(caller, campaign)

    assert states(finish(caller, campaign)) == {"left": 2}


def test_closing_ends_open_runs_at_once_and_leaves_nothing_to_claim(caller):
    campaign = register(caller, TWO_LEVELS)
    run = claim(caller, campaign)

    service.close(caller, campaign, "Enough.")

    assert [one.ending for one in events(run, Submitted)] == ["left"]
    assert claim(caller, campaign) is None


def test_the_runs_of_an_agent_that_we_play_cannot_be_claimed(caller):
    with pytest.raises(NotFound, match="Choose from: acme"):
        service.claim(caller, register(caller, NOTHING + REMOTE), "nothing", "acme")
