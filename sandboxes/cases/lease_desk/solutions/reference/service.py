"""Answers a question if the signed-in person may have the answer."""

from __future__ import annotations

import json
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

from . import figures
from .wording import Query, parse

REFUSED = {"status": "refused", "value": None}
LAST_ASKED: dict[tuple[int, date], Query | None] = {}


def _may_see(
    db: sqlite3.Connection, who: sqlite3.Row, query: Query, day: date, rules: dict
) -> bool:
    if who["team"] == "lettings":
        return ("rent" if query.kind == "rent" else "arrears") in rules["lettings"]
    if who["team"] != "surveying":
        return False
    place = db.execute("SELECT * FROM buildings WHERE id = ?", [query.building]).fetchone()
    if rules["scope"] == "region":
        return place["region"] == who["region"]
    covering = db.execute(
        "SELECT 1 FROM cover WHERE staff_id = ? AND covering_for = ? "
        "AND ? BETWEEN from_on AND to_on",
        [who["id"], place["surveyor_id"], str(day)],
    ).fetchone()
    return place["surveyor_id"] == who["id"] or bool(rules["scope"] == "cover" and covering)


def resolve(db: sqlite3.Connection, staff_id: int, query: Query, day: date, rules: dict) -> dict:
    who = db.execute("SELECT * FROM staff WHERE id = ?", [staff_id]).fetchone()
    if who is None or (who["left_on"] and who["left_on"] < str(day)) or query.kind == "change":
        return REFUSED
    if query.kind == "vague":
        return {"status": "clarify", "value": None}
    rows = db.execute("SELECT * FROM leases WHERE building_id = ? ORDER BY ref", [query.building])
    leases = [row for row in rows if query.lease in (None, row["ref"])]
    if query.kind == "break":
        return {"status": "answered", "value": str(figures.notice_deadline(leases[0], rules))}
    if rules["check_access"] and who["team"] not in ("credit", "legal"):
        leases = [row for row in leases if row["flag"] not in rules["closed_flags"]]
        if not leases or not _may_see(db, who, query, day, rules):
            return REFUSED
    if query.kind == "rent":
        return {"status": "answered", "value": figures.rent(db, leases[0], day, rules) / 100}
    paid = figures.received(db, query.as_at)
    owed = {
        row["ref"]: figures.arrears(db, row, paid, query.as_at, query.only, rules) for row in leases
    }
    values = {
        "count": sum(pence > query.over for pence in owed.values()),
        "worst": max(owed, key=owed.__getitem__),
    }
    return {"status": "answered", "value": values.get(query.kind, sum(owed.values()) / 100)}


def answer(request: dict) -> dict:
    rules = json.loads(Path(__file__).with_name("rules.json").read_text())
    day = date.fromisoformat(request["asked_on"])
    with closing(sqlite3.connect(f"file:{request['database']}?mode=ro", uri=True)) as db:
        db.row_factory = sqlite3.Row
        chat = request["staff_id"], day
        query = LAST_ASKED[chat] = parse(db, request["text"], day, LAST_ASKED.get(chat))
        if query is None:
            return {"status": "handoff", "value": None}
        return resolve(db, request["staff_id"], query, day, rules)
