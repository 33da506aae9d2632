"""An agent's step, a sandboxed command, `bin/ask` and the command line's start."""

import os
import sys
from pathlib import Path

from fdeledger.engagement.terms import Limits
from fdeledger.home import home
from ingest.agents import loop
from ingest.runs.session import Caller, holding
from tests import support

from . import corpus, rig
from .rig import NotMeasured, Row, SideFailed, race, timed

CALLER = Caller("play", "bench")
STEPS = 50
COMMANDS = 20
EDIT = "echo x >> notes.txt"
_TIME_PROCESSES = """
import subprocess, sys, time
began = time.perf_counter()
for _ in range(30):
    subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(30 / (time.perf_counter() - began))
"""


def shell(session, script):
    ran = support.shell(session, script)
    assert ran.status == 0, ran
    return ran.stdout


def fill(session, files):
    """Add this many different files, a hundred to a folder."""
    script = f"""
import os
for n in range({files}):
    os.makedirs(f"system/part{{n // 100}}", exist_ok=True)
    with open(f"system/part{{n // 100}}/file{{n}}.py", "w") as file:
        file.write(f"value = {{n}}\\n" * 50)
"""
    shell(session, f"python3 -c '{script}'")


def step():
    def ours():
        model = corpus.scripted([("list_files", {})] * (STEPS - 1))
        with holding(CALLER, support.start(CALLER, limits=Limits())) as session:
            seconds = timed(loop.work, session, model)
            assert len(session.run.model_calls) == STEPS
        return STEPS / seconds

    with rig.sealing(), rig.peer("with_inspect") as inspect:
        rates = race(ours, lambda: STEPS / inspect("step", str(home() / "logs"), STEPS))
    yield Row("Agent step", "Inspect, mock model", "steps", *rates, 2)


def _engine():
    """What to run Inspect under, so that it has a Docker engine and an image."""
    if os.environ.get("FDELEDGER_BENCH_IMAGE"):
        return []
    if os.geteuid() == 0 and Path("/etc/debian_version").exists():
        return [Path(__file__).with_name("engine")]
    raise NotMeasured(
        "Inspect needs Docker 24.0.6 or later, with Compose. Name a local image that has `sh` in "
        "FDELEDGER_BENCH_IMAGE, or run this as root on Debian, where it starts a private engine."
    )


def command():
    with (
        rig.peer("with_inspect", _engine()) as inspect,
        holding(CALLER, support.start(CALLER)) as session,
    ):
        fill(session, 1000)

        def ours():
            return COMMANDS / timed(lambda: [shell(session, EDIT) for _ in range(COMMANDS)])

        def theirs():
            return COMMANDS / inspect("command", str(home()), EDIT, COMMANDS)

        try:
            rates = race(ours, theirs, rounds=3)
        except SideFailed:
            raise NotMeasured("Inspect's Docker sandbox did not start; see above.") from None
    yield Row("Sandboxed command, 1,000 files", "Inspect, Docker", "commands", *rates, 3)


def ask():
    with holding(CALLER, support.start(CALLER)) as session:

        def rate(argv):
            return float(shell(session, f"python3 -c '{_TIME_PROCESSES}' {argv}"))

        rates = race(
            lambda: rate(f"bin/ask ben '{corpus.QUESTION}'"), lambda: rate("python3 -c pass")
        )
        assert {one.event.outcome for one in session.run.contacts} == {"heard"}
    yield Row("bin/ask, whole process", "python3 -c pass", "processes", *rates, 0.4)


def usage():
    ours, theirs = Path(sys.executable).with_name("fdeledger"), rig.peers() / "inspect"
    rates = race(
        lambda: 1 / timed(rig.run, ours, "--help"), lambda: 1 / timed(rig.run, theirs, "--help")
    )
    yield Row("fdeledger --help", "inspect --help", "processes", *rates, 4)
