"""A rehearsal: the senior sister walks through one day's plan. No patient is called in."""

from __future__ import annotations

from datetime import date, timedelta
from pathlib import Path
from typing import Any

import simulator
import world
from rules import true_rules
from solutions.reference import intake

import casekit

NOTED = 3


def _remark(visit: simulator.Visit, request: dict[str, Any]) -> str:
    outcome = "go home untreated"
    if visit.started is not None:
        outcome = f"start at {intake.clock(visit.started)}"
    details = ", ".join(f"{key} {value}" for key, value in request.items() if value)
    return f"Booked {intake.clock(visit.booked)} in {visit.chair}, would {outcome} ({details})."


def run(ws: Path, day: int) -> dict[str, Any]:
    rules = true_rules(casekit.params())
    (today,) = world.days(f"trial {day}", date(2027, 3, 7) + timedelta(days=day), 1, noted=0.15)
    (reply,), errors = casekit.call_each(ws, "dayunit.booking:plan", [today], timeout=40)
    visits = simulator.play(today, reply, rules)
    wanted = len(intake.jobs(today, rules))
    late = [visit for visit in visits if not visit.on_time]
    on_time = len(visits) - len(late)
    lines = [
        f"Roisin walked through {today['date']} on paper. Of {wanted} patients, {len(visits)} had "
        f"a usable appointment and {on_time} would start on time."
    ]
    if late:
        requests = {request["ref"]: request for request in today["requests"]}
        lines.append("She marked where it first went wrong:")
        lines += [_remark(visit, requests[visit.job.ref]) for visit in late[:NOTED]]
    if any(v.job.first_dose and v.booked > intake.slot(rules["first_dose_by"]) for v in visits):
        lines.append('"I would not begin a first dose as late as some of these."')
    if errors:
        lines.append(f"The booking program failed: {errors[0]}")
    return {"feedback": "\n".join(lines), "stats": {"patients": wanted, "on_time": on_time}}
