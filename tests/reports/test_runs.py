"""One run: its trajectory, and reading it from a bundle."""

import json
import subprocess
import sys

import pytest
from atif import Trajectory

from fdeledger.engagement.plan import Agent
from fdeledger.engagement.terms import Participant, RouterChoice
from ingest import agents
from ingest.runs import contacts, lifecycle
from ingest.runs.session import holding
from sandboxes.case import Case
from sandboxes.opening import Terms
from tests import support
from tests.mock_model import MockModel, calls, say
from tests.reports.ledgers import played, tasks_named
from tests.service.support import API, client

# The command line, where the modules that Windows and a bare install lack cannot be imported.
OFFLINE = """
import sys
sys.modules.update(dict.fromkeys("django psycopg fcntl pwd grp resource termios psutil".split()))
from fdeledger.cli import main
main()
"""


@pytest.fixture
def run(caller):
    run = support.start(caller)
    with holding(caller, run) as session:
        contacts.ask(session, "ben", "How many spare loaves?")
        support.shell(session, "echo hello")
        lifecycle.submit(session, "done")
    return run


def test_a_run_by_hand_is_a_valid_trajectory(run, command):
    printed = json.loads(command("show", run, "--atif"))

    brief, ask, shell, submit = Trajectory.model_validate(printed).steps
    assert (brief.source, bool(brief.message)) == ("user", True)
    assert "spare loaves" in ask.observation.results[0].content
    assert shell.observation.results[0].content == "hello\n"
    assert submit.tool_calls[0].arguments["claim"] == "done"
    assert client("auditor").get(f"{API}runs/{run}/trajectory/").json() == printed


@pytest.mark.slow
def test_a_models_conversation_keeps_each_result_with_its_call(caller, command):
    tools = calls(("run_command", {"command": "echo hello"}), ("run_command", "{not json"))
    terms = Terms(Participant(name="a", kind="model"), router=RouterChoice(kind="patterns"))
    run = lifecycle.start(caller, Case.from_folder(support.TOY), terms)
    with MockModel(tools, say("Done.")) as model, holding(caller, run) as session:
        agents.play(session, Agent(name="a", kind="model", endpoint=model.endpoint()), lambda: None)

    trajectory = Trajectory.model_validate_json(command("show", run, "--atif"))

    acting, closing = (step for step in trajectory.steps if step.source == "agent")
    assert [call.arguments for call in acting.tool_calls] == [
        {"command": "echo hello"},
        {"raw": "{not json"},
    ]
    assert "hello" in acting.observation.results[0].content
    assert closing.message == "Done."
    assert trajectory.final_metrics.total_cost_usd == 2 * acting.metrics.cost_usd > 0


def offline(*args):
    command = [sys.executable, "-P", "-c", OFFLINE, *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_runs_bundle_is_shown_offline_as_the_ledger_shows_it(run, command, tmp_path):
    bundle = tmp_path / "run.zip"
    command("export", run, "-o", bundle)

    assert offline("show", bundle) == command("show", run)
    assert offline("events", bundle, run[:8]) == command("events", run)


def test_a_campaigns_bundle_is_reported_and_compared_offline(command, tmp_path):
    campaign = played(lambda slot: len(slot.agent.name) / 4, ["a", "bb"], tasks_named("xy"))
    bundle = tmp_path / "campaign.zip"
    command("export", campaign.id, "-o", bundle, "--redact")

    report = json.loads(offline("report", bundle, "--json"))

    assert report["groups"] == json.loads(command("report", campaign.id, "--json"))["groups"]
    assert report["evidence"]["sealed"]
    assert json.loads(offline("compare", bundle, "bb", "a", "--json"))["difference"] == 0.25

    run = next(iter(campaign.slots))
    command("export", run, "-o", tmp_path / "run.zip", "--redact")
    alone = json.loads(command("report", tmp_path / "run.zip", "--json"))
    assert [row["run"] for row in alone["runs"]] == [run]
