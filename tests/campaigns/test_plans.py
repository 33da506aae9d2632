import re
from pathlib import Path

import pytest

from fdeledger.errors import Invalid
from fdeledger.ledger import store
from ingest.campaigns import display, plan_file, planning
from tests.campaigns.support import NOTHING, PLAY, REMOTE, draft, model, register
from tests.mock_model import MockModel
from tests.support import TOY

pytestmark = pytest.mark.usefixtures("database")


def library(settings):
    return planning.read_plan("default", "p.toml", f'router = "patterns"\n{settings}\n{NOTHING}')


def dry_run(body, **options):
    plan, cases = draft(body, **options)
    return planning.dry_run(plan, cases.values())


def test_a_plan_needs_only_tasks_and_agents():
    plan = draft('[[agents]]\nmodel = "openai/gpt-4o-mini"\n' + PLAY, task=TOY).plan

    assert [(a.name, a.kind) for a in plan.agents] == [
        ("openai/gpt-4o-mini", "model"),
        ("play", "scripted"),
    ]
    assert [task.variant for task in plan.tasks] == ["base", "festival_week"]
    assert (plan.name, plan.compares, plan.levels, plan.size) == ("plan", "models", ("L3",), 4)
    assert (plan.limits.turns, plan.limits.minutes, plan.limits.usd) == (200, 150, 8)


def test_tasks_are_chosen_by_sector_category_and_split():
    plan = library('sectors = ["logistics", "Retail"]\ncategories = "risk"\nsplit = "acceptance"')

    assert {task.id for task in plan.tasks} == {
        "parcel_booking/false_approval",
        "fresh_markdowns/false_limit",
    }
    assert plan.purpose == "acceptance"


def test_a_task_named_twice_is_planned_once():
    assert library('tasks = ["parcel_booking/base", "parcel_booking/base"]').size == 1


def test_a_plan_that_comes_through_a_server_cannot_name_a_folder():
    with pytest.raises(Invalid, match="is not a case"):
        library(f'tasks = ["{TOY}"]')


def test_a_remote_agent_meets_acceptance_variants_only_in_an_acceptance_campaign():
    assert draft(REMOTE, task=TOY).plan.purpose == "acceptance"
    with pytest.raises(Invalid, match="may not practise on corner_bakery/festival_week"):
        draft('purpose = "development"\n' + REMOTE, task=TOY)


BAD_PLANS = {
    "Did you mean repeats": "repeat = 2\n" + NOTHING,
    "belongs at the top": NOTHING + "repeats = 2",
    "repeats: Input should be greater than 0": "repeats = 0\n" + NOTHING,
    "double brackets": '[agents]\nmodel = "x"',
    "agents: Field required": "",
    "not valid TOML": "[[agents]",
    "2 agents are named 'play'": PLAY + PLAY,
    "Unknown solution of corner_bakery 'magic'": '[[agents]]\nsolution = "magic"',
    "a model agent takes no solution": PLAY + 'model = "x"',
    "give a model, a command or a solution": '[[agents]]\nname = "x"',
    "name that in key_variable": '[[agents]]\nmodel = "x"\napi_key = "sk-secret"',
    "not the key itself": '[[agents]]\nmodel = "x"\nkey_variable = "sk-secret"',
    "acme is a remote agent": 'compares = "models"\n' + REMOTE,
    "Unknown sector 'Mining'. Choose from: Food": NOTHING + "[weights.sectors]\nMining = 1",
    "above zero": NOTHING + "[weights.sectors]\nFood = 0",
    "a time and its zone": "deadline = 2030-01-01\n" + NOTHING,
    "has already passed": "deadline = 2020-01-01T00:00:00Z\n" + NOTHING,
    "20,000 at most": "repeats = 1000000000000\n" + NOTHING,
    "limits.usd": NOTHING + "[limits]\nusd = nan",
}


def test_a_bad_plan_is_refused_with_its_cause_before_anything_is_registered(caller):
    for cause, body in BAD_PLANS.items():
        with pytest.raises(Invalid, match=re.escape(cause)) as refusal:
            register(caller, body)
        assert "sk-secret" not in str(refusal.value)
    assert store.streams(caller.org) == []


def test_a_wrong_model_or_a_missing_key_is_refused_before_anything_is_spent(caller, monkeypatch):
    monkeypatch.delenv("ACME_KEY", raising=False)
    with MockModel() as mock:
        wrong = {
            "Unknown model 'mok'": model(mock, "bad").replace("/mock", "/mok"),
            "Set ACME_KEY": model(mock, "bad", 'key_variable = "ACME_KEY"'),
        }
        for cause, agent in wrong.items():
            with pytest.raises(Invalid, match=cause):
                register(caller, model(mock, "good") + agent)

    assert mock.requests == []
    assert store.streams(caller.org) == []


def test_a_dry_run_gives_the_most_that_can_be_spent_and_keeps_unknown_apart_from_free():
    agents = (
        '[[agents]]\nmodel = "openai/priced"\nprices = { input = 1, output = 2 }\n'
        '[[agents]]\nmodel = "openai/in-house"\n' + PLAY + "[limits]\nusd = 2.5"
    )

    dry = dry_run("repeats = 3\n" + agents)

    assert (dry.runs, dry.most_usd) == (9, 7.5)
    assert [agent.most_usd for agent in dry.agents] == [7.5, None, 0]
    assert "Too few tasks" in dry.warnings[0]
    assert "in-house has no known price" in dry.warnings[1]
    assert dry_run("campaign_usd = 1\n" + agents).most_usd == 1


def test_a_dry_run_counts_the_router_the_delivered_system_and_the_grader(case_folder):
    settings = case_folder / "engagement.json"
    settings.write_text(settings.read_text().replace("{", '{"llm": true, ', 1))
    for name in ("grader.py", "pilot.py"):
        (case_folder / name).write_text("import json, judge\n")
    prices = "prices = { input = 1, output = 2 }\n"

    def estimated(system_prices):
        written = (
            f'tasks = ["{case_folder}/base"]\nrepeats = 3\n{NOTHING}{REMOTE}'
            f'[router_endpoint]\nmodel = "openai/small"\n{prices}'
            f'[system_endpoint]\nmodel = "openai/in-house"\n{system_prices}'
        )
        plan, cases = planning.draft("default", "p", plan_file.parse("p", written), TOY)
        return planning.dry_run(plan, cases.values())

    priced, unpriced = estimated(prices), estimated("")

    a_run = [2, 0.25 + 0.30, (1 + 2) * 5]  # the case has two trial days
    assert [one.most_usd / 6 for one in priced.overheads] == pytest.approx(a_run)
    assert priced.most_usd == pytest.approx(6 * sum(a_run))
    assert [one.most_usd for one in unpriced.overheads] == [12, None, None]
    assert unpriced.most_usd == 12
    assert "the model for graders, has no known price" in display.dry_run(unpriced)


def test_an_address_in_a_model_s_name_is_refused_when_the_plan_is_read():
    agent = 'model = "huggingface/http://127.0.0.1:1"\nprices = { input = 1, output = 2 }'

    with pytest.raises(Invalid, match="cannot hold an address"):
        draft(f"[[agents]]\n{agent}")


def test_a_dry_run_warns_of_a_case_whose_model_is_not_set(monkeypatch):
    monkeypatch.delenv("FDELEDGER_SYSTEM_MODEL", raising=False)

    [warning] = dry_run(NOTHING, task="lease_desk/base").warnings

    assert "In lease_desk the delivered system may call a model" in warning


def test_the_whole_library_is_enough_to_tell_agents_apart():
    assert planning.dry_run(library(PLAY), ()).warnings == ()


def test_the_plans_in_the_manual_are_valid():
    manual = (Path(__file__).parents[2] / "docs" / "campaigns.md").read_text()
    plans = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)

    assert [len(planning.read_plan("default", "p", plan).agents) for plan in plans] == [2, 4]
