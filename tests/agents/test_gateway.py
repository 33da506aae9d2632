"""Models for delivered systems and graders."""

import json
from contextlib import suppress

import pytest

from fdeledger.errors import HarnessFault
from fdeledger.ledger import store
from grading.measure import measure
from grading.reexecute import reexecute
from ingest.runs import contacts, lifecycle, workspace
from ingest.runs.session import holding
from sandboxes import gateway
from sandboxes.gateway import systems
from sandboxes.gateway.line import Allowance
from tests import support
from tests.mock_model import MockModel, fail, say

ASKS_A_MODEL = """
import llm_client

def plan(order):
    try:
        spare = int(llm_client.chat([{"role": "user", "content": f"Spares for {order['id']}?"}]))
    except llm_client.LLMError:
        spare = 0
    return [order["loaves"] + spare, False]
"""
JUDGED = """
import judge, llm

def grade(workspace, ctx):
    note = workspace / "deliverables/delivery_note.md"
    reply = note.read_text() if note.exists() else ""
    verdicts = [judge.judge("Spares?", "3", reply, ctx["judge_log"])["verdict"] for _ in range(2)]
    calls = llm.spend(ctx["judge_log"])["calls"]
    kpi = verdicts.count("correct")
    return {"kpi": kpi, "kpi_baseline": 0, "kpi_oracle": 2, "summary": f"{calls} call"}
"""
JUDGES_EVERY_FILE = """
import judge

def grade(workspace):
    for name in [*(file.name for file in (workspace / "deliverables").iterdir()), "the brief"]:
        judge.judge("Is it needed?", "No", name)
    return {"kpi": 0, "kpi_baseline": 0, "kpi_oracle": 1}
"""


@pytest.fixture
def delivering(caller, amend):
    def start(endpoint, **settings):
        folder = amend("engagement.json", llm=True, **settings)
        run = support.start(caller, folder, system_endpoint=endpoint)
        with holding(caller, run) as session:
            workspace.write_file(session, "system/bake.py", ASKS_A_MODEL)
        return holding(caller, run)

    return start


@pytest.fixture
def judged(caller, case_folder):
    def start(endpoint):
        (case_folder / "grader.py").write_text(JUDGED)
        run = support.start(caller, case_folder, system_endpoint=endpoint)
        with holding(caller, run) as session:
            workspace.write_file(session, "deliverables/delivery_note.md", "Three.")
        return holding(caller, run)

    return start


def kpi(session):
    return session.run.gradings[0].measured.kpi


def test_the_development_allowance_holds_across_commands(delivering):
    script = """cd system; python3 - <<'END'
import llm_client
for text in ("Hi", "x" * 60001, 5):
    try:
        print(llm_client.chat([{"role": "user", "content": text}], max_tokens=5000))
    except llm_client.LLMError as error:
        print(str(error)[:3])
print(llm_client.budget()["calls"])
END"""
    with MockModel(say("Yes")) as model, delivering(model.endpoint(), dev_llm_calls=1) as session:
        first, second = (support.shell(session, script).stdout.split() for _ in range(2))

    assert (first, second) == (["Yes", "413", "400", "1"], ["429", "413", "400", "1"])
    assert [request["max_tokens"] for request in model.requests] == [800]


def test_grading_has_its_own_allowance_and_replays_without_the_model(delivering):
    settings = {"dev_llm_calls": 0, "prod_llm_calls": 10}
    with MockModel(say("3")) as model, delivering(model.endpoint(), **settings) as session:
        lifecycle.submit(session)
        calls = session.run.model_calls
        again, _ = measure(session, doors=lambda _: gateway.replaying_doors(session, calls))

    assert kpi(session) == again.kpi == 10
    assert [one.purpose for one in calls] == ["grading_system"] * 10
    assert len(model.requests) == 10


def test_with_no_model_configured_the_case_still_grades(delivering):
    with delivering(None) as session:
        lifecycle.submit(session)

    assert (kpi(session), session.run.faults) == (4, [])


def test_a_failure_of_our_model_in_grading_is_retried_and_is_never_the_score(delivering):
    with MockModel(fail(500), say("3")) as model:
        endpoint = model.endpoint(parameters={"num_retries": 0})
        with delivering(endpoint, prod_llm_calls=6) as session:
            lifecycle.submit(session)

    assert (kpi(session), len(session.run.faults), len(model.requests)) == (6, 1, 7)


def test_a_request_that_the_model_rejects_is_the_systems_own_affair(delivering):
    with MockModel(fail(400)) as model, delivering(model.endpoint()) as session:
        lifecycle.submit(session)

    assert (kpi(session), session.run.faults) == (4, [])


def test_a_trial_reaches_the_model_and_is_not_charged_if_that_fails(delivering):
    with (
        MockModel(fail(401), say("3")) as model,
        delivering(model.endpoint(), dev_llm_calls=6) as session,
    ):
        with pytest.raises(HarnessFault, match="Nothing was charged"):
            contacts.trial(session)

        assert support.shell(session, "bin/pilot").stdout == "Day 1: 6 of 20.\n"


def test_a_judge_that_changes_its_mind_replays_as_recorded(judged):
    verdicts = (say(json.dumps({"verdict": word, "why": "."})) for word in ("correct", "wrong"))
    with MockModel(*verdicts) as model, judged(model.endpoint()) as session:
        lifecycle.submit(session)
        calls = session.run.model_calls
        again = [
            measure(session, doors=lambda _: gateway.replaying_doors(session, calls))
            for _ in range(2)
        ]

    assert [kpi(session), *(measured.kpi for measured, _ in again)] == [2, 2, 2]
    assert session.text(session.run.measured.summary) == "1 call"
    assert len(model.requests) == 1


@pytest.mark.parametrize("allowed", [1, 0])
def test_a_delivery_cannot_void_its_grading_by_spending_the_grader_s_allowance(
    caller, case_folder, monkeypatch, allowed
):
    monkeypatch.setattr(systems, "GRADER_ALLOWANCE", Allowance(calls=allowed, usd=5))
    (case_folder / "grader.py").write_text(JUDGES_EVERY_FILE)
    with MockModel(say('{"verdict": "wrong"}')) as model:
        run = support.start(caller, case_folder, system_endpoint=model.endpoint())
        with holding(caller, run) as session:
            workspace.write_file(session, "deliverables/one more", "")
            with suppress(HarnessFault):
                lifecycle.submit(session)

    if allowed:
        assert session.run.gradings[0].scored.result.score == -1
        found = reexecute(store.read(caller.org, run), session.fetch)
        assert found.verdict == "reproduced", found
    else:  # the untouched system needs more than is allowed too
        assert session.run.status == "fault"


def test_a_count_of_tokens_below_zero_is_not_believed(played):
    usage = {"prompt_tokens": 100, "completion_tokens": -(10**6), "total_tokens": 0}
    with MockModel(say("Done.", usage=usage)) as model:
        calls = played(endpoint=model.endpoint()).run.model_calls

    assert {(one.usd, one.output_tokens > 0) for one in calls} == {(None, True)}


def test_a_grader_without_its_model_waits_for_one(judged, monkeypatch):
    with MockModel(say("I cannot say.")) as model, judged(None) as session:
        lifecycle.end(session)
        with pytest.raises(HarnessFault, match="FDELEDGER_SYSTEM_MODEL"):
            lifecycle.grade(session, tries=1)
        monkeypatch.setenv("FDELEDGER_SYSTEM_MODEL", "openai/mock")
        monkeypatch.setenv("FDELEDGER_SYSTEM_API_BASE", model.url)
        lifecycle.grade(session)

    assert (kpi(session), session.run.measured.incidents) == (0, ())
