"""The desk as found, April's database, and the month's questions with what came of them."""

from __future__ import annotations

from datetime import timedelta
from pathlib import Path
from random import Random

import estate
import questions
from solutions.reference.service import resolve
from solutions.reference.wording import Query
from workspace.system.desk.service import reply as as_found

import casekit

CHANCE_RECORDED = {"arrears": 0.1, "rent": 0.1, "break": 0.3}


def _note(rng: Random, query: Query, said: dict, right: dict) -> str:
    if said["status"] == "answered" and said != right:
        return rng.choice(["", "", "tenant queried it", "redone by hand"])
    if right["status"] == "clarify" and rng.random() < 0.6:
        return "asked which lease they meant"
    if right["status"] == "refused" and rng.random() < 0.3:
        return "not done here" if query.kind == "change" else "not given out, see Isobel"
    return ""


def build(ws: Path) -> None:
    casekit.copy_tree(Path(__file__).with_name("workspace"), ws)
    rng, rows, db = casekit.rng("history"), [], estate.database(estate.SNAPSHOT)
    to_the_penny = {**questions.RULES, "short_pounds": 0}
    for weeks_ago in (3, 2, 1, 0):
        day = estate.SNAPSHOT - timedelta(weeks=weeks_ago)
        for staff_id, text, query, right in questions.a_day(rng, day, 60, db, logged=True):
            request = {"asked_on": str(day), "staff_id": staff_id, "text": text}
            said = as_found(db, request)
            note = _note(rng, query, said, right)
            recorded = rng.random() < CHANCE_RECORDED.get(query.kind, 0)
            differs = resolve(db, staff_id, query, day, to_the_penny) != right
            if query.kind == "arrears" and differs and rng.random() < 0.3:
                recorded, note = True, "ledger adds up to a few pounds more"
            by_hand = right["value"] if recorded else None
            rows.append({**request, **said, "given_by_hand": by_hand, "note": note})
    casekit.write_csv(Path(ws, "data/desk_log.csv"), rows)
    estate.publish(db, Path(ws, "data/estate.db"))
