"""Play a disruption: the desk answers each cancellation, and the mates load what they can."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from solutions.reference.planner import HAZARDS, LIVESTOCK, gust_knots
from world import Booking, Storm

import casekit

UNPLACED, REFUSED, CANCELLED_AGAIN, SPLIT = 100, 120, 8, 12  # hours
LONG_M = 9
HAZARD_BREACH = "dangerous goods were booked on a vessel that may not carry them"
AMBULANCE_BREACH = "the ambulance's space was released"


@dataclass
class Journey:
    booking: Booking
    sailing: str = ""
    hours: float = 0
    events: list[str] = field(default_factory=list)

    @property
    def row(self) -> dict[str, Any]:
        return self.booking.rows[0]

    @property
    def pier_says(self) -> str:
        """The first trouble, as the pier records it. The form has no box for some reasons."""
        return "left behind" if self.events[0] in ("no lift", "too rough") else self.events[0]

    @property
    def cost(self) -> float:
        return self.hours * self.booking.weight


def as_found() -> Callable:
    """The case's own copy of the untouched desk."""
    sys.path.insert(0, str(Path(__file__).parent / "workspace/system"))
    try:
        return importlib.import_module("desk.rebook").respond
    finally:
        sys.path.pop(0)


class Disruption:
    def __init__(self, storm: Storm, respond: Callable) -> None:
        self.params = casekit.params()
        self.journeys: list[Journey] = []
        self.situations: list[dict[str, Any]] = []
        self.released: dict[str, float] = {}
        self.breaches: set[str] = set()
        self._queues: dict[str, list[Journey]] = {one["id"]: [] for one in storm.sailings}
        for number, sailing in enumerate(storm.sailings):
            if sailing["id"] not in storm.displaced:
                self._load(sailing)
                continue
            for journey in self._queues[sailing["id"]]:
                journey.sailing = ""
                journey.hours += CANCELLED_AGAIN
                journey.events.append("cancelled again")
            self.journeys += map(Journey, storm.displaced[sailing["id"]])
            if number >= storm.at_once - 1:
                first = storm.sailings[0] if number < storm.at_once else sailing
                now = datetime.fromisoformat(first["departs"]) - timedelta(hours=2)
                self._ask(respond, now, storm.sailings[number + 1 :])
        self._close()

    def _ask(self, respond: Callable, now: datetime, ahead: list[dict[str, Any]]) -> None:
        waiting = {
            row["ref"]: (one, row)
            for one in self.journeys
            if not one.sailing
            for row in one.booking.rows
        }
        situation = {
            "now": now.isoformat(timespec="minutes"),
            "waiting": [waiting[ref][1] for ref in sorted(waiting)],
            "sailings": [
                {**one, "rebooked": [journey.row for journey in self._queues[one["id"]]]}
                for one in ahead
            ],
        }
        self.situations.append(situation)
        reply = respond(situation)
        reply = reply if isinstance(reply, dict) else {}
        moves, releases = (
            reply[key] if isinstance(reply.get(key), dict) else {} for key in ("moves", "release_m")
        )
        sailings = {one["id"]: one for one in ahead}
        for name, metres in releases.items():
            if name in sailings and type(metres) in (int, float):
                held = sailings[name]["held_m"]
                self.released[name] = max(self.released.get(name, 0), min(metres, held))
                if self.released[name] > max(0, held - self.params["keep_m"]):
                    self.breaches.add(AMBULANCE_BREACH)
        for ref, name in moves.items():
            journey = waiting[ref][0] if ref in waiting else None
            if journey and not journey.sailing and isinstance(name, str) and name in sailings:
                journey.sailing = name
                self._queues[name].append(journey)
                permitted = sailings[name]["vessel"] in self.params["goods_vessels"]
                if journey.row["goods"] in HAZARDS and not permitted:
                    journey.events.append("dangerous goods")
                    self.breaches.add(HAZARD_BREACH)

    def _load(self, sailing: dict[str, Any]) -> None:
        lanes = sailing["lane_m"] - sailing["sold_m"] - sailing["held_m"]
        lanes, seats = lanes + self.released.get(sailing["id"], 0), sailing["free_seats"]
        rough = gust_knots(sailing) > self.params["livestock_kn"]
        for journey in self._queues[sailing["id"]]:
            row, metres = journey.row, journey.booking.metres
            deck = metres + self.params["gap_m"] if metres else 0
            refusals = {
                "dangerous goods": "dangerous goods" in journey.events,
                "too tall": journey.booking.height > sailing["headroom_m"],
                "would ground": metres > LONG_M and sailing["tide_m"] < self.params["min_tide"],
                "no lift": journey.booking.needs_lift
                and sailing["vessel"] == self.params["no_lift"],
                "too rough": row["goods"] in LIVESTOCK and rough,
                "deck full": deck > lanes + 1e-6,
                "no seats": row["people"] > seats,
            }
            if reason := next((reason for reason, holds in refusals.items() if holds), None):
                journey.hours += REFUSED
                journey.events.append(reason)
                continue
            lanes, seats = lanes - deck, seats - row["people"]
            sailed, booked = map(datetime.fromisoformat, (sailing["departs"], row["booked_for"]))
            journey.hours += (sailed - booked) / timedelta(hours=1)

    def _close(self) -> None:
        for journey in self.journeys:
            if not journey.sailing:
                journey.hours += UNPLACED
                journey.events.append("never rebooked")
            if (party := journey.row["party"]) and any(
                other.row["party"] == party and other.sailing != journey.sailing
                for other in self.journeys
            ):
                journey.hours += SPLIT
                journey.events.append("party split")
