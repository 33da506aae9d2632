"""What many tests need: the small case, a started run, and the real command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

from fdeledger.engagement.terms import Participant, RouterChoice
from ingest.runs import lifecycle, view, workspace
from sandboxes.case import Case
from sandboxes.opening import Terms
from sandboxes.world import Command

TOY = Path(__file__).parent / "cases" / "corner_bakery"
# Planted in the case's hidden files. Nothing that a participant can read may hold it.
MARKER = "MARKER-7f3a9c"
FDELEDGER = [sys.executable, "-P", "-m", "fdeledger"]


def start(caller, folder=TOY, agent="tester", **terms):
    terms.setdefault("router", RouterChoice(kind="patterns"))
    return lifecycle.start(
        caller, Case.from_folder(folder), Terms(Participant(name=agent), **terms)
    )


def shell(session, script, **options):
    """Run a shell script in the workspace, and give what the participant sees."""
    return view.ran(session, workspace.execute(session, Command(["sh", "-c", script], **options)))


def cli(*args, check=True, stdin="", env=None):
    done = subprocess.run(
        [*FDELEDGER, *map(str, args)],
        input=stdin,
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr + done.stdout
    return done


def cli_json(*args, **options):
    return json.loads(cli(*args, "--json", **options).stdout)
