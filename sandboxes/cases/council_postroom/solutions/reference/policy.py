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
    days = {**rules["days"], "heating": rules["heating_days"], "member": rules["member_days"]}
    for _ in range(days.get(matter, 10)):
        received = working_day_from(received + timedelta(days=1))
    return received


def refer(matters: list[str], stamps: Stamps, scanned: date, rules: Rules) -> dict[str, str]:
    """The due date for each team that must have it. `member` marks a councillor's casework."""
    received = min([scanned] + [day for office, day in stamps if office in rules["offices"]])
    if "concern" in matters and rules["concern_alone"]:
        matters = ["concern"]
    raised = [matter for matter in matters if matter != "member"]
    teams = {**rules["teams"], "member": "member_services"}
    if raised in (["repairs"], ["heating"]) and rules["use_contractor"]:
        teams[raised[0]] = "repairs_contractor"
    if not rules["member_days"]:
        matters = raised
    return {teams[matter]: due_date(matter, received, rules).isoformat() for matter in matters}
