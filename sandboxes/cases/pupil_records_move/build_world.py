"""The workspace: the importer, the documents, wave one's export and the rehearsal's results."""

from __future__ import annotations

from pathlib import Path

import as_found
from world import Wave

import casekit

HERE = Path(__file__).parent
REMARKS = {
    "F_marks": "A relative came to the hatch wanting a login. Fetched the head.",
    "F_held_files": "Left years ago, but the council rang for the record again. Found it, luckily.",
    "F_reissued_numbers": "Dinner money was billed twice this term.",
    "F_home_school": "Marked absent here on the days spent at the other site.",
    "F_phone_source": "Rang home, wrong number. They say that they get our texts.",
    "F_changed_names": "Parent says that we send every letter twice.",
}
SMALL_TALK = (
    "Photo is three years old.",
    "Checked against the paper form.",
    "Trip consent still outstanding.",
    "Parent would like letters on paper.",
    "Has lost a third bus pass.",
)


def build(ws: Path) -> None:
    casekit.copy_tree(HERE / "workspace", ws)
    wave, rng = Wave("dev"), casekit.rng("spot checks")
    wave.export(ws / "data/wave1")
    _, rejected = as_found.load(ws / "data/wave1", "dev")
    casekit.write_csv(ws / "data/rehearsal_rejects.csv", rejected)
    checks = []
    for fact, remark in REMARKS.items():
        pupils = [one for one in wave.pupils if fact in one.all_facts()]
        for pupil in rng.sample(pupils, min(2, len(pupils))):
            checks.append({"school": pupil.school, "pupil_no": pupil.number, "remark": remark})
    for remark in SMALL_TALK:
        pupil = rng.choice([one for one in wave.pupils if one.status == "current"])
        checks.append({"school": pupil.school, "pupil_no": pupil.number, "remark": remark})
    rng.shuffle(checks)
    casekit.write_csv(ws / "data/office_spot_checks.csv", checks)
