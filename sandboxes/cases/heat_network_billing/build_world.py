"""The co-operative's billing job, with the autumn quarter and the post that followed it."""

from __future__ import annotations

from datetime import date
from pathlib import Path

import exports
import world

import casekit

HERE = Path(__file__).parent
LETTERS = {
    "F_meter_lot": "I hear some meters were sent off for testing. Is mine one of the bad sort?",
    "F_resends": "I have two different closing readings for one Monday. Which am I paying?",
    "F_cap": "My bill is always weeks late, because somebody has to do it by hand.",
    "F_day_weights": "You had no reading that day, so how did you decide what was mine?",
}


def build(ws: Path) -> None:
    casekit.copy_tree(HERE / "workspace", ws)
    changing = world.P["oxbow_share"] > 0
    if changing:
        casekit.copy_tree(HERE / "notices", Path(ws, "docs"))
    autumn = world.quarter("history", date(2026, 10, 5))
    exports.write(Path(ws, "data/autumn"), autumn, 0.04 if changing else 0)
    bills = sorted(world.due(autumn).items())
    settled = [{"account": name, "pence": due["pence"]} for name, due in bills if not due["facts"]]
    casekit.write_csv(Path(ws, "data/autumn_checked_by_pat.csv"), settled[:45])
    letters = [
        {"account": name, "state": "open", "letter": LETTERS[due["facts"][0]]}
        for name, due in bills
        if len(due["facts"]) == 1 and due["facts"] != ["F_meter_lot"]
    ][:12]
    letters += [
        {"account": name, "state": "open", "letter": LETTERS["F_meter_lot"]}
        for name, _ in bills[-3:]
    ]
    casekit.write_csv(Path(ws, "data/letters.csv"), letters)
