"""The expected margin of a night, for each number of late requests that might be accepted."""

from __future__ import annotations

import math
import re
from datetime import date
from typing import Any, NamedTuple

Row = dict[str, Any]
SERVICING = 22  # pounds for each occupied room
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


class House(NamedTuple):
    usable: int
    singles: list[float]  # each independent booking's chance of not arriving
    blocks: list[tuple[int, float]]  # rooms that arrive or fail together, and their chance
    late_rate: float
    margin: float
    event: str
    unbooked: int = 0  # guests who always come, and are not in the booking system

    @property
    def held(self) -> int:
        return len(self.singles) + sum(size for size, _ in self.blocks)


def real_bookings(night: Row) -> list[Row]:
    """Without repeats. Of the bookings that one guest holds, the last made stands."""
    guests = {}
    for row in sorted(night["bookings"], key=lambda row: -row["lead_days"]):
        if row["status"] == "confirmed" and "/" not in row["ref"]:
            phone = "" if row["block"] else re.sub(r"\D", "", row["phone"])[-10:]
            guests[phone or row["ref"]] = row
    return list(guests.values())


def weather(forecast: str) -> str:
    text = forecast.lower()
    if re.search("gale|storm", text):
        return "gale"
    return "wet" if re.search("rain|shower|drizzle", text) else "dry"


def rate(booking: Row, sky: str, rules: Row) -> float:
    channel = booking["channel"]
    if channel in rules["new_rates"] and booking["plan"] != rules["exempt_plan"]:
        return rules["new_rates"][channel]
    early, late = rules["lead_factors"]
    usual = rules["old_rates"][channel] * (early if booking["lead_days"] >= 30 else late)
    return usual if channel == "corporate" else usual * rules["weather_factors"][sky]


def unbooked(night: Row, rules: Row) -> int:
    weekday = WEEKDAYS[date.fromisoformat(night["date"]).weekday()]
    return rules["college_rooms"] * (weekday in rules["college_nights"])


def house(night: Row, rules: Row) -> House:
    real, sky = real_bookings(night), weather(night["forecast"])
    singles = [rate(row, sky, rules) for row in real if row["block"] != rules["crew_account"]]
    crew = len(real) - len(singles)
    return House(
        night["rooms"] - sum(room["code"] != rules["soft_code"] for room in night["out_of_order"]),
        singles,
        [(crew, rules["crew_percent"] / 100)] if crew else [],
        rate({"channel": "direct", "plan": "", "lead_days": 2}, sky, rules),
        night["rate"] - SERVICING,
        night["event"],
        unbooked(night, rules),
    )


def promised(night: Row, rules: Row) -> bool:
    return rules["protected"] in {night["event"], *(row["block"] for row in night["bookings"])}


def most_allowed(night: Row, house: House, rules: Row) -> int:
    free = house.usable - house.held
    return min(free, night["requests"]) if promised(night, rules) else night["requests"]


def _add(absent: list[float], size: int, chance: float) -> list[float]:
    """The distribution of absentees, with one more booking or block in it."""
    pad, stays = [0.0] * size, 1 - chance
    grown = [a * stays + b * chance for a, b in zip(absent + pad, pad + absent)]
    while grown[-1] < 1e-10:
        grown.pop()
    return grown


def profits(house: House, requests: int, rules: Row) -> list[float]:
    nearby = 0 if house.event == rules["full_town_event"] else rules["partner_rooms"]

    def margin(arrivals: int) -> float:
        over = max(0, arrivals - house.usable)
        walks = min(over, nearby) * rules["near_cost"] + max(0, over - nearby) * rules["far_cost"]
        return (arrivals - over) * house.margin - walks

    margins = [margin(arrivals + house.unbooked) for arrivals in range(house.held + requests + 1)]
    absent = [1.0]
    for size, chance in [*((1, chance) for chance in house.singles), *house.blocks]:
        absent = _add(absent, size, chance)
    expected = []
    for held in range(house.held, house.held + requests + 1):
        expected.append(math.fsum([p * value for p, value in zip(absent, margins[held::-1])]))
        absent = _add(absent, 1, house.late_rate)
    return expected
