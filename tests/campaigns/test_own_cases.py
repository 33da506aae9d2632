import json

import pytest

from fdeledger.engagement.terms import RouterChoice
from fdeledger.errors import Invalid, NotFound
from fdeledger.ledger import store
from ingest import own_cases
from ingest.campaigns import planning, service
from sandboxes.case import Case
from tests.campaigns.support import PLAY, finish, text
from tests.support import cli, cli_json


@pytest.fixture
def small_case(case_folder):
    """One variant and no seeds, so that it is quick to validate."""
    variants = json.loads((case_folder / "variants.json").read_text())
    (case_folder / "variants.json").write_text(json.dumps({"base": variants["base"]}))
    (case_folder / "draw.py").unlink()
    return case_folder


def add(caller, folder):
    return own_cases.add(caller, Case.from_folder(folder), router=RouterChoice(kind="patterns"))


def test_an_own_case_is_versioned_private_and_pinned_by_the_plans_that_name_it(caller, small_case):
    first = add(caller, small_case)
    assert add(caller, small_case) == first
    plan = planning.read_plan(caller.org, "p", text(PLAY, task="corner_bakery"))
    (small_case / "briefs" / "L3.md").write_text("Bake more.")

    second = add(caller, small_case)

    assert (first.version, second.version, own_cases.listing(caller.org)) == (1, 2, [second])
    assert own_cases.find(caller.org, "corner_bakery").digest == second.digest
    assert own_cases.find(caller.org, "corner_bakery@1").digest == first.digest
    assert plan.tasks[0].case_digest == first.digest
    assert finish(caller, service.register(caller, plan)).runs[0].score == 0.97
    assert own_cases.listing("rival") == []
    with pytest.raises(NotFound):
        own_cases.find("rival", "corner_bakery")


def test_a_case_whose_reference_fails_is_not_stored(caller, small_case):
    (small_case / "solutions" / "oracle.py").write_text("raise SystemExit(1)")

    with pytest.raises(Invalid, match=r"(?s)was not added.*solutions/oracle\.py"):
        add(caller, small_case)

    assert store.streams(caller.org) == []


@pytest.mark.slow
def test_an_own_case_is_listed_and_can_be_started_by_its_id(caller, case_folder):
    (case_folder / "variants.json").write_text('{"base": {"spare": 3}}')
    cli("cases", "add", case_folder)

    assert [case["id"] for case in cli_json("cases", "list") if case["own"]] == ["corner_bakery"]
    run = cli_json("start", "corner_bakery")["run"]
    assert cli_json("show", run)["case"] == "corner_bakery"
