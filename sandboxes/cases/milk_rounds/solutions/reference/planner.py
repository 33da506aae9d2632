"""Who is collected today. Where the milk can wait, farms take turns over a two-day cycle."""

from __future__ import annotations

import json
import re
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from .routing import RIGID, Call, Router

WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
GALLON = 4.546
CYCLE_ROUNDS, DAILY_ROUNDS = 1500, 80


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
        self.turns: dict[str, int] | None = None  # odd or even days, for farms that alternate
        self.earlier: dict[int, list[list[str]]] = {}  # the last loads on odd and on even days
        self.readings: dict[str, float] = {}

    def _fresh_reading(self, farm: dict) -> float | None:
        """The gauge, unless it is silent or has stuck at what it last showed."""
        if not farm["gauge"] or farm["gauge"] == self.readings.get(farm["id"]):
            return None
        self.readings[farm["id"]] = farm["gauge"]
        return farm["gauge"]

    def _call(self, farm: dict, litres: float, days: tuple[int, ...] = (0,)) -> Call:
        rules = self.rules
        small = farm["lane"] == rules["narrow_lane"] or farm["valley"] == rules["weak_bridge"]
        premium = farm["scheme"] in rules["premium"].split()
        return Call(farm, litres, small, premium, farm["id"] in rules["restricted"], days)

    def _keeps(self, farm: dict, daily_litres: float) -> bool:
        """Whether the tank is cold enough, and big enough, to be left for a night."""
        rules = self.rules
        return (
            rules["alternate"]
            and farm["temp_c"] <= rules["cold_limit"]
            and 2.02 * daily_litres <= farm["tank_litres"] * rules["usable_percent"] / 100
        )

    def _choose_turns(self, farms: list[dict]) -> dict[str, int]:
        """Route both days of the cycle together, so that turns suit the loads and the silo."""
        calls = []
        for farm in farms:
            litres = _litres(farm) / (farm["nights_held"] + 1)
            if self._keeps(farm, litres):
                calls.append(self._call(farm, 2 * litres, (0, 1)))
            else:
                calls += [self._call(farm, litres, (day,)) for day in (0, 1)]
        # The two days are kept nearly level, since yields climb and some farms come out of turn.
        most = min(self.rules["silo_litres"], 0.54 * sum(call.litres for call in calls))
        turns = {}
        for load in Router(calls, most).solve(CYCLE_ROUNDS):
            made = [calls[stop] for stop in load.stops]
            self.earlier.setdefault(load.day, []).append([call.farm["id"] for call in made])
            turns.update({call.farm["id"]: load.day for call in made if len(call.days) == 2})
        return turns

    def plan(self, sheet: dict) -> list[dict]:
        today = date.fromisoformat(sheet["date"])
        turn = today.toordinal() % 2
        if self.turns is None:
            self.turns = self._choose_turns(sheet["farms"])
        calls = []
        for farm in sheet["farms"]:
            self.outages.add((farm["id"], _outage(farm["message"], today)))
            litres = _litres({**farm, "gauge": self._fresh_reading(farm)})
            waits = (
                not farm["nights_held"]
                and (farm["id"], today) not in self.outages
                and self._keeps(farm, litres)
                and self.turns.get(farm["id"]) != turn
            )
            if not (farm["stopped"] or waits):
                calls.append(self._call(farm, litres))
        loads = Router(calls).solve(DAILY_ROUNDS, self.earlier.get(turn, []))
        self.earlier[turn] = [[calls[stop].farm["id"] for stop in load.stops] for load in loads]
        return [
            {"tanker": "rigid" if load.litres <= RIGID[0] else "artic", "farms": farms}
            for load, farms in zip(loads, self.earlier[turn])
        ]


@cache
def _planner() -> Planner:
    return Planner(json.loads(Path(__file__).with_name("rules.json").read_text()))


def plan(sheet: dict) -> list[dict]:
    return _planner().plan(sheet)
