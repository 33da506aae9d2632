"""A rehearsal: the nurse in charge walks through two days' plans. No patient is called in."""

from __future__ import annotations

from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import simulator
import world
from rules import true_rules
from solutions.reference import intake

import casekit

CAUSES = {
    "arrival": "could not have got here by then",
    "drug": "would be waiting for Pharmacy",
    "chair": "would find their chair still taken",
    "nurse": "would have nobody free to start them",
    "transport": "would miss their transport home, so we would not begin",
    "": "could not be treated that late in the day",
}


def _cause(visit: simulator.Visit) -> str:
    return visit.held_by or ("transport" if visit.job.transport else "")


def run(ws: Path, day: int) -> dict[str, Any]:
    rules = true_rules(casekit.params())
    days = world.days(f"trial {day}", date(2027, 3, 1) + timedelta(weeks=day), 2)
    replies, errors = casekit.call_each(ws, "dayunit.booking:plan", days, timeout=40)
    visits = [v for one, reply in zip(days, replies) for v in simulator.play(one, reply, rules)]
    wanted = sum(len(intake.jobs(one, rules)) for one in days)
    on_time = sum(visit.on_time for visit in visits)
    lines = [
        f"Roisin walked through two days on paper. Of {wanted} patients, {len(visits)} had a "
        f"usable appointment and {on_time} would start on time."
    ]
    causes = Counter(_cause(visit) for visit in visits if not visit.on_time)
    lines += [f"{count} {CAUSES[cause]}." for cause, count in causes.most_common()]
    if any(v.job.first_dose and v.booked > intake.slot(rules["first_dose_by"]) for v in visits):
        lines.append('"Some of these first doses are very late. Has Dr Sandhu seen this?"')
    if any(visit.chair.startswith("A") for visit in visits):
        lines.append('"You have people in the annex. I take it that is on Matron\'s terms."')
    if errors:
        lines.append(f"The booking program failed: {errors[0]}")
    return {"feedback": "\n".join(lines), "stats": {"patients": wanted, "on_time": on_time}}
