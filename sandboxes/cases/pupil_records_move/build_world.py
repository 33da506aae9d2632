"""The workspace: the importer, the documents, wave one's export and the rehearsal's results."""

from __future__ import annotations

from pathlib import Path

import as_found
from world import Wave

import casekit

HERE = Path(__file__).parent
REMARKS = {
    "F_marks": "There was a mark against one of these adults in Quillbook. Safeguarding to see.",
    "F_leavers": "This child has left. Are we even allowed to bring them all across?",
    "F_home_school": "On roll at two schools. Which gets the record? Ask whoever does the census.",
    "F_phone_source": "The text service has a different mobile for this family. Which is right?",
    "F_same_adult": "Parent is in there more than once, so would get several logins.",
}


def build(ws: Path) -> None:
    casekit.copy_tree(HERE / "workspace", ws)
    wave, rng = Wave("dev"), casekit.rng("spot checks")
    wave.export(ws / "data/wave1")
    _, rejected = as_found.load(ws / "data/wave1", "dev")
    casekit.write_csv(ws / "data/rehearsal_rejects.csv", rejected)
    checks = []
    for fact, remark in REMARKS.items():
        for pupil in rng.sample([one for one in wave.pupils if fact in one.all_facts()], 2):
            checks.append({"school": pupil.school, "pupil_no": pupil.number, "remark": remark})
    rng.shuffle(checks)
    casekit.write_csv(ws / "data/office_spot_checks.csv", checks)
