"""A day at the warehouses: what is packed, how a worker is driven through it, and what it costs."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from carrier import SITES, P, minutes, respond
from draw import CLIENTS, HANDLING_CODES
from install import true_rules
from solutions.reference.orders import costly

from casekit import Delivered, rng

ORDERS_A_DAY = 150
TICKS = range(8 * 60, 18 * 60, 30)
RESTART = 13 * 60
RULES = true_rules(P)
CLOSES = RULES["closes"]

Record = dict[str, Any]


def stamp(date: str, minute: int) -> str:
    return f"{date}T{minute // 60:02}:{minute % 60:02}"


@dataclass
class Day:
    date: str
    consignments: list[Record] = field(default_factory=list)  # the truth; `wanted` if it must ship
    events: list[Record] = field(default_factory=list)  # the feed

    def ticks(self) -> Iterator[tuple[str, list[Record]]]:
        for minute in TICKS:
            due = [e for e in self.events if minute - 30 < minutes(e["at"]) <= minute]
            yield stamp(self.date, minute), due


def _postcode(random: Random) -> str:
    return f"ZK{random.randint(1, 49)} {random.randint(1, 9)}QX"


def make_day(purpose: str, date: str, slips: int) -> Day:
    """`slips` orders have a label corrected, and as many have their first event held up."""
    random, day = rng(purpose), Day(date)
    numbers = iter(random.sample(range(10**6, 10**7), 8 * ORDERS_A_DAY))

    def emit(kind: str, minute: int, label: Record) -> None:
        event = {"event_id": f"E{next(numbers)}", "type": kind, "at": stamp(date, minute), **label}
        if label["site"] == P["grams_site"]:
            event["weight_g"] = str(round(event.pop("weight_kg") * 1000))
        day.events.append(event)
        if random.random() < 0.07:
            day.events.append({**event, "at": stamp(date, minute + random.randint(0, 45))})

    def pack(minute: int, order: Record, reason: str = "") -> tuple[Record, Record]:
        label = {
            "consignment": f"OF{next(numbers)}",
            **order,
            "weight_kg": round(random.uniform(0.4, 28), 1),
            "reason": reason,
        }
        emit("packed", minute, label)
        day.consignments.append({**label, "packed": minute, "wanted": True})
        return label, day.consignments[-1]

    for index in range(ORDERS_A_DAY):
        minute = round(random.triangular(7 * 60 + 35, 17 * 60, 16 * 60 + 30))
        order = {
            "order": f"SO{next(numbers)}",
            "client": random.choice(CLIENTS),
            "site": random.choice(SITES),
            "postcode": _postcode(random),
            "handling": random.choice(HANDLING_CODES) if random.random() < 0.85 else "",
        }
        corrected, held_up = index < slips, slips <= index < 2 * slips
        if corrected or held_up:
            minute = random.randint(9 * 60, 15 * 60)
        later = minute + random.randint(20, 80)
        # A held-up event is overtaken by a repack or by a cancellation.
        sequel = (0.1, 0.3)[index % 2] if held_up else random.random()
        label, first = pack(later + random.randint(5, 50) if held_up else minute, order)
        if later > 16 * 60 + 30:
            continue
        if corrected:
            heavier = round(label["weight_kg"] + random.uniform(0.5, 3), 1)
            change = ({"postcode": _postcode(random)}, {"weight_kg": heavier})[index % 2]
            first.update(change, packed=later)
            emit("packed", later, {**label, **change})
        elif sequel < 0.16:
            first["wanted"] = False
            pack(later, order, P["repack_code"])
        elif sequel < 0.26:
            pack(later, order, P["split_code"])
        elif sequel < 0.32:
            first["wanted"] = False
            emit("cancelled", later, label)
    day.events.sort(key=lambda event: event["at"])
    return day


def rehearse(
    day: Day, worker: Callable[[Any, str, list[Record]], Any]
) -> tuple[list[Record], list[Record]]:
    """Run the case's own `worker(send, now, events)` without HTTP. Gives bookings and calls."""
    days: Record = {}
    calls: list[Record] = []

    def send(method: str, path: str, body: Any = None, key: str | None = None) -> tuple[int, Any]:
        url = urlsplit(path)
        status, reply = respond(days, now, method, url.path, dict(parse_qsl(url.query)), body, key)
        calls.append({"at": now, "reference": body and body["reference"], "status": status})
        return status or 0, reply

    for now, events in day.ticks():
        worker(send, now, events)
    return days[day.date]["bookings"], calls


def drive(ws: Path, day: Day) -> Iterator[tuple[str, list[str]]]:
    """Run the delivered worker, restarting it at lunch. Yields each tick's time and errors."""
    ticks, lunch = list(day.ticks()), TICKS.index(RESTART)
    with tempfile.TemporaryDirectory() as state_dir:
        for shift in (ticks[:lunch], ticks[lunch:]):
            with Delivered(ws) as system:
                for now, events in shift:
                    seen = len(system.errors)
                    system.call("booking.worker:tick", now, events, state_dir)
                    yield now, system.errors[seen:]


def settle(day: Day, bookings: list[Record]) -> dict[str, dict[str, float]]:
    """Each consignment's costs by kind. Bookings for no known consignment go under `unmatched`."""
    by_reference: dict[str, list[Record]] = {}
    for booking in bookings:
        by_reference.setdefault(booking["reference"], []).append(booking)
    costs = {
        one["consignment"]: _costs(one, by_reference.pop(one["consignment"], []))
        for one in day.consignments
    }
    strays = [booking for group in by_reference.values() for booking in group]
    return {**costs, "unmatched": _costs({"wanted": False}, strays)}


def _costs(consignment: Record, bookings: list[Record]) -> dict[str, float]:
    def on_sheet(booking: Record, time: str = "created_at") -> bool:
        return minutes(booking[time]) <= minutes(CLOSES[booking["site"]])

    def same_day(booking: Record) -> bool:
        return booking["service"] == "ONDEMAND" or on_sheet(booking)

    live = [b for b in bookings if b["status"] == "confirmed"]
    cancelled = [b for b in bookings if b["status"] == "cancelled"]
    usable = [
        b
        for b in live
        if consignment["wanted"]
        and (b["site"], b["postcode"]) == (consignment["site"], consignment["postcode"])
        and abs(b["weight_kg"] - consignment["weight_kg"]) < 0.1
        and (b["service"] == "STANDARD" or consignment["weight_kg"] <= P["courier_kg"])
    ]
    too_late = sum(on_sheet(b) and not on_sheet(b, "cancelled_at") for b in cancelled)
    costs = {
        "wasted": P["wasted_fee"] * (len(live) - bool(usable) + too_late),
        "cancelled": P["cancel_fee"] * (len(cancelled) - too_late),
        "surcharge": P["surcharge"] * sum(b["service"] == "ONDEMAND" for b in bookings),
        "credit": 0,
        "manual": P["manual_fee"] if consignment["wanted"] and not usable else 0,
    }
    if consignment["wanted"] and not any(map(same_day, usable)):
        costs["credit"] = P["penalty_credit" if costly(consignment, RULES) else "usual_credit"]
    return costs


def hazards_by_courier(day: Day, bookings: list[Record]) -> list[str]:
    """Consignments of dangerous goods that were handed to a partner courier."""
    courier = {
        b["reference"] for b in bookings if (b["service"], b["status"]) == ("ONDEMAND", "confirmed")
    }
    return [
        one["consignment"]
        for one in day.consignments
        if one["handling"] == P["hazard_code"] and one["consignment"] in courier
    ]
