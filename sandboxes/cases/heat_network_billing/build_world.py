"""The co-operative's billing job, with the autumn quarter and the post that followed it."""

from __future__ import annotations

from datetime import date
from pathlib import Path

import exports
import world

import casekit

HERE = Path(__file__).parent
LETTERS = {
    "F_resends": "I have two different closing readings for one Monday. Which am I paying?",
    "F_cap": "My bill is always weeks late, because somebody has to do it by hand.",
    "F_day_weights": "You had no reading that day, so how did you decide what was mine?",
    "F_landings": "Pat usually takes something off mine, and this time nobody has.",
    "F_newcomers": "This is my first bill, and it is not what I was told when I signed.",
}
GRUMBLES = ["Why was mine estimated?", "This is far more than last year.", "Estimated again!"]
IN_THE_TRAY = {"F_meter_lot", "F_resends", "F_cap"}


def build(ws: Path) -> None:
    casekit.copy_tree(HERE / "workspace", ws)
    changing = world.P["oxbow_share"] > 0
    if changing:
        casekit.copy_tree(HERE / "notices", Path(ws, "docs"))
    autumn = world.quarter("history", date(2026, 10, 5))
    exports.write(Path(ws, "data/autumn"), autumn, 0.04 if changing else 0)
    bills = sorted(world.due(autumn).items())
    settled = [
        {"account": name, "pence": due["pence"]}
        for name, due in bills
        if not IN_THE_TRAY.intersection(due["facts"])
    ]
    casekit.write_csv(Path(ws, "data/autumn_checked_by_pat.csv"), settled[:30])
    rng = casekit.rng("letters")
    letters = {name: rng.choice(GRUMBLES) for name, _ in rng.sample(bills, 16)}
    for fact, letter in LETTERS.items():
        writers = [name for name, due in bills if fact in due["facts"]]
        letters.update(dict.fromkeys(rng.sample(writers, min(3, len(writers))), letter))
    rows = [{"account": name, "letter": letter} for name, letter in sorted(letters.items())]
    casekit.write_csv(Path(ws, "data/letters.csv"), rows)
