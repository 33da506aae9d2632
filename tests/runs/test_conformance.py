"""A case in the upstream format gives what FDE-Gym's own harness recorded."""

import json

import pytest

from fdeledger.ledger import store
from grading import admission, explain, score
from ingest.runs import contacts, lifecycle, workspace
from ingest.runs.session import holding
from sandboxes.case import Case
from tests.support import start

PLAYS = ["do_nothing", "literal", "success", "incident", "harmful", "over_asking"]


def perform(session, step):
    """Do one step, and give what the play may expect of it."""
    before = len(session.run.contacts)
    match step["do"]:
        case "ask":
            seen = {"answer": contacts.ask(session, step["to"], step["text"]).answer}
        case "inbox":
            seen = {"ids": [message.id for message in contacts.read_inbox(session).messages]}
        case "trial":
            seen = {"feedback": contacts.trial(session).feedback}
        case "wait":
            seen = contacts.wait(session, step["hours"]).model_dump()
        case "write":
            seen = workspace.write_file(session, step["path"], step["content"]) or {}
    recorded = [contact.event.model_dump(mode="json") for contact in session.run.contacts[before:]]
    return (recorded[0] if recorded else {"cost": 0}) | seen


@pytest.mark.parametrize("name", PLAYS)
def test_a_recorded_play_gives_the_recorded_answers_costs_and_score(caller, shared, name):
    play = json.loads((shared / "conformance/plays" / f"{name}.json").read_text())
    folder = shared / "conformance" / play["case"]
    run = start(caller, folder, variant=play["variant"], level=play["level"])

    for step in play["steps"]:
        with holding(caller, run) as session:
            seen = perform(session, step)
        for field, expected in step.get("expect", {}).items():
            if field == "answer_starts":
                assert seen["answer"].startswith(expected), step
            else:
                assert seen[field] == (pytest.approx(expected) if field == "cost" else expected), (
                    step
                )
    with holding(caller, run) as session:
        lifecycle.submit(session)
        result = explain.result(session)

    expected = play["expect"]
    assert result["kpi"] == expected["kpi"]
    assert result["adjusted_uplift"] == pytest.approx(expected["uplift"], abs=2e-4)
    assert result["score"] == pytest.approx(expected["uplift_net"], abs=2e-4)
    assert result["penalties"]["total"] == pytest.approx(expected["contact_cost"], abs=2e-4)
    assert result["incidents"] == expected["incidents"]
    assert result["key_fact_coverage"] == pytest.approx(expected["key_fact_coverage"])
    assert result["questions"] == expected["questions_asked"]
    assert [one.agrees for one in score.replay(store.read(caller.org, run))] == [True]


def test_the_upstream_case_passes_admission_unchanged(shared):
    findings = list(admission.validate(Case.from_folder(shared / "conformance/library_holds")))

    assert [finding for finding in findings if finding.passed is False] == []
    assert {finding.variant for finding in findings} == {"base", "refit", "flood", "mean"}
