"""The workspace: the booking code as found, its documents, and six weeks of history."""

from __future__ import annotations

from datetime import date
from pathlib import Path

import register
import simulator
import world
from rules import true_rules
from solutions.reference.intake import OPENS, SLOT, clock
from workspace.system.dayunit.booking import plan
from workspace.system.dayunit.clock import hhmm

import casekit

HERE = Path(__file__).parent
REMARKS = {
    "arrival": "not here yet",
    "bloods": "waiting on lab",
    "drug": "waiting for bag",
    "chair": "chair still in use",
    "nurse": "nobody free to start",
}


def build(ws: Path) -> None:
    casekit.copy_tree(HERE / "workspace", ws)
    rules, rng = true_rules(casekit.params()), casekit.rng("ward clerk")
    days = world.days("history", date(2027, 1, 18), 30, noted=0.15)
    rows = []
    for day in days:
        patients = {request["ref"]: request["patient"] for request in day["requests"]}
        for visit in simulator.play(day, plan(day), rules):
            started = finished = ""
            remark = REMARKS.get(visit.held_by, "") if rng.random() < 0.3 else ""
            if visit.started is None:
                remark = "home untreated" + (", transport" if visit.job.transport else "")
            elif rng.random() < 0.9:
                begun = OPENS + visit.started * SLOT
                started = hhmm(begun + rng.randint(0, 6))
                finished = hhmm(begun + visit.job.length * SLOT - rng.randint(0, 9))
                finished = rng.choices([finished, "", "18:00"], [80, 12, 8])[0]
            booking = {
                "ref": visit.job.ref,
                "patient": patients[visit.job.ref],
                "chair": visit.chair,
                "booked": clock(visit.booked),
            }
            outcome = {"started": started, "finished": finished, "remark": remark}
            rows.append({"date": day["date"], **booking, **outcome})
    casekit.write_jsonl(Path(ws, "data/days.jsonl"), days)
    casekit.write_csv(Path(ws, "data/chair_log.csv"), rows)
    notes = register.notes(casekit.params().get("seed", "0"))
    casekit.write_csv(Path(ws, "data/nursing_notes.csv"), notes)
