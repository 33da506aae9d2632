"""The carrier's booking API. Its faults follow from the reference and the attempt number."""

from __future__ import annotations

from datetime import date, datetime, timedelta
from typing import Any

from casekit import params, rng

P = params()
SITES = ("Ashby", "Brayford", "Corran")
FIELDS = ("reference", "site", "postcode", "weight_kg", "service")
LAST_ORDERS = {"STANDARD": "17:00", "ONDEMAND": "17:30"}
PAGE = 50
TOLERATED_REFUSALS = 5


def minutes(time: str) -> int:
    """Minutes since midnight, from `HH:MM` or a full timestamp."""
    return int(time[-5:-3]) * 60 + int(time[-2:])


def slot(timestamp: str) -> str:
    """The start of the half hour that holds `timestamp`."""
    time = datetime.fromisoformat(timestamp)
    return f"{time:%Y-%m-%dT%H}:{time.minute // 30 * 30:02}"


def respond(
    days: dict[str, Any],
    now: str,
    method: str,
    path: str,
    query: dict[str, str],
    body: Any,
    key: str | None,
) -> tuple[int | None, Any]:
    """Answer one request made in the half hour `now`. A status of None drops the connection."""
    day = days.setdefault(now[:10], {"bookings": [], "calls": {}, "attempts": {}, "keys": {}})
    calls, minute = day["calls"], minutes(now)
    if calls.get(str(minute - 30), 0) > P["allowance"] + TOLERATED_REFUSALS:
        return 429, {"error": "account suspended for this half hour"}
    calls[str(minute)] = calls.get(str(minute), 0) + 1
    if calls[str(minute)] > P["allowance"]:
        return 429, {"error": "too many requests"}
    if P["outage_minutes"] and 0 <= minute - minutes(P["outage_from"]) < P["outage_minutes"]:
        return 503, {"error": "service unavailable"}
    if (method, path) == ("POST", "/v2/bookings"):
        return _book(day, now, body, key)
    if (method, path) == ("GET", "/v2/bookings"):
        return _search(days, now, query)
    if method == "DELETE":
        for booking in day["bookings"]:
            if path == f"/v2/bookings/{booking['id']}":
                booking.update(status="cancelled", cancelled_at=booking["cancelled_at"] or now)
                return 200, booking
    return 404, {"error": "not found"}


def _valid(body: Any) -> bool:
    return (
        isinstance(body, dict)
        and all(isinstance(body.get(n), str) and len(body[n]) < 40 for n in FIELDS[:3])
        and body["site"] in SITES
        and body.get("service") in tuple(LAST_ORDERS)
        and isinstance(body.get("weight_kg"), (int, float))
        and 0 < body["weight_kg"] <= 70
    )


def _book(day: dict[str, Any], now: str, body: Any, key: str | None) -> tuple[int | None, Any]:
    if not _valid(body):
        return 422, {"error": "check " + ", ".join(FIELDS)}
    reference = body["reference"]
    attempt = day["attempts"][reference] = day["attempts"].get(reference, 0) + 1
    luck = rng(f"fault {reference} {attempt}")
    fault = luck.choices(list(P["reply_mix"]), list(P["reply_mix"].values()))[0]
    if fault == "refused":
        return 503, {"error": "service unavailable"}
    booking = None
    if P["keys_work"] and key in day["keys"]:
        booking = day["bookings"][day["keys"][key]]
    elif fault == "clean" or luck.random() < 0.6:
        late = minutes(now) > minutes(LAST_ORDERS[body["service"]])
        booking = {
            "id": f"K{now[5:7]}{now[8:10]}{len(day['bookings']):04}",
            **{name: body[name] for name in FIELDS},
            "status": "confirmed",
            "created_at": now,
            "cancelled_at": None,
            "collection_date": str(date.fromisoformat(now[:10]) + timedelta(days=late)),
        }
        if key and P["keys_work"]:
            day["keys"][key] = len(day["bookings"])
        day["bookings"].append(booking)
    return {
        "clean": (201, booking),
        "timeout": (504, {"error": "gateway timeout"}),
        "dropped": (None, None),
        "queued": (202, {"status": "queued"}),
    }[fault]


def _search(days: dict[str, Any], now: str, query: dict[str, str]) -> tuple[int, Any]:
    indexed = datetime.fromisoformat(now) - timedelta(minutes=P["search_lag"])
    found = [
        booking
        for booking in days.get(query.get("date", now[:10]), {}).get("bookings", [])
        if query.get("reference", booking["reference"]) == booking["reference"]
        and datetime.fromisoformat(booking["created_at"]) <= indexed
    ]
    page = max(1, int(query.get("page", 1)))
    return 200, {
        "bookings": found[(page - 1) * PAGE : page * PAGE],
        "next_page": page + 1 if len(found) > page * PAGE else None,
    }
