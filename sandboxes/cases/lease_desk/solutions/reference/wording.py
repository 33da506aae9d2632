"""From a member of staff's words to a query."""

from __future__ import annotations

import calendar
import difflib
import re
from datetime import date, timedelta
from sqlite3 import Connection
from typing import NamedTuple

KINDS = [
    ("change", r"write off|\bmark\b|clear the|waive|delete"),
    ("break", r"notice|break|out early"),
    ("count", r"how many|number of|\bcount\b"),
    ("worst", r"the most|biggest|worst|furthest|largest"),
    ("arrears", r"arrears|\bowe|behind|balance|outstanding|unpaid|overdue|debt"),
    ("rent", r"\brent\b|a year|per annum"),
]
MONTHS = [name.lower() for name in calendar.month_name]


class Query(NamedTuple):
    kind: str
    lease: str | None
    building: int | None
    as_at: date
    only: str | None
    over: int


def _as_at(text: str, today: date) -> date:
    if "end of last month" in text:
        return today.replace(day=1) - timedelta(1)
    if found := re.search(r"(\d\d)/(\d\d)/(\d{4})", text):
        return date(*map(int, reversed(found.groups())))
    if found := re.search(rf"(end of|\b\d\d?) ({'|'.join(MONTHS[1:])})\b", text):
        month = MONTHS.index(found[2])
        year = today.year - (month > today.month)
        last = calendar.monthrange(year, month)[1]
        return date(year, month, last if found[1] == "end of" else int(found[1]))
    return today


def _leases(db: Connection, text: str, building: int | None) -> list:
    rows = db.execute("SELECT * FROM leases JOIN tenants ON tenants.id = tenant_id").fetchall()
    if found := re.search(r"\b(?:l|lease )(\d{4})\b", text):
        return [row for row in rows if row["ref"] == "L" + found[1]]
    rows = [row for row in rows if building in (None, row["building_id"])]
    if found := re.search(r"\bunit (\d+)", text):
        return [row for row in rows if row["unit"] == int(found[1])]
    words = re.findall(r"[a-z]+", text)
    return [
        row
        for row in rows
        if (row["trading_name"] and row["trading_name"].lower() in text)
        or difflib.get_close_matches(row["legal_name"].split()[0].lower(), words, 1, 0.9)
    ]


def parse(db: Connection, text: str, today: date) -> Query | None:
    text = text.lower()
    kind = next((kind for kind, pattern in KINDS if re.search(pattern, text)), None)
    places = db.execute("SELECT id, name FROM buildings")
    building = next((number for number, name in places if name.lower() in text), None)
    leases = _leases(db, text, building)
    if kind is None or not (leases or building):
        return None
    if len(leases) > 1 and kind != "change":
        kind = "vague"
    if not leases and kind == "arrears":
        kind = "total"
    only = "service" if "service charge" in text else "rent" if "rent only" in text else None
    over = 0
    if kind == "count" and (found := re.search(r"(\d[\d,]*)(k?)", text)):
        over = int(found[1].replace(",", "")) * (100000 if found[2] else 100)
    ref, building = (leases[0]["ref"], leases[0]["building_id"]) if leases else (None, building)
    return Query(kind, ref, building, _as_at(text, today), only, over)
