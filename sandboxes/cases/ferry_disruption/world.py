"""Four-day disruptions on the Ardlish to Skerrow crossing."""

from __future__ import annotations

import math
import random
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from notes import Clerk
from solutions.reference.planner import HAZARDS, LIVESTOCK

import casekit

TIMETABLE = ((7, "Morven"), (10, "Tystie"), (13, "Morven"), (16, "Tystie"), (21, "Sula"))
# Lane metres, seats, headroom, and the metres held back for islanders.
SHIPS = {"Morven": (130, 220, 4.8, 24), "Tystie": (105, 90, 3.2, 20), "Sula": (100, 12, 4.8, 0)}
# Length, height, the most people aboard, and how common it is.
VEHICLES = {
    "foot": (0, 0, 4, 8),
    "car": (4.4, 1.6, 4, 46),
    "van": (6.0, 2.6, 2, 20),
    "motorhome": (7.2, 3.1, 3, 8),
    "lorry": (11.5, 4.0, 1, 14),
    "coach": (12.0, 3.6, 30, 4),
}
WEIGHTS = (8, 4, 2, 1)  # in the order of the instance's codes
SHELTER_KN = 15
KNOTS_PER_MS = 1.944


class Booking(NamedTuple):
    rows: list[dict[str, Any]]  # one for each time that it was entered
    metres: float  # overall, with any trailer
    height: float  # with any roof load
    needs_lift: bool
    weight: int


class Storm(NamedTuple):
    sailings: list[dict[str, Any]]
    displaced: dict[str, list[Booking]]  # by cancelled sailing
    at_once: int  # how many sailings are cancelled at the outset


def _booking(rng: random.Random, clerk: Clerk, sailing: dict[str, Any], refs: list[int]) -> Booking:
    params = casekit.params()
    kinds = [kind for kind, spec in VEHICLES.items() if spec[1] <= sailing["headroom_m"]]
    kind = rng.choices(kinds, [VEHICLES[kind][3] for kind in kinds])[0]
    length, height, people, _ = VEHICLES[kind]
    length = round(length * rng.uniform(0.9, 1.1), 1)
    trade = kind in ("van", "lorry")
    rank = rng.choices(range(4), [0, 50, 20, 30] if trade else [14, 0, 36, 50])[0]
    note = clerk.note(kind, length, height, 0 if trade else 0.5 if rank == 0 else 0.1)
    row = {
        "ref": f"B{refs.pop()}",
        "plate": f"SK{refs.pop()}" if length else "",
        "kind": kind,
        "length_m": length,
        "height_m": height,
        "people": rng.randint(math.ceil(people / 3), people),
        "goods": rng.choice([*HAZARDS, *LIVESTOCK, *["groceries", "timber", "parcels", ""] * 2])
        * trade,
        "travel_code": params["codes"][rank],
        "party": "",
        "booked_for": sailing["departs"],
        "note": note.text,
    }
    rows = [row]
    if length and rng.random() < 0.08:
        rows.append({**row, "ref": f"B{refs.pop()}", "plate": f"sk {row['plate'][2:]}"})
    return Booking(
        rows,
        round(length + note.trailer, 2),
        round(height + note.roof, 1),
        note.needs_lift,
        WEIGHTS[rank],
    )


def _forecast(rng: random.Random, ship: str, stopped: bool) -> str:
    params = casekit.params()
    direction = rng.choice([params["exposed"]] * 3 + ["NE", "SE", "SW", "NW"])
    limit = params["limits"][ship] + (0 if direction == params["exposed"] else SHELTER_KN)
    gust = limit + rng.randint(1, 7) if stopped else limit - rng.randint(1, 22)
    if rng.random() < params["backup_feed_share"]:
        return f"{direction} gusts {gust / KNOTS_PER_MS:.1f} m/s"
    return f"{direction} gusts {gust} kn"


def _storm(rng: random.Random, clerk: Clerk, start: datetime, refs: list[int]) -> Storm:
    params, phase = casekit.params(), rng.uniform(0, 2 * math.pi)
    at_once = 5 - params["later_cancellations"]
    later = rng.sample([n for n in range(at_once, 12) if n % 5 != 4], 5 - at_once)
    sailings, displaced = [], {}
    for number, (hour, ship) in enumerate(TIMETABLE * 4):
        hours = number // 5 * 24 + hour
        departs = start + timedelta(hours=hours)
        lanes, seats, headroom, held = SHIPS[ship]
        cancelled = number < at_once or number in later
        spare = rng.randint(22, 40) if ship == "Sula" else rng.randint(6, 26)
        sailing = {
            "id": departs.strftime("%m%d-%H"),
            "vessel": ship,
            "departs": departs.isoformat(timespec="minutes"),
            "lane_m": lanes,
            "sold_m": lanes - held - spare,
            "held_m": held,
            "free_seats": rng.randint(5, 9) if ship == "Sula" else rng.randint(14, seats // 3),
            "headroom_m": headroom,
            "tide_m": round(2.2 + 1.8 * math.sin(phase + hours * 2 * math.pi / 12.42), 1),
            "forecast": _forecast(rng, ship, cancelled and bool(later)),
        }
        sailings.append(sailing)
        if cancelled:
            bookings = [
                _booking(rng, clerk, sailing, refs) for _ in range(4 if ship == "Sula" else 13)
            ]
            for booking in [one for one in bookings if one.rows[0]["kind"] == "car"][:2]:
                for row in booking.rows:
                    row["party"] = f"P{sailing['id']}"
            displaced[sailing["id"]] = bookings
    return Storm(sailings, displaced, at_once)


def storms(purpose: str, count: int, start: datetime) -> list[Storm]:
    rng = casekit.rng(purpose)
    refs = rng.sample(range(10000, 99999), count * 200)
    clerk = Clerk(rng)
    return [_storm(rng, clerk, start + timedelta(days=17 * n), refs) for n in range(count)]
