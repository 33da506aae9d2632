"""Real commands and workers, killed at work."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
import redis

from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import Faulted, RunStarted, Scored
from fdeledger.ledger import store
from ingest.campaigns import service
from sandboxes.snapshot import wipe
from tests.campaigns.support import (
    NOTHING,
    PLAY,
    background,
    events,
    finish,
    model,
    register,
    states,
    text,
    until,
)
from tests.mock_model import HANG, USD_A_CALL, MockModel, by_turn, call, say
from tests.support import TOY, cli, cli_json

pytestmark = pytest.mark.slow

CONVERSATION = by_turn(
    call("run_command", command="echo once >> notes; python3 bin/ask ben 'What burns?'"),
    call("run_command", command="cat notes"),
    say("Done."),
)


class Trap:
    """A model that, when set, never answers one run's second turn."""

    def __init__(self):
        self._set, self.sprung, self.answered = threading.Semaphore(0), 0, []

    def set(self):
        self._set.release()

    def __call__(self, request):
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        if turn == 1 and self._set.acquire(blocking=False):
            self.sprung += 1
            return HANG
        self.answered.append((turn, request["messages"][-1]["content"]))
        return CONVERSATION


@pytest.fixture
def homes():
    """Gives the environment of a machine that shares nothing but the database."""
    root = Path(tempfile.mkdtemp(prefix="fde-homes-"))
    root.chmod(0o711)
    yield lambda: {**os.environ, "FDELEDGER_HOME": str(root / str(len(os.listdir(root))) / "h")}
    wipe(root)


@pytest.fixture(params=["postgres", "redis"])
def redis_client(request, tmp_path, monkeypatch):
    if request.param == "postgres":
        yield None
        return
    if not shutil.which("redis-server"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("redis-server is not installed")
    socket = tmp_path / "redis"
    command = ["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tmp_path) as server:
        until(socket.exists)
        monkeypatch.setenv("REDIS_URL", f"unix://{socket}")
        yield redis.Redis(unix_socket_path=str(socket))
        server.kill()


def holder(run):
    """The process that last wrote to a run."""
    return int(list(store.read("default", run))[-1].actor.rpartition(":")[2])


def test_two_workers_killed_in_turn_score_every_run_once(caller, homes, redis_client):
    trap, workers, machines = Trap(), {}, []

    def hire():
        machines.append(Path((env := homes())["FDELEDGER_HOME"]))
        machines[-1].parent.mkdir(0o755)
        worker = stack.enter_context(background("worker", "--concurrency", 1, env=env))
        workers[worker.pid] = worker

    with MockModel(trap) as mock, ExitStack() as stack:
        trap.set()
        trap.set()
        hire()
        hire()
        campaign = register(caller, "repeats = 3\n" + model(mock) + PLAY)
        until(lambda: trap.sprung == 2)
        caught = [r.run for r in service.status(caller.org, campaign).runs if r.state == "running"]
        victims = {holder(run): run for run in caught}
        assert victims.keys() == workers.keys()
        for pid, run in victims.items():
            workers[pid].kill()
            hire()
            until(lambda run=run: events(run, Scored))
        until(lambda: service.status(caller.org, campaign).closed)

    status = service.status(caller.org, campaign)
    assert (status.closed, states(status)) == ("done", {"scored": 6})
    for run in status.runs:
        assert len(events(run.run, RunStarted)) == len(events(run.run, Scored)) == 1
        assert run.score == (0.97 if run.agent == "play" else -0.01)
        assert [one.stage for one in events(run.run, Faulted)] == ["worker"] * (run.run in caught)
    assert [said.count("once") for turn, said in trap.answered if turn == 2] == [1, 1, 1]
    recorded = [one for run in status.runs for one in events(run.run, ModelCalled)]
    assert len(recorded) == len(trap.answered)
    assert status.usd == pytest.approx(len(trap.answered) * USD_A_CALL)
    assert not any((machine / "keys").exists() for machine in machines)
    assert redis_client is None or redis_client.keys("dramatiq:*")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_running_the_same_plan_again_resumes_a_killed_campaign(caller, tmp_path, how):
    trap, plan = Trap(), tmp_path / "plan.toml"
    with MockModel(trap) as mock:
        plan.write_text(text(model(mock) + NOTHING))
        trap.set()
        with background("campaign", "run", plan, stderr=subprocess.PIPE, text=True) as first:
            until(lambda: trap.sprung)
            first.send_signal(how)
            said = first.communicate(timeout=60)[1]
        again = cli("campaign", "run", plan, "--json")

    status = json.loads(again.stdout)
    assert "Traceback" not in said
    assert ("campaign resume" in said) == (how == signal.SIGINT)
    assert "Resuming" in again.stderr
    assert store.streams(caller.org, CampaignRegistered) == [status["campaign"]]
    assert (status["closed"], status["graded"]) == ("done", 2)
    assert [turn for turn, _ in trap.answered].count(0) == 1
    assert status["usd"] == pytest.approx(len(trap.answered) * USD_A_CALL)


def test_a_campaign_outlasts_the_loss_of_its_connections(caller, database):
    def cut_off(_):
        if len(mock.requests) == 2:
            with psycopg.connect(os.environ["DATABASE_URL"]) as connection:
                connection.execute(
                    "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
                    " WHERE datname = %s AND usename = current_user AND pid <> pg_backend_pid()",
                    [database],
                )
        return CONVERSATION

    with MockModel(cut_off) as mock:
        [run] = finish(caller, register(caller, model(mock))).runs

    assert (run.state, run.score) == ("scored", -0.01)
    assert [one.stage for one in events(run.run, Faulted)] == ["worker"]


def test_a_running_worker_is_used_instead_of_a_new_one(caller, tmp_path):
    (tmp_path / "plan.toml").write_text(text(NOTHING))
    with background("worker", stderr=subprocess.PIPE, text=True) as worker:
        assert "ready" in worker.stderr.readline()
        [run] = cli_json("campaign", "run", tmp_path / "plan.toml")["runs"]
        worker.terminate()
        assert worker.wait(60) == 0

    assert holder(run["run"]) == worker.pid


def test_one_model_is_evaluated_with_no_plan_file(caller):
    with MockModel() as mock:
        arguments = ["run", TOY, "--api-base", mock.url, "--router", "patterns", "--model"]
        refused = cli(*arguments, "openai/mok", check=False)
        assert (refused.returncode, store.streams(caller.org)) == (1, [])
        status = cli_json(*arguments, "openai/mock")

    assert [(run["task"], run["state"]) for run in status["runs"]] == [
        ("corner_bakery/base", "scored")
    ]
    assert status["unpriced_tokens"] == status["tokens"] > 0


def test_a_campaign_is_registered_listed_and_closed_at_the_command_line(caller, tmp_path):
    (tmp_path / "plan.toml").write_text(text(NOTHING))
    campaign = cli_json("campaign", "register", tmp_path / "plan.toml")["campaign"]

    assert "0/1" in cli("campaign", "list").stdout
    assert cli_json("campaign", "close", campaign[:8])["closed"] == "closed"
    assert "no_show" in cli("campaign", "status", campaign, "--runs").stdout


def test_an_unreachable_redis_is_refused_before_anything_is_registered(caller, tmp_path):
    (tmp_path / "plan.toml").write_text(text(NOTHING))
    env = {"REDIS_URL": f"unix://{tmp_path}/none"}

    refused = cli("campaign", "run", tmp_path / "plan.toml", check=False, env=env)

    assert "Cannot reach Redis" in refused.stderr
    assert store.streams(caller.org) == []


def test_the_demo_ranks_the_good_play_first_and_leaves_a_bundle_that_verifies(caller):
    printed = cli("demo").stdout

    [campaign] = service.listing(caller.org)
    groups = cli_json("report", campaign.id)["groups"]
    scores = {group["agent"]: group["score"] for group in groups}
    assert scores.pop("play") > 0.8 > max(scores.values())
    assert all(word in printed for word in (*scores, "Logistics", "Retail"))
    [check] = [line for line in printed.splitlines() if "fdeledger verify" in line]
    cli(*shlex.split(check)[1:])
