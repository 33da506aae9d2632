"""One run: its trajectory, and reading it from a bundle."""

import json
import subprocess
import sys

import pytest
from atif import Trajectory

from fdeledger.engagement.base import Blobs
from ingest.runs import contacts, lifecycle
from ingest.runs.session import holding
from tests import support
from tests.reports.ledgers import append, called, play, played, register, task, tasks_named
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


def test_a_models_conversation_keeps_each_result_with_its_call(command):
    blobs = Blobs()

    def call(sent, reply, shared=0):
        return called(
            0.01,
            shared=shared,
            messages=[blobs.add(json.dumps(message)) for message in sent],
            reply=blobs.add(json.dumps({"message": reply, "finish": "stop"})),
            input_tokens=100,
        )

    tool = {"id": "c1", "function": {"name": "run_command", "arguments": "{not json"}}
    first = {"role": "assistant", "content": None, "tool_calls": [tool]}
    result = {"role": "tool", "tool_call_id": "c1", "content": "Bad arguments."}
    calls = [
        call([{"role": "user", "content": "Begin."}], first),
        call([first, result], {"role": "assistant", "content": "Done."}, shared=1),
    ]
    campaign = register(["a"], [task("x")])
    append(campaign.id, [], blobs)
    run = play(campaign, next(iter(campaign.slots.values())), 1.0, *calls)

    trajectory = Trajectory.model_validate_json(command("show", run, "--atif"))

    assert [step.source for step in trajectory.steps] == ["user", "agent", "agent", "system"]
    assert trajectory.steps[1].observation.results[0].content == "Bad arguments."
    assert trajectory.final_metrics.total_prompt_tokens == 200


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
