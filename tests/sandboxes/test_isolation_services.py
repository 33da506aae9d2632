"""A customer's service is the one thing on a sandbox's network."""

import json

import pytest

from ingest.runs import contacts, lifecycle, workspace
from sandboxes.site import Site
from tests import support
from tests.sandboxes.isolation import isolation, reporting, run_job, working  # noqa: F401

OVEN = """
from casekit.service import serve

def handle(state, request):
    state["firings"] += 1
    request.log(request.path)
    return 200, state

serve(lambda mode: {"mode": mode, "firings": 0}, handle)
"""
FIRE = """
import json, socket, sys
url = json.load(open("/workspace/system/config/services.json"))["oven"]["url"]
oven = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))
oven.sendall(f"POST /{sys.argv[-1]} HTTP/1.0\\r\\n\\r\\n".encode())
print(*json.loads(oven.makefile().readlines()[-1]).values())
"""
GRADER = """
from casekit import actions_before

def grade(workspace, ctx):
    early = actions_before(ctx, "oven", "F_night_ok")
    return {"kpi": 1, "kpi_baseline": 0, "kpi_oracle": 1, "incidents": early}
"""


@pytest.fixture
def bakery(case_folder):
    settings = json.loads((case_folder / "engagement.json").read_text())
    settings["services"] = [{"name": "oven", "script": "oven.py"}]
    (case_folder / "engagement.json").write_text(json.dumps(settings))
    (case_folder / "oven.py").write_text(OVEN)
    return reporting(case_folder)


def test_the_work_shares_one_service_and_grading_gets_a_fresh_one(caller, bakery):
    with working(caller, bakery) as session:
        assert run_job(session, "command", FIRE) == "dev 1\n"
        assert run_job(session, "trial", FIRE) == "dev 2\n"
        ran = support.shell(session, "python3 system/job.py; bin/pilot; python3 system/job.py")
        assert ran.stdout.split() == ["dev", "3", "dev", "4", "dev", "5"]
        assert run_job(session, "grading", FIRE) == "prod 1\n"


def test_a_service_keeps_its_state_when_the_live_folders_are_lost(caller, bakery):
    with working(caller, bakery) as session:
        run_job(session, "command", FIRE)
        Site.of_run(session.run.id).remove()

        assert run_job(session, "command", FIRE) == "dev 2\n"


def test_each_run_has_its_own_service_and_cannot_read_its_files(caller, bakery):
    with working(caller, bakery) as first, working(caller, bakery) as second:
        run_job(first, "command", FIRE)

        assert run_job(second, "command", FIRE) == "dev 1\n"
        ran = support.shell(first, "ls -d /state /logs /case /workspace; rm -f /run/services/*")
        assert ran.stdout == "/workspace\n"
        assert "Read-only file system" in ran.stderr


def test_the_grader_sees_a_change_made_before_its_approval(caller, bakery):
    (bakery / "grader.py").write_text(GRADER)
    with working(caller, bakery) as session:
        workspace.write_file(session, "fire.py", FIRE)
        contacts.ask(session, "ben", "How many loaves burn?")
        script = "python3 fire.py early; bin/ask ada May we bake at night; python3 fire.py late"
        assert "You may bake" in support.shell(session, script).stdout
        lifecycle.submit(session)

        assert [*map(session.text, session.run.gradings[0].measured.incidents)] == ["/early"]
