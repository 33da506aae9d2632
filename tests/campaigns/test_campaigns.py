import json
from datetime import UTC, datetime, timedelta

import pytest

from fdeledger.database import disconnect
from fdeledger.engagement.events.campaign import CampaignClosed, CampaignRegistered
from fdeledger.engagement.events.contact import MessageExchanged
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import Faulted, RunStarted, Scored
from fdeledger.errors import Conflict, HarnessFault, Invalid, NotFound
from fdeledger.ledger import blobs, sealing, store
from ingest.campaigns import board, plan_file, planning, service
from ingest.campaigns.worker import Worker
from ingest.commands.campaign import register_or_resume, require_no_faults
from ingest.runs import lifecycle
from ingest.runs.session import Caller, holding
from tests import support
from tests.campaigns.support import (
    NOTHING,
    PLAY,
    REMOTE,
    draft,
    events,
    finish,
    model,
    register,
    states,
    until,
)
from tests.mock_model import USD_A_CALL, MockModel, call, fail, say


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr(board, "RETRY_AFTER", timedelta(0))


def test_every_planned_run_is_played_on_shared_seeds_and_the_campaign_is_sealed(caller):
    campaign = register(caller, "repeats = 2\n" + PLAY + NOTHING)

    status = finish(caller, campaign)

    assert (status.closed, states(status)) == ("done", {"scored": 4})
    assert {(run.agent, run.score) for run in status.runs} == {("play", 0.97), ("nothing", 0)}
    seeds = {(run.repeat, events(run.run, RunStarted)[0].seed) for run in status.runs}
    assert len(seeds) == len({seed for _, seed in seeds}) == 2
    assert not any(events(run.run, Faulted) for run in status.runs)
    assert sealing.latest(caller.org) == sealing.checkpoint(caller.org)


def test_a_retried_registration_happens_once(caller):
    assert register(caller, REMOTE, key="k") == register(caller, REMOTE, key="k")
    with pytest.raises(Conflict, match="different request"):
        register(caller, "repeats = 2\n" + REMOTE, key="k")
    assert len(store.streams(caller.org, CampaignRegistered)) == 1


def test_the_same_plan_resumes_and_a_changed_one_is_refused_until_the_first_is_closed(caller):
    first = register_or_resume(caller, draft(REMOTE))
    changed = draft("repeats = 2\n" + REMOTE)

    assert register_or_resume(caller, draft(REMOTE)) == first
    with pytest.raises(Conflict, match="differs in: repeats"):
        register_or_resume(caller, changed)
    service.close(caller, first, "Too small.")
    assert register_or_resume(caller, changed) != first


def test_a_command_s_own_worker_leaves_other_campaigns_alone(caller):
    other = register(caller, NOTHING)

    finish(caller, register(caller, NOTHING))

    assert states(service.status(caller.org, other)) == {"waiting": 1}


def test_changes_are_events_with_who_and_why(caller):
    campaign = register(caller, "repeats = 2\n" + REMOTE)
    auditor, later = Caller(caller.org, "auditor"), datetime.now(UTC) + timedelta(days=1)
    run = service.status(caller.org, campaign).runs[0].run

    for _ in range(2):
        service.amend(auditor, campaign, "The vendor asked.", later, key="a")
        service.exclude(auditor, campaign, [run[:8]], "Leaked.", key="b")
        service.close(auditor, campaign, "Withdrawn.", key="c")

    changes = list(store.read(caller.org, campaign))[1:]
    assert [(one.actor, blobs.text(caller.org, one.event.reason)) for one in changes] == [
        ("auditor", reason) for reason in ("The vendor asked.", "Leaked.", "Withdrawn.")
    ]
    status = service.status(caller.org, campaign)
    assert (status.deadline, states(status)) == (later, {"no_show": 2})
    assert [one.excluded for one in status.runs] == [True, False]
    with pytest.raises(Conflict, match="already closed"):
        service.amend(auditor, campaign, "Reopen.", later)
    with pytest.raises(Invalid, match="does not name one run"):
        service.exclude(auditor, campaign, ["nonesuch"], "Why not.")
    with pytest.raises(NotFound):
        service.close(Caller("rival", "auditor"), campaign, "Not ours.")


def test_a_spent_budget_stops_the_run_under_way_and_starts_no_more(caller):
    with MockModel(call("list_files", path=".")) as mock:
        body = f"repeats = 3\ncampaign_usd = {2.5 * USD_A_CALL}\n{model(mock)}"
        status = finish(caller, register(caller, body), concurrency=1)

    assert (status.closed, states(status)) == ("budget", {"limit": 1, "no_show": 2})
    assert len(mock.requests) == 3
    assert status.usd == pytest.approx(3 * USD_A_CALL)


def test_at_the_deadline_unclaimed_runs_are_no_shows(caller):
    campaign = register(caller, "repeats = 2\n" + REMOTE)
    claimed = service.claim(caller, campaign, "acme", "acme")
    service.amend(caller, campaign, "Sooner.", datetime.now(UTC) + timedelta(seconds=2))

    status = finish(caller, campaign, wait=True)

    assert (status.closed, states(status)) == ("deadline", {"left": 1, "no_show": 1})
    [closed] = events(campaign, CampaignClosed)
    assert set(closed.no_shows) == {run.run for run in status.runs} - {claimed}


@pytest.mark.usefixtures("quick_retries")
@pytest.mark.parametrize("script", ["build_world.py", "solutions/literal.py", "grader.py"])
def test_our_fault_is_tried_three_times_and_is_never_a_score(caller, case_folder, script):
    (case_folder / script).write_text("raise RuntimeError('out of flour')")
    campaign = register(caller, '[[agents]]\nsolution = "literal"', task=f"{case_folder}/base")

    status = finish(caller, campaign)

    assert (status.closed, states(status)) == (None, {"fault": 1})
    stuck = board.Board(caller.org, campaign)
    [(run, progress)] = stuck.runs.items()
    assert len(progress.failures) == 3
    assert not events(run, Scored)
    with pytest.raises(HarnessFault, match=r"(?s)out of flour.*campaign resume"):
        require_no_faults(stuck)


@pytest.mark.usefixtures("quick_retries")
def test_once_the_cause_is_mended_a_resumed_campaign_finishes(caller, monkeypatch):
    with MockModel(key="right-key") as mock:
        monkeypatch.setenv("ACME_KEY", "right-key")
        campaign = register(caller, model(mock, more='key_variable = "ACME_KEY"'))
        monkeypatch.setenv("ACME_KEY", "wrong-key")
        assert states(finish(caller, campaign)) == {"fault": 1}

        monkeypatch.setenv("ACME_KEY", "right-key")
        assert states(finish(caller, campaign)) == {"scored": 1}


@pytest.mark.usefixtures("quick_retries")
@pytest.mark.parametrize(("answers", "state", "score"), [(1, "left", -0.25), (0, "fault", None)])
def test_an_endpoint_cannot_void_a_bad_run_by_refusing_its_key(caller, answers, state, score):
    harm = call("run_command", command="rm system/bake.py")
    with MockModel(*[harm] * answers, fail(401)) as mock:
        campaign = register(caller, model(mock))
        assert states(finish(caller, campaign)) == {"fault": 1}

        service.close(caller, campaign, "It never came back.")
        [run] = finish(caller, campaign).runs

    assert (run.state, run.score) == (state, score)


def routed_by(caller, router, script):
    """A campaign of one command agent, whose questions go to the `model` router."""
    written = (
        f'tasks = ["{support.TOY}/base"]\n'
        f'[router_endpoint]\nmodel = "openai/mock"\napi_base = "{router.url}"\n'
        "prices = { input = 1, output = 10 }\n"
        f'[[agents]]\nname = "vendor"\ncommand = ["sh", "-c", {json.dumps(script)}]'
    )
    plan, cases = planning.draft(caller.org, "p", plan_file.parse("p", written), support.TOY)
    return service.register(caller, plan, cases=cases)


def test_a_command_agent_plays_a_campaign_through_the_model_router(caller):
    script = (
        "n=$(bin/ask ben How much is thrown away | grep -o '[0-9]* spare' | tr -dc 0-9); "
        "echo \"def plan(o): return [o['loaves'] + $n, False]\" > system/bake.py"
    )
    with MockModel(say('{"topics": [{"id": "spare"}]}')) as router:
        status = finish(caller, routed_by(caller, router, script))

    [run] = status.runs
    assert (status.closed, run.state, run.score) == ("done", "scored", 0.74)
    assert events(run.run, MessageExchanged)[0].facts == ("F_spare",)
    assert [one.purpose for one in events(run.run, ModelCalled)] == ["router"]
    assert status.usd == pytest.approx(USD_A_CALL)


def test_questions_that_fault_do_not_use_up_a_run_s_tries(caller):
    seen = []

    def unusable(_):
        seen.append(states(service.status(caller.org, campaign)))
        disconnect()
        return say("Hmm.")

    with MockModel(unusable) as router:
        campaign = routed_by(caller, router, "for n in 1 2 3 4; do bin/ask ben Hello; done; true")
        [run] = finish(caller, campaign).runs

    assert [fault.stage for fault in events(run.run, Faulted)] == ["question"] * 4
    assert (seen[-1], run.state) == ({"running": 1}, "scored")


def test_a_worker_without_an_agent_s_key_leaves_its_runs_to_another(caller, monkeypatch, caplog):
    with MockModel() as mock:
        monkeypatch.setenv("ACME_KEY", "a-key")
        campaign = register(caller, model(mock, more='key_variable = "ACME_KEY"') + NOTHING)
        monkeypatch.delenv("ACME_KEY")
        with Worker(1).running():
            until(lambda: service.status(caller.org, campaign).graded)

    assert states(service.status(caller.org, campaign)) == {"waiting": 1, "scored": 1}
    assert "Set ACME_KEY" in caplog.text


def test_a_worker_grades_overdue_and_half_submitted_runs_outside_campaigns(caller):
    overdue = support.start(caller, deadline=datetime.now(UTC))
    cut_short, untouched = support.start(caller), support.start(caller)
    with holding(caller, cut_short) as session:
        lifecycle.end(session)

    with Worker(1).running():
        until(lambda: events(overdue, Scored) and events(cut_short, Scored))

    assert not events(untouched, Scored)
    assert sealing.latest(caller.org) is None
