"""Who is collected today. The two halves of the district take turns, where the milk can wait."""

from __future__ import annotations

import json
import re
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from .routing import Call, Router

WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
GALLON = 4.546


def _litres(farm: dict) -> float:
    """What is in the tank, on the high side. The gauge counts if the last lift bears it out."""
    last = farm["last_lift"]
    expected = last["litres"] / last["days"] * (farm["nights_held"] + 1)
    for unit in (1, GALLON):
        litres = (farm["gauge"] or 0) * unit
        if 0.9 < litres / expected < 1.15:
            return litres * 1.012
    return expected * 1.08


def _outage(message: str, today: date) -> date | None:
    """The night on which a member says that the cooler will be off."""
    text = message.lower()
    if "generator" in text or not re.search("power|electric|mains|compressor|chilling", text):
        return None
    for ahead in range(1, 7):
        night = today + timedelta(ahead)
        if WEEKDAYS[night.weekday()] in text or f"{night:%d/%m}" in text:
            return night
    return today + timedelta("tomorrow" in text)


class Planner:
    def __init__(self, rules: dict) -> None:
        self.rules = rules
        self.outages: set[tuple[str, date | None]] = set()

    def plan(self, sheet: dict) -> list[dict]:
        rules, today = self.rules, date.fromisoformat(sheet["date"])
        north_today = today.toordinal() % 2 == 0
        calls = []
        for farm in sheet["farms"]:
            self.outages.add((farm["id"], _outage(farm["message"], today)))
            litres = _litres(farm)
            can_wait = (
                rules["alternate"]
                and not farm["nights_held"]
                and (farm["id"], today) not in self.outages
                and farm["temp_c"] <= rules["cold_limit"]
                and 2.02 * litres <= farm["tank_litres"] * rules["usable_percent"] / 100
            )
            north = farm["y"] + 0.577 * farm["x"] > 0  # a line that runs between valleys
            if farm["stopped"] or (can_wait and north != north_today):
                continue
            small = farm["lane"] == rules["narrow_lane"] or farm["valley"] == rules["weak_bridge"]
            premium = farm["scheme"] in rules["premium"].split()
            calls.append(Call(farm, litres, small, premium, farm["id"] in rules["restricted"]))
        return Router(calls).solve()


@cache
def _planner() -> Planner:
    return Planner(json.loads(Path(__file__).with_name("rules.json").read_text()))


def plan(sheet: dict) -> list[dict]:
    return _planner().plan(sheet)
