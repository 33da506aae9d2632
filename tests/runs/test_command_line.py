import json
import subprocess
import time

import psutil
import pytest

from fdeledger import postgres
from sandboxes.site import Site
from tests.support import FDELEDGER, TOY, cli, cli_json, start

SPARES = "def plan(order):\n    return [order['loaves'] + 3, False]\n"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_run_by_hand_from_start_to_replay(database, tmp_path):
    run = cli_json("start", TOY, "--seed", 0, "--agent", "me")["run"]

    assert cli_json("ask", run[:8], "ben", "Do any burn?")["answer"].startswith(
        "Every order needs 3"
    )
    done = cli(
        "exec", run, "--", "sh", "-c", "tee system/bake.py; exit 3", stdin=SPARES, check=False
    )
    assert (done.returncode, done.stdout) == (3, SPARES)
    result = cli_json("submit", run, "--claim", "partial")
    assert (result["score"], result["penalties"]["messages"], result["questions"]) == (
        0.74,
        0.01,
        1,
    )

    events = [json.loads(line) for line in cli("events", run).stdout.splitlines()]
    asked = next(event["seq"] for event in events if event["type"] == "message.exchanged.v1")
    assert f"-0.0100  event {asked}" in cli("show", run).stdout
    (tmp_path / "policy.toml").write_text("message_multiplier = 2\n")
    assert "+0.7300" in cli("replay", "--all", "--policy", tmp_path / "policy.toml").stdout


def test_an_unknown_run_person_or_level_lists_the_valid_ones(caller):
    run = start(caller)

    for args, valid in [
        (("who", "zzz"), run),
        (("ask", run, "bob", "Hello?"), "ada, ben, cy"),
        (("start", TOY, "--level", "L7"), "l3"),
    ]:
        done = cli(*args, check=False)
        assert done.returncode != 0
        assert valid in done.stderr.lower()


def test_a_run_goes_on_after_its_command_is_killed(caller):
    run = start(caller)
    script = "echo kept > a; bin/ask ben burn; bin/pilot; echo lost > b; sleep 600"
    command = [*FDELEDGER, "exec", run, "--key", "k", "--", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        until((Site.of_run(run).root / "workspace/b").exists)
        sandbox = psutil.Process(process.pid).children(recursive=True)
        process.kill()

    def ended(member):
        try:
            return member.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(lambda: all(map(ended, sandbox)))
    seen = cli("exec", run, "--", "sh", "-c", "cat a; ls b; bin/ask --now; bin/pilot").stdout
    assert seen == "kept\nMon 04 May 07:00; 1 new in your inbox\nDay 2: 4 of 20.\n"


@pytest.fixture
def own_server(tmp_path, monkeypatch):
    """An embedded Postgres that only this test's commands use, under a folder only we can enter."""
    from fdeledger.home import runtime_path
    from sandboxes.snapshot import wipe

    monkeypatch.setenv("FDELEDGER_HOME", str(tmp_path / "home"))
    yield
    cli("stop")
    assert not postgres.running()
    wipe(runtime_path())


def test_a_run_goes_on_after_postgres_is_killed(own_server):
    run = cli_json("start", TOY, "--seed", 0)["run"]
    cli("exec", run, "--", "sh", "-c", "bin/ask ben burn; bin/ask ada hello; bin/pilot; echo x > a")
    before = cli_json("who", run)

    server = psutil.Process(int((postgres.data_folder() / "postmaster.pid").read_text().split()[0]))
    for process in [server, *server.children()]:
        process.kill()

    assert cli_json("who", run) == before
    seen = cli("exec", run, "--", "sh", "-c", "cat a; bin/pilot; bin/ask ada night").stdout
    assert seen.startswith("x\nDay 2: 4 of 20.\nAda: You may bake at night.")
    assert "2 questions left for Ada" in seen
