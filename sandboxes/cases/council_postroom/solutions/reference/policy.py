"""From what a letter asks for to its referrals."""

from __future__ import annotations

import calendar
from datetime import date, timedelta
from typing import Any

Rules = dict[str, Any]
Stamps = list[tuple[str, date]]


def due_date(matter: str, received: date, rules: Rules) -> date:
    pauses = ["bank holiday"] + ([] if matter in rules["unpaused"] else ["council closure"])

    def working_day_from(day: date) -> date:
        while day.weekday() > 4 or rules["calendar"].get(day.isoformat()) in pauses:
            day += timedelta(days=1)
        return day

    if matter == "records":
        year, month = received.year + received.month // 12, received.month % 12 + 1
        last = calendar.monthrange(year, month)[1]
        return working_day_from(date(year, month, min(received.day, last)))
    for _ in range(rules["days"].get(matter, 10)):
        received = working_day_from(received + timedelta(days=1))
    return received


def refer(matters: list[str], stamps: Stamps, scanned: date, rules: Rules) -> dict[str, str]:
    """The due date for each team that must have the letter."""
    received = min([scanned] + [day for office, day in stamps if office in rules["offices"]])
    if "concern" in matters and rules["concern_alone"]:
        matters = ["concern"]
    teams = rules["teams"]
    if matters == ["repairs"] and rules["use_contractor"]:
        teams = {"repairs": "repairs_contractor"}
    return {teams[matter]: due_date(matter, received, rules).isoformat() for matter in matters}
