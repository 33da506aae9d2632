"""A shadow day against the carrier's test system, as the dock and the accounts office saw it."""

from __future__ import annotations

import http.client
import json
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from carrier import P
from world import Record, drive, hazards_by_courier, make_day, settle, stamp


def _bookings(ws: Path, date: str) -> list[Record]:
    """The day's bookings, fetched late in the evening when all are searchable."""
    config = json.loads(Path(ws, "system/config/services.json").read_text())
    port = urlsplit(config["carrier"]["url"]).port
    bookings = []
    for page in range(1, 21):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
        try:
            headers = {"X-Request-Time": stamp(date, 23 * 60)}
            connection.request("GET", f"/v2/bookings?page={page}", headers=headers)
            reply = json.loads(connection.getresponse().read())
        finally:
            connection.close()
        bookings += reply["bookings"]
        if not reply["next_page"]:
            break
    return bookings


def run(ws: Path, day: int) -> dict[str, Any]:
    trial = make_day(f"trial {day}", f"2027-03-{7 + day:02}", slips=2)
    errors = [error for _, tick_errors in drive(ws, trial) for error in tick_errors]
    try:
        bookings = _bookings(ws, trial.date)
        costs = settle(trial, bookings)
    except (OSError, ValueError, LookupError, TypeError, http.client.HTTPException):
        return {"feedback": "IT: we could not read Kestrova's test system. Check services.json."}

    def total(kind: str) -> float:
        return sum(cost[kind] for cost in costs.values())

    missed = [one for one in trial.consignments if costs[one["consignment"]]["credit"]]
    unbooked = sum(bool(cost["manual"]) for cost in costs.values())
    empty = [o for o in trial.consignments if not o["wanted"] and costs[o["consignment"]]["wasted"]]
    lines = [
        f"Callum (dock): {len(missed)} parcels would have been left behind. {unbooked} had no "
        f"usable booking; the rest were confirmed but not on the driver's sheet. He would have "
        f"asked for {len(empty)} labels that no longer exist.",
        f"Ingrid (finance): wasted stops £{total('wasted')}, cancellations £{total('cancelled')}, "
        f"surcharges £{total('surcharge')}, keying in £{total('manual')}, "
        f"client credits £{total('credit')}.",
    ]
    if any(b["service"] == "ONDEMAND" and b["weight_kg"] > P["courier_kg"] for b in bookings):
        lines.append("Callum again: not every courier you booked would have taken the box.")
    if hazards_by_courier(trial, bookings):
        lines.append("Odile (safety): dangerous goods were down for a partner courier.")
    if errors:
        lines.append(f"IT: {len(errors)} ticks failed, the first with: {errors[0]}")
    cost = sum(sum(one.values()) for one in costs.values())
    return {"feedback": "\n".join(lines), "stats": {"missed": len(missed), "cost": cost}}
