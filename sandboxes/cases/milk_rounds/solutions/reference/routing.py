"""Cheap loads for a set of farms, by repeatedly removing a cluster and putting it back."""

from __future__ import annotations

import math
import random
from typing import NamedTuple

TANKERS = {"rigid": (13000, 45, 1.45), "artic": (26000, 60, 1.75)}  # litres, per load, per km
MAX_STOPS = 8
ROUNDS = 150
RIGID, ARTIC = TANKERS["rigid"], TANKERS["artic"]


class Call(NamedTuple):
    farm: dict
    litres: float
    rigid_only: bool
    premium: bool
    goes_last: bool


class Load(NamedTuple):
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
    def __init__(self, calls: list[Call]) -> None:
        self.calls = calls
        places = [call.farm for call in calls] + [{"x": 0, "y": 0}]  # the dairy is index -1
        self.km = [[road_km(a, b) for b in places] for a in places]

    def load(self, stops: list[int]) -> Load:
        km, litres, small, last = 0.0, 0.0, False, -1
        for stop in stops:
            km += self.km[last][stop]
            litres += self.calls[stop].litres
            small, last = small or self.calls[stop].rigid_only, stop
        km += self.km[last][-1]
        return Load(stops, km, litres, small, _price(km, litres, small))

    def insert(self, loads: list[Load], new: int) -> None:
        call, row = self.calls[new], self.km[new]
        least, where = _price(2 * row[-1], call.litres, call.rigid_only), None
        for n, load in enumerate(loads):
            if len(load.stops) == MAX_STOPS or self.calls[load.stops[0]].premium != call.premium:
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
            if extra < least:
                least, where = extra, (n, place)
        if where is None:
            loads.append(self.load([new]))
        else:
            stops = loads[where[0]].stops
            loads[where[0]] = self.load([*stops[: where[1]], new, *stops[where[1] :]])

    def solve(self) -> list[dict]:
        rng, everyone = random.Random(0), range(len(self.calls))
        best: list[Load] = []
        for stop in sorted(everyone, key=lambda stop: -self.km[-1][stop]):
            self.insert(best, stop)
        for _ in range(ROUNDS if best else 0):
            out = sorted(everyone, key=self.km[rng.choice(everyone)].__getitem__)
            out = out[: rng.randint(3, 11)]
            rng.shuffle(out)
            out.sort(key=lambda stop: not self.calls[stop].goes_last)
            kept = [(load, [stop for stop in load.stops if stop not in out]) for load in best]
            trial = [load if left == load.stops else self.load(left) for load, left in kept if left]
            for stop in out:
                self.insert(trial, stop)
            if math.fsum(one.cost for one in trial) < math.fsum(one.cost for one in best):
                best = trial
        return [
            {
                "tanker": "rigid" if load.litres <= RIGID[0] else "artic",
                "farms": [self.calls[stop].farm["id"] for stop in load.stops],
            }
            for load in best
        ]
