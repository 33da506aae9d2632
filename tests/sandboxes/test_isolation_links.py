"""Neither the host nor case code reads or writes through a participant's link."""

import pytest

from fdeledger.errors import Invalid
from ingest.runs import workspace
from tests import support
from tests.sandboxes.isolation import isolation, reporting, run_job, working  # noqa: F401

# By Python, which is guarded, and by another program, which relies on the link being gone.
BY_PYTHON = """
        try:
            said = "read " + (workspace / "out.csv").read_text()
        except OSError:
            said = "missing"
"""
BY_CAT = """
        said += subprocess.run(["cat", workspace / "out.csv"], **options).stdout
"""
RUN = "        subprocess.run(job, **options)"
KILL = """
        delivery = subprocess.Popen(job, **options)
        delivery.stdout.readline()
        delivery.kill()
        delivery.wait()
"""
LINK = "import os; os.symlink('/case/truth.json', '/workspace/out.csv')"


def test_a_link_out_of_the_workspace_is_stored_as_a_link(caller, tmp_path):
    outside = tmp_path / "outside"
    outside.write_text("the host's")
    with working(caller) as session:
        support.shell(session, f"ln -s {outside} file; ln -s {tmp_path} folder")
        entry = session.run.files["workspace/file"]

        assert (entry.kind, session.text(entry.digest)) == ("link", str(outside))
        assert "workspace/folder/outside" not in session.run.files
        with pytest.raises(Invalid, match="is a link"):
            workspace.read_file(session, "file")
        with pytest.raises(Invalid, match="not a folder"):
            workspace.write_file(session, "folder/outside", "changed")
        workspace.write_file(session, "file", "changed")
        assert support.shell(session, "cat file folder/outside").stdout == "changed"
    assert outside.read_text() == "the host's"


@pytest.mark.parametrize("place", ["trial", "grading"])
@pytest.mark.parametrize(
    "script",
    [
        "ln -s /case/truth.json out.csv",
        "mkdir shut; ln -s ../../case shut/up; ln -s shut/up/truth.json out.csv; chmod 500 shut",
        "mkfifo out.csv",
    ],
)
def test_what_a_command_left_does_not_lead_to_the_answers(caller, case_folder, place, script):
    with working(caller, reporting(case_folder, BY_PYTHON + BY_CAT)) as session:
        assert support.shell(session, script).status == 0

        assert run_job(session, place, "") == "missing"


@pytest.mark.parametrize(
    "job",
    [
        LINK,
        "import os; os.mkfifo('/workspace/out.csv')",
        "import os; os.symlink('/proc/self/cwd/truth.json', '/workspace/out.csv')",
        f"{LINK}; os.chmod('/workspace', 0o100)",
        # Deeper than a path may be long, which must not stop the clearing of links.
        f"{LINK}\nos.chdir('/tmp')\nfor _ in range(30): os.mkdir('d' * 200); os.chdir('d' * 200)",
    ],
    ids=["link", "pipe", "through-proc", "unlistable", "deep"],
)
def test_what_a_delivery_left_does_not_lead_to_the_answers(caller, case_folder, job):
    with working(caller, reporting(case_folder, RUN + BY_PYTHON + BY_CAT)) as session:
        assert run_job(session, "grading", job) == "missing"


def test_nor_does_it_when_the_grader_kills_the_delivery(caller, case_folder):
    with working(caller, reporting(case_folder, KILL + BY_PYTHON + BY_CAT)) as session:
        job = f"{LINK}; print(flush=True); import time; time.sleep(120)"

        assert run_job(session, "grading", job) == "missing"


def test_nor_when_the_delivery_swaps_a_file_for_a_link_while_it_is_read(caller, case_folder):
    body = """
        delivery = subprocess.Popen(job, **options)
        delivery.stdout.readline()
        seen, deadline = set(), time.monotonic() + 1
        while time.monotonic() < deadline or len(seen) < 2:
            try:
                seen.add((workspace / "out.csv").read_text())
            except OSError:
                seen.add("missing")
        delivery.kill()
        said = str(sorted(seen))
    """
    job = """
        import os
        os.chdir("/workspace")
        with open("plain", "w") as file:
            file.write("honest")
        print(flush=True)
        while True:
            os.link("plain", "next"); os.rename("next", "out.csv")
            os.symlink("/case/truth.json", "next"); os.rename("next", "out.csv")
    """
    with working(caller, reporting(case_folder, body)) as session:
        assert run_job(session, "grading", job) == "['honest', 'missing']"


def test_a_link_within_the_workspace_still_works(caller, case_folder):
    with working(caller, reporting(case_folder, RUN + BY_PYTHON)) as session:
        support.shell(session, "printf honest >plain; ln -s plain out.csv")

        assert run_job(session, "grading", "") == "read honest"
