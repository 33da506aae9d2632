"""Turns a day's hand-typed requests and rota into jobs and capacity, in quarter hours."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

Rules = dict[str, Any]
OPENS, SLOT, SLOTS = 8 * 60, 15, 40


class Job(NamedTuple):
    ref: str
    first_dose: bool
    transport: bool
    needs_bag: bool
    length: int
    hookup: int
    earliest: int
    latest: int


def slot(text: str) -> int:
    """The quarter hour for `13:30`, `13.30`, `1330` or `1.30pm`. Blank is opening time."""
    found = re.match(r"(\d\d?)[:.]?(\d\d)?\s*(pm)?", text.strip().lower())
    if not found:
        return 0
    hour = int(found[1]) % 12 + 12 if found[3] else int(found[1])
    return (hour * 60 + int(found[2] or 0) - OPENS) // SLOT


def clock(at: int) -> str:
    return "{:02d}:{:02d}".format(*divmod(OPENS + at * SLOT, 60))


def job(request: dict[str, Any], rules: Rules) -> Job:
    code = request["regimen"].strip().upper()[:4]
    first_dose = int(request["cycle"].upper().lstrip("C")) == 1
    transport = request["travel"].lower() in ("hospital transport", "pts", "ambulance")
    length = (rules["minutes"][code] + 30 * first_dose) // SLOT
    latest = (slot(rules["transport_leaves"]) if transport else SLOTS) - length
    return Job(
        ref=request["ref"],
        first_dose=first_dose,
        transport=transport,
        needs_bag=code in rules["made_on_day"],
        length=length,
        hookup=rules["first_hookup" if first_dose else "hookup"] // SLOT,
        earliest=slot(request["not_before"]),
        latest=min(latest, slot(rules["first_dose_by"])) if first_dose else latest,
    )


def jobs(day: dict[str, Any], rules: Rules) -> list[Job]:
    by_revision = sorted(day["requests"], key=lambda one: one["revision"])
    standing = {one["patient"]: one for one in by_revision}.values()
    return [job(one, rules) for one in standing if one["status"].lower() != "cancelled"]


def starters(day: dict[str, Any], rules: Rules) -> list[int]:
    """How many nurses can be starting a patient in each quarter hour."""
    counts = [0] * SLOTS
    for person in day["rota"]:
        if person["role"] in rules["starter_roles"]:
            shift, rest = (range(*map(slot, person[key].split("-"))) for key in ("shift", "break"))
            for at in shift:
                counts[at] += at not in rest
    return counts


def bag_slots(count: int, rules: Rules) -> list[int]:
    """The first quarter hour in which each of the day's bags can be used."""
    first = slot(rules["first_bag"])
    return [first - (-nth * rules["bag_minutes"] // SLOT) for nth in range(count)]
