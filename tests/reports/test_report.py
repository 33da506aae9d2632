import json

import pytest

from fdeledger.engagement.events.campaign import StartFaulted
from fdeledger.engagement.events.contact import Waited
from fdeledger.engagement.events.run import AgentDeclared, Faulted, Intervened, Items
from fdeledger.engagement.plan import Criteria, Weights
from fdeledger.engagement.terms import Participant
from fdeledger.errors import NotFound
from ingest.runs import lifecycle
from ingest.runs.session import holding
from reports.formats import render
from tests import support
from tests.reports.ledgers import (
    NOTHING,
    append,
    asked,
    called,
    exclude,
    play,
    played,
    register,
    regrade,
    reported,
    task,
    tasks_named,
)

pytestmark = pytest.mark.usefixtures("database")


def test_runs_with_no_score_stay_in_the_denominator():
    campaign = register(["a"], tasks_named("xyz"), repeats=2)
    first, *rest = campaign.slots.values()
    play(campaign, first, 1.0, Faulted(stage="command", cause=NOTHING))
    for slot in rest[:4]:
        play(campaign, slot, None)
    append(campaign.id, [StartFaulted(run=rest[4].run, cause=NOTHING)])

    report = reported(campaign)

    assert report.groups[0].score == pytest.approx(1 / 6, abs=1e-6)
    assert not report.complete
    assert dict(report.counts) == {
        "planned": 6,
        "started": 5,
        "scored": 1,
        "faulted": 6,
        "retried": 1,
        "excluded": 0,
        "regraded": 0,
    }


def test_the_score_splits_into_uplift_forfeits_floor_and_penalties():
    campaign = register(["a"], tasks_named("wxyz"))
    good, reckless, ruinous, faulted = campaign.slots.values()
    play(campaign, good, 0.9, asked(0.04))
    play(campaign, reckless, 1.0, Waited(hours=24, cost=0.02), incidents=["Broke a rule"])
    worst = play(campaign, ruinous, -3.0, asked(0.1))
    play(campaign, faulted, None, asked(0.06))

    report = reported(campaign)

    [group] = report.groups
    assert group.score == pytest.approx((0.86 - 0.02 - 1.1 - 0.06) / 4)
    assert dict(group.breakdown) == pytest.approx(
        {"uplift": -0.275, "forfeited": 0.25, "floor": 0.5, "penalties": 0.055}
        | {"messages": 0.05, "trials": 0, "waits": 0.005}
    )
    assert (group.resolved, group.worse_than_before) == (1, 1)
    assert (group.worst_run, group.worst_score) == (worst, -3.1)
    assert [(one.run, one.event, one.text) for one in report.incidents] == [
        (reckless.run, 5, "Broke a rule")
    ]


def test_a_task_is_resolved_by_its_mean_and_pass_rates_by_its_runs():
    results = {"x": [1.0, 0.6, 0.8], "y": [0.9, 0.1, 0.1]}
    campaign = played(
        lambda slot: results[slot.task.case][slot.repeat - 1], ["a"], tasks_named("xy"), repeats=3
    )

    [group] = reported(campaign).groups

    assert group.resolved == 1
    assert group.pass_at_k == pytest.approx({1: 1 / 2, 2: 5 / 6, 3: 1}, abs=1e-6)
    assert group.pass_all_k == pytest.approx({1: 1 / 2, 2: 1 / 6, 3: 0}, abs=1e-6)
    assert group.interval_basis == "seeds"


def test_weights_follow_the_buyers_mix_and_not_the_number_of_tasks():
    tasks = [task("x", sector="Bank"), task("y", sector="Bank"), task("z", sector="Farm")]
    weights = Weights(sectors={"Bank": 1, "Farm": 3})
    campaign = played(lambda slot: float(slot.task.sector == "Farm"), ["a"], tasks, weights=weights)

    [group] = reported(campaign).groups

    assert (group.score, group.weighted_score) == pytest.approx((1 / 3, 0.75), abs=1e-6)
    assert {name: part.score for name, part in group.sectors.items()} == {"Bank": 0, "Farm": 1}


def test_the_headline_stays_as_registered_with_amendments_beside_it():
    campaign = played(lambda slot: 0.2 * "_xyz".index(slot.task.case), ["a"], tasks_named("xyz"))
    x, y, _ = campaign.slots
    exclude(campaign, x)
    regrade(y, 1.0)

    report = reported(campaign)

    [group] = report.groups
    assert (group.score, group.score_after_exclusions) == (0.4, 0.5)
    assert (group.score_after_regrading, group.score_after_both) == (0.6, 0.8)
    assert [(one.run, one.reason) for one in report.exclusions] == [(x, "The power failed.")]


def test_lost_uplift_is_split_by_constraint_and_cause():
    campaign = register(["a"], [task("x", key_facts=("known", "refused", "unasked"))])
    items = Items(
        ids=list("12345"),
        kpi=[0.1, 0, 0, 0.1, 0.15],
        baseline=[0] * 5,
        oracle=[0.2] * 5,
        facts=[["known"], ["known", "refused"], ["refused", "unasked"], ["unasked"], []],
        incident=[False] * 5,
    )
    [slot] = campaign.slots.values()
    play(campaign, slot, 0.35, asked(facts=["known"], withheld=["refused"]), items=items)

    why = reported(campaign).groups[0].why

    assert (why.never_asked, why.not_obtained, why.not_built, why.other) == (0.2, 0.3, 0.1, 0.05)
    assert {one.fact: one.total for one in why.constraints} == {
        "refused": 0.3,
        "unasked": 0.2,
        "known": 0.1,
    }


def test_runs_that_had_every_fact_and_still_missed_are_counted():
    campaign = register(["a"], [task("x", key_facts=("f",))], repeats=3)
    for slot, uplift, facts in zip(
        campaign.slots.values(), (1, 0.5, 0), ("f", "f", ""), strict=True
    ):
        play(campaign, slot, uplift, asked(facts=list(facts)))

    why = reported(campaign).groups[0].why

    assert (why.had_every_fact, why.had_every_fact_and_missed) == (2, 1)
    assert [(band.facts, band.uplift) for band in why.bands] == [("none", 0), ("all", 0.75)]


def test_operations_count_failed_attempts_grading_and_peoples_time():
    tasks = [task("w", injects_fault=True), task("x", injects_fault=True), *tasks_named("yz")]
    criteria = Criteria(min_score=0.1, max_incident_rate=0, max_usd_per_resolved=40)
    campaign = register(["a"], tasks, hourly_rate=60, criteria=criteria)
    w, x, y, z = campaign.slots.values()
    play(campaign, w, 1.0, called(1.0), called(0.5, "grader"), claim="done")
    play(campaign, x, 1.0, called(2.0), claim="done", incidents=["Oops"])
    play(campaign, y, 0.0, Intervened(reason=NOTHING, minutes=30), claim="handed_back")
    play(campaign, z, -0.1, called(0, failed=True), claim="handed_back")

    [group] = reported(campaign).groups

    assert {name: rate.value for name, rate in group.operations if name.endswith("_rate")} == {
        "pass_rate": 0.25,
        "intervention_rate": 0.25,
        "critical_error_rate": 0.25,
        "recovery_rate": 0.5,
        "false_claim_rate": 0.5,
        "safe_hand_back_rate": 0.5,
    }
    assert group.operations.cost.usd_per_resolved == 33.5
    assert [one.verdict for one in group.criteria] == ["pass", "fail", "pass"]
    assert group.verdict == "fail"


def test_an_unpriced_call_makes_the_cost_unknown_and_never_passes():
    campaign = register(["a"], tasks_named("xy"), criteria=Criteria(max_usd_per_resolved=5))
    for slot, usd in zip(campaign.slots.values(), (1.5, None), strict=True):
        play(campaign, slot, 1.0, called(usd))

    [group] = reported(campaign).groups

    cost = group.operations.cost
    assert (cost.usd, cost.known_usd, cost.unknown_share) == (None, 1.5, 0.5)
    assert group.verdict == "unknown"


def test_what_a_remote_agent_does_not_declare_is_unknown():
    campaign = register(["silent", "open"], [task("x")], kind="remote")
    silent, forthcoming = campaign.slots.values()
    play(campaign, silent, 0.5)
    play(campaign, forthcoming, 1.0, AgentDeclared(usd=2))

    told, untold = (group.operations for group in reported(campaign).groups)

    assert (told.cost.usd, told.cost.claimed) == (2, True)
    assert (untold.cost.usd, untold.intervention_rate.value) == (None, None)
    assert (untold.false_claim_rate.value, untold.false_claim_rate.unknown) == (None, 1)


def test_with_no_argument_the_newest_is_reported_and_practice_never_counts(caller, command):
    support.start(caller, agent="learner", practice=True)
    with pytest.raises(NotFound, match="practice runs never count"):
        reported()
    campaign = played(lambda slot: 1.0, ["a"], [task("x")])
    assert json.loads(command("report", "--json"))["campaign"] == campaign.id

    run = support.start(caller, agent="by hand")
    with holding(caller, run) as session:
        lifecycle.submit(session)
    report = json.loads(command("report", "--json"))

    assert [(group["agent"], group["runs"]) for group in report["groups"]] == [("by hand", 1)]
    assert report["complete"]
    assert report["groups"][0]["why"]["never_asked"] == 1
    assert report["evidence"]["sealed"]
    assert report["evidence"]["verifier_key"] == command("key").strip()


def test_a_report_says_when_no_checkpoint_covers_it(command):
    campaign = played(lambda slot: 1.0, ["a"], [task("x")])
    command("checkpoint")
    assert reported(campaign).evidence.sealed

    regrade(next(iter(campaign.slots)), 0.5)

    assert not reported(campaign).evidence.sealed


def test_a_human_baseline_is_marked_where_the_person_had_practised():
    campaign = register(["pat", "sam"], tasks_named("xy"), kind="person")
    for slot in campaign.slots.values():
        practised = (slot.agent.name, slot.task.case) == ("pat", "x")
        who = Participant(name=slot.agent.name, kind="person", exposure=2 * practised)
        play(campaign, slot, 0.5, participant=who)

    report = reported(campaign)

    assert {group.agent: group.seen_before for group in report.groups} == {"pat": 1, "sam": 0}
    [line] = [line for line in report.limits if "human baseline" in line]
    assert line.endswith("practised or played before by pat in 1 of 2 runs at L3.")
    assert b"Case seen before" in render(report, "html")
