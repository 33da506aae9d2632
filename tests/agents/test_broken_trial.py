import pytest

from fdeledger.errors import HarnessFault
from ingest.runs import contacts, workspace
from ingest.runs.session import holding
from sandboxes.stage import BROKEN_TRIAL
from tests import support

NEEDS_A_FILE = """
def run(workspace, day):
    return {{"feedback": (workspace / "system/{}").read_text()}}
"""


def test_a_delivery_that_breaks_the_trial_pays_for_it(caller, case_folder):
    (case_folder / "pilot.py").write_text(NEEDS_A_FILE.format("bake.py"))
    with holding(caller, support.start(caller, case_folder)) as session:
        inside = support.shell(session, "rm system/bake.py; bin/pilot")
        outside = contacts.trial(session)

    assert inside.stdout.strip() == outside.feedback == BROKEN_TRIAL
    assert [contact.event.cost for contact in session.run.contacts] == [0, 0.02]
    assert session.run.faults == []


def test_a_trial_that_fails_on_the_untouched_system_too_is_our_fault(caller, case_folder):
    (case_folder / "pilot.py").write_text(NEEDS_A_FILE.format("absent.py"))
    with holding(caller, support.start(caller, case_folder)) as session:
        workspace.write_file(session, "system/bake.py", "")
        with pytest.raises(HarnessFault):
            contacts.trial(session)

    assert (session.run.contacts, len(session.run.faults)) == ([], 1)
