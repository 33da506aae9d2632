"""Cheap loads for a set of farms, by repeatedly removing a cluster and putting it back."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

TANKERS = {"rigid": (13000, 45, 1.45), "artic": (26000, 60, 1.75)}  # litres, per load, per km
MAX_STOPS = 8
SPOT = 0.06  # lost on each litre that the silo cannot take
WARMTH = 25  # pounds by which an early round may be worse and still be kept
RIGID, ARTIC = TANKERS["rigid"], TANKERS["artic"]


class Call(NamedTuple):
    farm: dict
    litres: float
    rigid_only: bool
    premium: bool
    goes_last: bool
    days: tuple[int, ...] = (0,)  # the days on any one of which it may be made


class Load(NamedTuple):
    day: int
    stops: list[int]
    km: float
    litres: float
    rigid_only: bool
    cost: float


def road_km(a: dict, b: dict) -> float:
    return 1.3 * math.hypot(a["x"] - b["x"], a["y"] - b["y"])


def _price(km: float, litres: float, rigid_only: bool) -> float:
    if litres <= RIGID[0]:
        return RIGID[1] + RIGID[2] * km
    return math.inf if rigid_only or litres > ARTIC[0] else ARTIC[1] + ARTIC[2] * km


class Router:
    def __init__(self, calls: list[Call], silo: float = math.inf) -> None:
        self.calls, self.silo = calls, silo
        places = [call.farm for call in calls] + [{"x": 0, "y": 0}]  # the dairy is index -1
        self.km = [[road_km(a, b) for b in places] for a in places]

    def load(self, day: int, stops: list[int]) -> Load:
        km, litres, small, last = 0.0, 0.0, False, -1
        for stop in stops:
            km += self.km[last][stop]
            litres += self.calls[stop].litres
            small, last = small or self.calls[stop].rigid_only, stop
        km += self.km[last][-1]
        return Load(day, stops, km, litres, small, _price(km, litres, small))

    def _spot(self, loads: list[Load], day: int, more: float = 0) -> float:
        litres = more + math.fsum([load.litres for load in loads if load.day == day])
        return SPOT * max(0, litres - self.silo)

    def cost(self, loads: list[Load]) -> float:
        return math.fsum(load.cost for load in loads) + self._spot(loads, 0) + self._spot(loads, 1)

    def insert(self, loads: list[Load], new: int) -> None:
        call, row = self.calls[new], self.km[new]
        spot = {0: 0.0}
        if call.days != (0,):
            spot = {
                day: self._spot(loads, day, call.litres) - self._spot(loads, day)
                for day in call.days
            }
        day = min(spot, key=spot.__getitem__)
        least, where = _price(2 * row[-1], call.litres, call.rigid_only) + spot[day], None
        for n, load in enumerate(loads):
            if load.day not in spot or len(load.stops) == MAX_STOPS:
                continue
            if self.calls[load.stops[0]].premium != call.premium:
                continue
            closed = self.calls[load.stops[-1]].goes_last
            if closed and call.goes_last:
                continue
            detour, place, last = math.inf, 0, -1
            for at, stop in enumerate(load.stops if closed else [*load.stops, -1]):
                extra = row[last] + row[stop] - self.km[last][stop]
                if extra < detour and (stop == -1 or not call.goes_last):
                    detour, place = extra, at
                last = stop
            small = load.rigid_only or call.rigid_only
            extra = _price(load.km + detour, load.litres + call.litres, small) - load.cost
            extra += spot[load.day]
            if extra < least:
                least, where = extra, (n, place)
        if where is None:
            loads.append(self.load(day, [new]))
        else:
            day, stops = loads[where[0]][:2]
            loads[where[0]] = self.load(day, [*stops[: where[1]], new, *stops[where[1] :]])

    def _rebuilt(self, loads: list[Load], rng: random.Random) -> list[Load]:
        """The loads with a cluster of calls, or one whole load and a few more, placed afresh."""
        everyone = range(len(self.calls))
        out = sorted(everyone, key=self.km[rng.choice(everyone)].__getitem__)[: rng.randint(3, 11)]
        if rng.random() < 0.3:
            out = sorted({*out[:4], *next(load.stops for load in loads if out[0] in load.stops)})
        rng.shuffle(out)
        out.sort(key=lambda stop: not self.calls[stop].goes_last)
        trial = []
        for load in loads:
            if left := [stop for stop in load.stops if stop not in out]:
                trial.append(load if left == load.stops else self.load(load.day, left))
        for stop in out:
            self.insert(trial, stop)
        return trial

    def solve(self, rounds: int, start: Sequence[list[str]] = ()) -> list[Load]:
        """The cheapest loads found. `start` has farms that shared a load on an earlier day."""
        rng = random.Random(0)
        waiting = {call.farm["id"]: stop for stop, call in enumerate(self.calls)}
        groups = ([waiting[name] for name in names if name in waiting] for names in start)
        loads = [self.load(0, stops) for stops in groups if stops]
        loads = [load for load in loads if load.cost < math.inf]
        placed = {stop for load in loads for stop in load.stops}
        for stop in sorted(range(len(self.calls)), key=lambda stop: -self.km[-1][stop]):
            if stop not in placed:
                self.insert(loads, stop)
        best, least = loads, self.cost(loads)
        current = least
        for done in range(rounds if loads else 0):
            trial = self._rebuilt(loads, rng)
            cost = self.cost(trial)
            if cost < current + WARMTH * (1 - done / rounds) * rng.random():
                loads, current = trial, cost
            if cost < least:
                best, least = trial, cost
        return best
