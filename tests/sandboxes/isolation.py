"""What the isolation suite shares: both backends, and running code as a participant."""

import os
import textwrap
import time
import uuid

import psutil
import pytest

from ingest.runs import contacts, lifecycle, workspace
from ingest.runs.session import holding
from sandboxes.box import boxes_folder
from tests import support

BACKENDS = ["bubblewrap", pytest.param("docker", marks=pytest.mark.docker)]
PLACES = ["command", "trial", "grading"]

# The case's trial and grader run the delivered `job.py`, then this code, which sets `said`.
_REPORTER = """
import subprocess, sys, time

def report(workspace):
    job = [sys.executable, "job.py"]
    options = dict(cwd=workspace / "system", text=True, stdout=subprocess.PIPE)
    if not (workspace / "system/job.py").exists():
        return ""
{body}
    return said

def run(workspace, day):
    return {{"feedback": report(workspace)}}

def grade(workspace):
    return {{"kpi": 1, "kpi_baseline": 0, "kpi_oracle": 1, "summary": report(workspace) + " "}}
"""
_OUTPUT = "said = subprocess.run(job, stderr=subprocess.STDOUT, **options).stdout"


def private_engine():
    """A client of the engine that was set up for tests. The machine's own is never used."""
    import docker

    if not (os.environ.get("DOCKER_HOST") and os.environ.get("FDELEDGER_SANDBOX_IMAGE")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run under .ci/docker-engine")
    return docker.from_env().api


def containers(engine):
    return engine.containers(
        all=True, filters={"label": f"fdeledger.sandboxes={boxes_folder('docker')}"}
    )


@pytest.fixture(params=BACKENDS, autouse=True)
def isolation(request, monkeypatch):
    """Runs a test on each backend. Under Docker, it must leave no container or volume."""
    monkeypatch.setenv("FDELEDGER_SANDBOX", request.param)
    engine = private_engine() if request.param == "docker" else None
    yield request.param
    if engine:
        until(lambda: not containers(engine))
        assert not engine.volumes()["Volumes"]


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)


def reporting(folder, body=_OUTPUT):
    """Make a copy of the small case report on the delivered job."""
    (folder / "draw.py").unlink()
    code = _REPORTER.format(body=textwrap.indent(textwrap.dedent(body), "    "))
    for name in ("grader.py", "pilot.py"):
        (folder / name).write_text(code)
    return folder


def working(caller, folder=support.TOY, **terms):
    return holding(caller, support.start(caller, folder, **terms))


def run_job(session, place, code):
    """Deliver `code`, have it run in one of PLACES, and give what was reported."""
    workspace.write_file(session, "system/job.py", textwrap.dedent(code))
    if place == "command":
        return support.shell(session, "cd system && python3 job.py 2>&1").stdout
    if place == "trial":
        return contacts.trial(session).feedback
    lifecycle.submit(session)
    measured = session.run.gradings[0].measured
    return session.text(measured.summary or measured.detail).removesuffix(" ")


def nap():
    """Seconds to sleep, with digits that no other process has in its arguments."""
    return f"300.{uuid.uuid4().int % 10**12}"


def sleepers(seconds):
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if process.info["cmdline"] == ["sleep", seconds]]
