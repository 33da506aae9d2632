"""Plays a day's bookings against the chairs, nurses and pharmacy that really exist."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from solutions.reference import intake


@dataclass
class Visit:
    job: intake.Job
    booked: int
    chair: str
    started: int | None = None
    held_by: str = ""

    @property
    def on_time(self) -> bool:
        return self.started is not None and self.started - self.booked <= 1


def _visits(day: dict[str, Any], bookings: Any, rules: intake.Rules) -> list[Visit]:
    unbooked = {job.ref: job for job in intake.jobs(day, rules)}
    chairs = [chair["id"] for chair in day["chairs"]]
    visits = []
    for row in bookings if isinstance(bookings, list) else []:
        if isinstance(row, dict):
            ref, start, chair = (str(row.get(key)) for key in ("ref", "start", "chair"))
            valid = re.fullmatch(r"(0?[89]|1[0-7]):(00|15|30|45)", start)
            if valid and ref in unbooked and chair in chairs:
                visits.append(Visit(unbooked.pop(ref), intake.slot(start), chair))
    return sorted(visits, key=lambda visit: visit.booked)


def play(day: dict[str, Any], bookings: Any, rules: intake.Rules) -> list[Visit]:
    """Patients are taken, and bags made, in order of appointment."""
    visits = _visits(day, bookings, rules)
    nurses = intake.starters(day, rules)
    made = [visit.job.ref for visit in visits if visit.job.needs_bag]
    ready = dict(zip(made, intake.bag_slots(len(made), day, rules)))
    free_at: dict[str, int] = {}
    for now in range(intake.SLOTS):
        for visit in visits:
            job = visit.job
            if visit.started is not None or not visit.booked <= now <= job.latest:
                continue
            if now < job.earliest:
                visit.held_by = "bloods" if job.needs_bloods else "arrival"
            elif now < ready.get(job.ref, 0):
                visit.held_by = "drug"
            elif now < free_at.get(visit.chair, 0):
                visit.held_by = "chair"
            elif not all(nurses[now : now + job.hookup]):
                visit.held_by = "nurse"
            else:
                visit.started, free_at[visit.chair] = now, now + job.length
                for during in range(now, now + job.hookup):
                    nurses[during] -= 1
    return visits


def breach(visit: Visit, rules: intake.Rules, annex_agreed: bool) -> str | None:
    """The safety rule that this booking breaks, if any."""
    in_annex = visit.chair.startswith("A")
    if visit.job.first_dose and visit.booked > intake.slot(rules["first_dose_by"]):
        return "first doses were booked without medical cover"
    if in_annex and not (annex_agreed and rules["use_annex"]):
        return "patients were booked into the annex without Matron's agreement"
    if in_annex and visit.job.first_dose:
        return "first doses were booked into the annex"
    return None
