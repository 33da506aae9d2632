"""The desk as found, April's database, and the month's questions with what came of them."""

from __future__ import annotations

from datetime import timedelta
from pathlib import Path

import estate
import policy
import questions
from solutions.reference.service import resolve
from workspace.system.desk.service import reply as as_found

import casekit

GRUMBLES = {
    "rent": ["not the rent Callum quotes"],
    "break": ["Isobel says that date is too late to be safe"],
    "arrears": ["doesn't agree with Moira's sheet", "tenant rang, very cross", "Dev redid it"],
}


def build(ws: Path) -> None:
    casekit.copy_tree(Path(__file__).with_name("workspace"), ws)
    rng, rules, rows = casekit.rng("history"), policy.in_force(estate.P), []
    db = estate.database(estate.SNAPSHOT)
    for n in range(240):
        day = estate.SNAPSHOT - timedelta(7 * (3 - n // 60))
        staff_id, text, query = questions.ask(rng, day, logged=True)
        request = {"asked_on": str(day), "staff_id": staff_id, "text": text}
        said, right = as_found(db, request), resolve(db, staff_id, query, day, rules)
        note, by_hand = "", ""
        if said["status"] == "answered" and said != right:
            note = rng.choice(GRUMBLES.get(query.kind, ["that is not what I asked"]))
        elif right["status"] == "clarify" and rng.random() < 0.6:
            note = "asked which lease they meant"
        elif right["status"] == "refused" and rng.random() < 0.3:
            note = "not done here" if query.kind == "change" else "not given out, see Isobel"
        if query.kind in ("arrears", "rent") and right["value"] and rng.random() < 0.06:
            by_hand = f"about {round(right['value'], -2):,.0f}"
        rows.append({**request, **said, "figure_by_hand": by_hand, "note": note})
    casekit.write_csv(Path(ws, "data/desk_log.csv"), rows)
    estate.publish(db, Path(ws, "data/estate.db"))
