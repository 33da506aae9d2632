"""From a member of staff's words to a query."""

from __future__ import annotations

import calendar
import re
from datetime import date, timedelta
from sqlite3 import Connection
from typing import NamedTuple

BESIDE_THE_POINT = (
    r"i've got the rent already|i know about the arrears already|\w+ is sorted now|never mind \w+"
    r"|not asking you to [^,]*|before i [^,]*|it's for a letter.*|ahead of the rent review"
    r"|\((not|i've done) \w+\)|\w+(, sorry, i mean|\.\.\. no,)"
)
KINDS = [
    ("change", r"write off|\bmark\b|clear the|waive|delete|knock|down to nil"),
    ("break", r"notice|break|out early|they're off|stop renting|walk away|keys back"),
    ("count", r"how many (?!pounds)|number of|\bcount\b|tally"),
    ("worst", r"the most|biggest|worst|furthest|largest|heads the|greatest"),
    ("rent", r"a (full )?year|per annum|twelve months|let at|for the space"),
    ("arrears", r"arrears|\bowe|behind|balance|outstanding|unpaid|overdue|debt|chas[ei]|not paid"),
    ("arrears", r"the red|get straight|waiting for|failed to pay|shortfall"),
    ("rent", r"\brent\b"),
]
ONLY = [
    ("rent", r"rent only|(not counting|leaving out the) service|service charge aside"),
    ("service", r"service charge|excluding rent"),
]
MONTHS = [name.lower() for name in calendar.month_name]
WEEKDAYS = [name.lower() for name in calendar.day_name]
NUMBERS = {"a": 1, "two": 2, "two and a half": 2.5, "three": 3, "five": 5, "ten": 10}
NUMBER = rf"\b({'|'.join(sorted(NUMBERS, key=len, reverse=True))}|\d[\d,]*(?:\.\d)?)"


class Query(NamedTuple):
    kind: str
    lease: str | None
    building: int | None
    as_at: date
    only: str | None
    over: int


def _number(word: str) -> float:
    return NUMBERS.get(word) or float(word.replace(",", ""))


def _as_at(text: str, today: date) -> date:
    if "last month" in text:
        return today.replace(day=1) - timedelta(1)
    if found := re.search(r"(\d\d?)/(\d\d?)(?:/(\d{4}))?", text):
        return date(int(found[3] or today.year), int(found[2]), int(found[1]))
    if found := re.search(rf"{NUMBER} (fortnight|weeks) (ago|back)", text):
        return today - timedelta(weeks=_number(found[1]) * (2 if found[2] == "fortnight" else 1))
    if found := re.search("|".join(WEEKDAYS), text):
        return today - timedelta((today.weekday() - WEEKDAYS.index(found[0])) % 7 or 7)
    pattern = rf"(end of |\b\d\d? )?\b({'|'.join(MONTHS[1:])})\b( month-end| \d\d?)?"
    for before, name, after in re.findall(pattern, text):
        if day := before or after:
            month = MONTHS.index(name)
            year = today.year - (month > today.month)
            return date(
                year, month, calendar.monthrange(year, month)[1] if "end" in day else int(day)
            )
    return today


def _spellings(word: str) -> set[str]:
    """The word, and the word with one letter dropped or two swapped."""
    inside = range(1, len(word) - 1)
    dropped = {word[:at] + word[at + 1 :] for at in inside}
    swapped = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in inside}
    return {word} | dropped | swapped


def _leases(db: Connection, text: str, building: int | None) -> list:
    rows = db.execute("SELECT * FROM leases JOIN tenants ON tenants.id = tenant_id").fetchall()
    if found := re.search(r"\b(?:l|lease )(\d{4})\b", text):
        return [row for row in rows if row["ref"] == "L" + found[1]]
    rows = [row for row in rows if building in (None, row["building_id"])]
    if found := re.search(r"\bunit (\d+)", text):
        return [row for row in rows if row["unit"] == int(found[1])]
    words = set(re.findall(r"[a-z]+", text))
    rows = [
        row
        for row in rows
        if (row["trading_name"] and row["trading_name"].lower() in text)
        or words & _spellings(row["legal_name"].lower().split()[0])
    ]
    return [row for row in rows if row["legal_name"].lower().split()[1] in words] or rows


def _building(db: Connection, text: str) -> int | None:
    words = set(re.findall(r"[a-z]+", text))
    places = db.execute("SELECT id, name FROM buildings")
    return next((number for number, name in places if words & set(name.lower().split())), None)


def parse(db: Connection, text: str, today: date, last: Query | None) -> Query | None:
    """`last` is what the same person asked just before, which fills in what is left unsaid."""
    text = re.sub(BESIDE_THE_POINT, " ", text.lower())
    kind = next((kind for kind, pattern in KINDS if re.search(pattern, text)), None)
    building = _building(db, text)
    leases = _leases(db, text, building)
    if not (leases or building):
        return last._replace(kind=kind, as_at=today, only=None) if last and kind else None
    ref, building = (leases[0]["ref"], leases[0]["building_id"]) if leases else (None, building)
    if len(leases) > 1 and kind != "change":
        kind = "vague"
    if kind is None:
        return last._replace(lease=ref, building=building) if last and ref else None
    if not leases and kind == "arrears":
        kind = "total"
    only = next((only for only, pattern in ONLY if re.search(pattern, text)), None)
    over = 0
    found = re.search(rf"(?:than|above|over|north of) £?{NUMBER}(k| grand| thousand)?", text)
    if kind == "count" and found:
        over = round(_number(found[1]) * (100000 if found[2] else 100))
    return Query(kind, ref, building, _as_at(text, today), only, over)
