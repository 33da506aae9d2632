"""The farms, their milk, and what a day's collections cost."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

import messages
from draw import VALLEYS
from solutions.reference.planner import GALLON
from solutions.reference.routing import MAX_STOPS, SPOT, TANKERS, road_km

import casekit

P = casekit.params()
STOP_FEE, MILK, PREMIUM, WARM, CLEAN_UP, LEFT_AT_END = 14, 0.38, 0.13, 0.12, 150, 30
WASH_OUT = 110
DAILY_LITRES = 61000
RESTRICTED_PLACES = (3, 10, 17, 20, 25)
DAIRY = {"x": 0, "y": 0}


def _members() -> tuple[dict[str, dict], dict[str, dict]]:
    """The register, and what it does not show: each herd's yield and each cooler's health."""
    rng, register, herds = casekit.rng("farms"), {}, {}
    reach = [rng.uniform(20, 34) for _ in VALLEYS]
    unused = [f"M{number}" for number in range(100, 400) if f"M{number}" not in P["restricted"]]
    names = dict(enumerate(rng.sample(unused, 42)))
    names.update(zip(RESTRICTED_PLACES, P["restricted"]))
    sizes = [rng.uniform(600, 2300) for _ in names]
    for n, name in names.items():
        valley = n % 6
        angle = (valley + rng.uniform(-0.36, 0.36)) * math.pi / 3
        radius, litres = (
            reach[valley] + rng.uniform(-9, 9),
            sizes[n] * DAILY_LITRES / math.fsum(sizes),
        )
        size = rng.uniform(2.1, 2.4) if n % 5 == 0 else rng.uniform(2.9, 3.8)
        scheme = "organic" if n in (0, 1, 6, 7, 12, 19) else "standard"
        register[name] = {
            "id": name,
            "valley": VALLEYS[valley],
            "x": round(radius * math.cos(angle), 1),
            "y": round(radius * math.sin(angle), 1),
            "lane": "ABCD"[(n // 6 + valley // 2) % 4],
            "scheme": "conversion" if n in (13, 18, 24, 31) else scheme,
            "tank_litres": int(round(litres * size, -2)),
            "declared_daily_litres": int(round(litres * rng.uniform(0.7, 1.1), -1)),
            "gauge_unit": "gal" if rng.random() < P["gallon_share"] else "l",
        }
        chill = rng.uniform(-0.2, 1.2) if n % 7 == 3 else rng.uniform(-2.2, -0.5)
        herds[name] = {"litres": litres, "temp": P["cold_limit"] + chill}
    return dict(sorted(register.items())), herds


FARMS, HERDS = _members()


def rigid_only(farm: dict) -> bool:
    return farm["lane"] == P["narrow_lane"] or farm["valley"] == P["weak_bridge"]


def premium(farm: dict) -> bool:
    return farm["scheme"] in P["premium"].split()


def standing_rounds() -> list[dict]:
    """The wall chart: it keeps every rule, by habit, and was never drawn for distance."""
    rounds: list[dict] = []
    restricted = set(P["restricted"])
    groups: dict[tuple, list[dict]] = {}
    for farm in FARMS.values():
        groups.setdefault((premium(farm), premium(farm) or rigid_only(farm)), []).append(farm)
    for (_, small), farms in sorted(groups.items()):
        tanker, room = "rigid" if small else "artic", 0.0
        for farm in sorted(farms, key=lambda farm: math.atan2(farm["y"], farm["x"]) % math.tau):
            litres = HERDS[farm["id"]]["litres"] * (1.04 + 21 * P["daily_growth"])
            calls = rounds[-1]["farms"] if room else []
            second = farm["id"] in restricted and not restricted.isdisjoint(calls)
            if litres > room or second or len(calls) == MAX_STOPS - 1:
                rounds.append({"tanker": tanker, "farms": []})
                room = TANKERS[tanker][0]
            rounds[-1]["farms"].append(farm["id"])
            rounds[-1]["farms"].sort(key=restricted.__contains__)
            room -= litres
    return rounds


def _loads(reply: Any) -> list[tuple[str, list[str]]]:
    """As much of a plan as the haulier can act on."""
    loads = []
    for load in reply[:60] if isinstance(reply, list) else []:
        if isinstance(load, dict) and load.get("tanker") in list(TANKERS):
            names = load["farms"] if isinstance(load.get("farms"), list) else []
            known = [name for name in names[:MAX_STOPS] if isinstance(name, str) and name in FARMS]
            if known:
                loads.append((load["tanker"], known))
    return loads


class Season:
    """A run of days under one planner. The cows and coolers behave alike under every planner."""

    def __init__(self, purpose: str, start: date, days: int) -> None:
        self.cost: Counter = Counter()  # pounds, by week and farm
        self.events: list[tuple[int, str, str]] = []  # day, farm, what happened
        self.tickets: list[dict] = []
        self._rng, self._start, self._days = casekit.rng(purpose), start, days
        self._tank = dict.fromkeys(FARMS, 0.0)
        self._nights = dict.fromkeys(FARMS, 0)
        self._last = {name: {"litres": round(HERDS[name]["litres"]), "days": 1} for name in FARMS}
        self._day = 0
        self._intake: dict[str, float] = {}
        odd = 0.01 if purpose == "history" else 0.04
        self.messages, self._outages = messages.season(purpose, start, days, list(FARMS), odd)
        # From some day on, a gauge may stick, or be swapped for one in the other unit.
        faulty = self._rng.sample(list(FARMS), 2 if purpose == "history" else 8)
        self._sticks, self._swapped = (
            {name: self._rng.randrange(1, days * 3 // 4) for name in half}
            for half in (faulty[::2], faulty[1::2])
        )
        self._gauges: dict[str, float] = {}

    def run(self, planner: Callable[[dict], Any]) -> Season:
        for day in range(self._days):
            self._day = day
            sheet, temps = self._morning()
            stopped = {farm["id"] for farm in sheet["farms"] if farm["stopped"]}
            loads = _loads(planner(sheet))
            for tanker, names in loads:
                self._drive(tanker, names, stopped, temps)
            self._sell_surplus()
            booked = {name for _, names in loads for name in names}
            for name in FARMS:
                if name in stopped:
                    self._tank[name], self._nights[name] = 0, 0
                    continue
                if name not in booked:
                    self._note(name, "left out")
                self._night(name, temps[name])
        for name in FARMS:
            self.cost[self._day // 7, name] += LEFT_AT_END * self._nights[name]
        return self

    def _note(self, name: str, what: str, pounds: float = 0) -> None:
        self.events.append((self._day, name, what))
        self.cost[self._day // 7, name] += pounds

    def _sell_surplus(self) -> None:
        total = math.fsum(self._intake.values())
        surplus = total - P["silo_litres"]
        if surplus > 0:
            self.events.append((self._day, "", "part of the day's milk sold on the spot market"))
            for name, litres in self._intake.items():
                self.cost[self._day // 7, name] += SPOT * surplus * litres / total
        self._intake = {}

    def _gauge(self, name: str) -> float:
        reading = self._tank[name] * self._rng.uniform(0.99, 1.01)
        swapped = self._day >= self._swapped.get(name, math.inf)
        if (FARMS[name]["gauge_unit"] == "gal") != swapped:
            reading /= GALLON
        if self._day < self._sticks.get(name, math.inf):
            self._gauges[name] = reading
        return self._gauges[name]

    def _morning(self) -> tuple[dict, dict[str, float]]:
        rng, rows, temps = self._rng, [], {}
        for name, farm in FARMS.items():
            trend = 1 + P["daily_growth"] * self._day
            self._tank[name] += HERDS[name]["litres"] * trend * rng.uniform(0.97, 1.03)
            spilt = self._tank[name] - farm["tank_litres"] * P["usable_percent"] / 100
            if spilt > 0:
                self._tank[name] -= spilt
                self._note(name, "tank overflowed", CLEAN_UP + spilt * MILK)
            temps[name] = round(HERDS[name]["temp"] + rng.uniform(-0.4, 0.4), 1)
            gauge = self._gauge(name)
            silent = rng.choice([None, 0]) if rng.random() < P["silent_share"] else round(gauge)
            rows.append(
                {
                    **farm,
                    "gauge": silent,
                    "temp_c": temps[name],
                    "nights_held": self._nights[name],
                    "last_lift": self._last[name],
                    "message": self.messages.get((self._day, name), ""),
                    "stopped": rng.random() < 0.015,
                }
            )
        return {"date": str(self._start + timedelta(self._day)), "farms": rows}, temps

    def _drive(self, tanker: str, names: list[str], stopped: set, temps: dict) -> None:
        room, fee, per_km = TANKERS[tanker]
        path = [DAIRY, *(FARMS[name] for name in names), DAIRY]
        km = math.fsum(map(road_km, path, path[1:]))
        aboard = {}
        for name in names:
            self.cost[self._day // 7, name] += STOP_FEE + (fee + per_km * km) / len(names)
            litres = self._tank[name]
            if tanker == "artic" and rigid_only(FARMS[name]):
                self._note(name, "artic turned back", 120)
            elif name in stopped:
                self._note(name, "stopped milk lifted")
            elif litres > room:
                self._note(name, "no room on the tanker", 120)
            elif litres:
                room -= litres
                aboard[name] = litres
                self._last[name] = {"litres": round(litres), "days": self._nights[name] + 1}
                self._tank[name], self._nights[name] = 0, 0
                day = self._start + timedelta(self._day)
                ticket = {"date": str(day), "farm": name, "tanker": tanker, "litres": round(litres)}
                self.tickets.append({**ticket, "temp_c": temps[name]})
        self._intake.update(aboard)
        for name in names[:-1]:
            if name in P["restricted"]:
                self._note(name, "wash-out charged before the next call", WASH_OUT)
        if not all(premium(FARMS[name]) for name in aboard):
            for name, litres in aboard.items():
                if premium(FARMS[name]):
                    self._note(name, "premium lost", litres * PREMIUM)

    def _night(self, name: str, temp: float) -> None:
        litres = self._tank[name]
        if litres and self._nights[name]:
            self._note(name, "milk dumped after a second night", litres * MILK)
            self._tank[name], self._nights[name] = 0, 0
        elif litres and (self._day, name) in self._outages:
            self._note(name, "milk soured overnight", litres * MILK)
            self._tank[name] = 0
        elif litres:
            self._nights[name] = 1
            if temp > P["cold_limit"]:
                self._note(name, "downgraded by the lab", litres * WARM)
