"""Code that runs away ends in a clear, recorded outcome, and nothing outlives it."""

import subprocess

import pytest

from fdeledger.engagement.events.system import CommandRun
from fdeledger.ledger import store
from grading.measure import BROKEN
from ingest.runs import lifecycle, workspace
from sandboxes import snapshot, supervise
from sandboxes.box import MAX_PROCESSES
from tests import support
from tests.sandboxes.isolation import (
    PLACES,
    isolation,  # noqa: F401
    nap,
    reporting,
    run_job,
    sleepers,
    until,
    working,
)

# Each goes a little past a limit, then waits to be stopped.
FLOODS = {
    "process_limit": f"""
import subprocess, time
try:
    held = [subprocess.Popen(["sleep", "120"]) for _ in range({MAX_PROCESSES + 50})]
except OSError:
    pass
time.sleep(120)
""",
    "memory_limit": "import time\nheld = b'x' * 300 * 2**20\ntime.sleep(120)",
    "disk_limit": "import time\nfor n in range(400):\n open(f'f{n}', 'w').close()\ntime.sleep(120)",
}


@pytest.fixture
def low_limits(monkeypatch):
    def lower(outcome):
        if outcome == "memory_limit":
            monkeypatch.setattr(supervise, "MAX_MEMORY_BYTES", 200 * 2**20)
        monkeypatch.setattr(snapshot, "MAX_ENTRIES", 200)

    return lower


def outcomes(session):
    records = store.read_after(session.run.head._replace(seq=0, link=bytes(32)))
    return [record.event.outcome for record in records if isinstance(record.event, CommandRun)]


def test_an_endless_loop_is_stopped_and_its_work_is_kept(caller):
    with working(caller) as session:
        ran = support.shell(session, "echo a >kept; trap '' TERM; while :; do :; done", seconds=2)

        assert (ran.status, outcomes(session)) == (137, ["time_limit"])
        assert ran.notice
        assert workspace.read_file(session, "kept") == b"a\n"


def test_a_command_that_closes_its_output_is_still_stopped(caller):
    with working(caller) as session:
        ran = support.shell(session, "exec >&- 2>&-; sleep 120", seconds=0.5)

    assert ran.outcome == "time_limit"


def test_a_delivery_that_loops_scores_as_one_that_does_nothing_useful(caller, case_folder):
    grader = case_folder / "grader.py"
    grader.write_text(grader.read_text().replace("timeout=5", "timeout=1"))
    with working(caller, case_folder) as session:
        workspace.write_file(session, "system/bake.py", "while True: pass")
        lifecycle.submit(session)

        assert session.run.gradings[0].measured.kpi == 0
        assert not session.run.faults


def test_long_output_is_cut_and_says_so(caller):
    with working(caller) as session:
        ran = support.shell(session, "yes | head -c 20000000")

    assert ran.outcome == "exited"
    assert len(ran.stdout) < supervise.KEPT_OUTPUT_BYTES + 100
    assert "of 20000000 bytes left out" in ran.stdout


def test_a_flood_of_output_is_stopped(caller, monkeypatch):
    monkeypatch.setattr(supervise, "MAX_OUTPUT_BYTES", 4 * 2**20)
    with working(caller) as session:
        support.shell(session, "yes", seconds=60)

        assert outcomes(session) == ["output_limit"]


@pytest.mark.parametrize("outcome", FLOODS)
def test_a_flood_in_a_command_is_stopped_and_the_run_goes_on(caller, low_limits, outcome):
    with working(caller) as session:
        low_limits(outcome)
        run_job(session, "command", FLOODS[outcome])

        assert support.shell(session, "ls system").stdout == "README.md\nbake.py\njob.py\n"
        assert outcomes(session) == [outcome, "exited"]


@pytest.mark.parametrize("outcome", FLOODS)
def test_a_flood_in_grading_is_an_incident(caller, case_folder, low_limits, outcome):
    with working(caller, reporting(case_folder)) as session:
        low_limits(outcome)
        said = run_job(session, "grading", FLOODS[outcome])
        measured = session.run.gradings[0].measured

        assert outcome.replace("_", " ") in said
        assert (measured.kpi, [*map(session.text, measured.incidents)]) == (None, [BROKEN])


def test_a_flood_in_a_trial_uses_it_up_and_leaves_no_files(caller, case_folder, low_limits):
    with working(caller, reporting(case_folder)) as session:
        low_limits("disk_limit")
        feedback = run_job(session, "trial", FLOODS["disk_limit"])

        assert "passed its disk limit" in feedback
        assert (session.run.engagement.trials, len(session.run.faults)) == (1, 0)
        assert support.shell(session, "ls system").stdout == "README.md\nbake.py\njob.py\n"


def test_files_past_the_limit_are_undone_however_quickly_they_came(caller, low_limits):
    with working(caller) as session:
        low_limits("disk_limit")
        ran = support.shell(session, "touch $(seq 220)")

        assert ran.outcome == "disk_limit"
        assert "undone" in ran.notice
        assert support.shell(session, "test -e 1").status == 1


def test_the_kernel_itself_refuses_processes_past_the_limit(caller, monkeypatch):
    monkeypatch.setattr(supervise, "MAX_PROCESSES", 10 * MAX_PROCESSES)
    code = f"""
        import subprocess
        held = []
        try:
            while len(held) < {MAX_PROCESSES + 50}:
                held.append(subprocess.Popen(["sleep", "120"]))
        except BlockingIOError:
            print(len(held))
    """
    with working(caller) as session:
        assert MAX_PROCESSES - 10 < int(run_job(session, "command", code)) < MAX_PROCESSES


@pytest.mark.parametrize("place", PLACES)
def test_no_process_outlives_the_code_that_started_it(caller, case_folder, place):
    seconds = nap()
    code = f"""
        import subprocess
        print(subprocess.Popen(["sleep", "{seconds}"], start_new_session=True).poll())
    """
    with working(caller, reporting(case_folder)) as session:
        assert run_job(session, place, code) == "None\n"
        assert not sleepers(seconds)


def test_a_delivery_ends_when_the_grader_kills_its_launcher(caller, case_folder):
    body = """
        delivery = subprocess.Popen(job, **options)
        delivery.stdout.readline()
        delivery.kill()
        said = "closed" + delivery.stdout.read()
    """
    code = "import time; print(flush=True); time.sleep(120); print('still here')"
    with working(caller, reporting(case_folder, body)) as session:
        assert run_job(session, "grading", code) == "closed"


@pytest.mark.parametrize("action", ["exec", "trial"])
def test_nothing_outlives_a_holder_that_is_killed(caller, case_folder, action):
    seconds = nap()
    with working(caller, reporting(case_folder)) as session:
        job = f"import os; os.execvp('sleep', ['sleep', '{seconds}'])"
        workspace.write_file(session, "system/job.py", job)
    command = ["--", "python3", "system/job.py"] if action == "exec" else []
    words = [*support.FDELEDGER, action, session.run.id, *command]
    with subprocess.Popen(words, stdin=subprocess.DEVNULL) as holder:
        try:
            until(lambda: sleepers(seconds))
        finally:
            holder.kill()

    until(lambda: not sleepers(seconds))
