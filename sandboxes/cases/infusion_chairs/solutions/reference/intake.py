"""Turns a day's hand-typed requests and rota into jobs and capacity, in quarter hours."""

from __future__ import annotations

import re
from datetime import date
from typing import Any, NamedTuple

Rules = dict[str, Any]
OPENS, SLOT, SLOTS = 8 * 60, 15, 40
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
TIME = r"\b(\d\d?(?:[:.]\d\d)?)(?:am|pm)?\b"


class Job(NamedTuple):
    ref: str
    first_dose: bool
    transport: bool
    needs_bag: bool
    needs_bloods: bool
    reduced_rate: bool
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


def _bloods_age(text: str, today: date) -> int | None:
    """Days since `2027-02-03`, `03/02` or `3 Feb`. None when no test is on record."""
    found = re.fullmatch(r"(\d\d?)[/ ](\d\d?|[a-z]{3})", text.lower())
    if found:
        month = int(found[2]) if found[2].isdigit() else MONTHS.index(found[2]) + 1
        taken = date(today.year - (month > today.month), month, int(found[1]))
        return (today - taken).days
    return (today - date.fromisoformat(text)).days if text[:4].isdigit() else None


def job(request: dict[str, Any], today: date, rules: Rules) -> Job:
    code = request["regimen"].strip().upper()[:4]
    first_dose = int(request["cycle"].upper().lstrip("C")) == 1
    transport = request["travel"].lower() in ("hospital transport", "pts", "ambulance")
    age = _bloods_age(request["bloods"], today)
    needs_bloods = age is None or age > rules["bloods_days"]
    reduced_rate = request["patient"] in rules["reduced_rate"]
    extra = 30 * first_dose + rules["reduced_minutes"] * reduced_rate
    length = (rules["minutes"][code] + extra) // SLOT
    latest = (slot(rules["transport_leaves"]) if transport else SLOTS) - length
    return Job(
        ref=request["ref"],
        first_dose=first_dose,
        transport=transport,
        needs_bag=code in rules["made_on_day"],
        needs_bloods=needs_bloods,
        reduced_rate=reduced_rate,
        length=length,
        hookup=rules["first_hookup" if first_dose else "hookup"] // SLOT,
        earliest=max(slot(request["not_before"]), needs_bloods * slot(rules["results_back"])),
        latest=min(latest, slot(rules["first_dose_by"])) if first_dose else latest,
    )


def jobs(day: dict[str, Any], rules: Rules) -> list[Job]:
    by_revision = sorted(day["requests"], key=lambda one: one["revision"])
    standing = {one["patient"]: one for one in by_revision}.values()
    today = date.fromisoformat(day["date"])
    return [job(one, today, rules) for one in standing if one["status"].lower() != "cancelled"]


def away(note: str) -> range:
    """The quarter hours in which a rota note takes someone off the unit."""
    note = note.lower()
    # Notes use the twelve-hour clock, so anything before opening is in the afternoon.
    times = [slot(text) % (12 * 60 // SLOT) for text in re.findall(TIME, note)]
    if not times or re.search(r"cancelled|next week|if needed", note):
        return range(0)
    if len(times) == 2:
        return range(*times)
    if re.search(r"in at|in from|on ward \w+ till|not here", note):
        return range(times[0])
    return range(times[0], SLOTS)


def starters(day: dict[str, Any], rules: Rules) -> list[int]:
    """How many nurses can be starting a patient in each quarter hour."""
    counts = [0] * SLOTS
    for person in day["rota"]:
        if person["role"] in rules["starter_roles"]:
            shift, rest = (range(*map(slot, person[key].split("-"))) for key in ("shift", "break"))
            elsewhere = away(person["note"])
            for at in shift:
                counts[at] += at not in rest and at not in elsewhere
    return counts


def is_clean_day(day: dict[str, Any], rules: Rules) -> bool:
    return WEEKDAYS[date.fromisoformat(day["date"]).weekday()] in rules["clean_days"]


def bag_slots(count: int, day: dict[str, Any], rules: Rules) -> list[int]:
    """The first quarter hour in which each of the day's bags can be used."""
    first = slot(rules["first_bag"]) + is_clean_day(day, rules) * rules["clean_minutes"] // SLOT
    return [first - (-nth * rules["bag_minutes"] // SLOT) for nth in range(count)]
