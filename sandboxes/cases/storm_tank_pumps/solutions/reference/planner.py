"""Shares the trunk's spare capacity among the stations by forecast need."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

M3_PER_LS = 1.8
# Fitted to the 2026 telemetry: next = dry + RECESSION * (last - dry) + gain * rain.
RECESSION = 0.7
RUNOFF = {
    "Cockle Hard": (22, 13),
    "Maltings": (28, 15),
    "Ropewalk": (25, 14),
    "Withy Lane": (20, 12),
    "town": (60, 5),
}
FLUME_MAX = 160
MAX_DIVERT = 120
# Tuned on simulated storms.
TRUNK_MARGIN = 8  # l/s
GRACE = 50  # m3 that may be left backed up in the trunk, while the flume can be read
GUARDED_FILL = 0.9  # a sensitive tank is kept below this share before any other is served
POND_FILL = 1.1  # the pond is used for water that would fill a tank past this share
RETURN_LEVEL = 0.3  # the share of a well that a tank return aims to fill


def next_flow(name: str, flow: float, rain: float) -> float:
    dry, gain = RUNOFF[name]
    return dry + RECESSION * (flow - dry) + gain * rain


@dataclass
class Belief:
    """A station's state, carried through gaps and frozen readings by a water balance."""

    inflow: float = 25
    well: float = 0
    stored: float = 0
    ordered: float = 0
    last_tank_pct: Any = None


class Planner:
    def __init__(self, sites: dict[str, Any], rules: dict[str, Any]) -> None:
        self.sites, self.rules = sites, rules
        self.beliefs = {name: Belief() for name in sites}
        self.flume, self.last_flume = 60.0, None
        self.backlog = self.capacity = self.pond = 0.0

    def update(self, name: str, reading: dict[str, Any]) -> None:
        belief, site, pumped = self.beliefs[name], self.sites[name], self.beliefs[name].ordered
        if reading["inflow"] is not None:
            scale = 3.6 if name == self.rules["m3h_station"] else 1
            belief.inflow, pumped = reading["inflow"] / scale, reading["pumped"] / scale
            belief.well = reading["well_pct"] * site["well_m3"] / 100
        belief.ordered = pumped
        if reading["tank_pct"] in (None, belief.last_tank_pct):
            balance = belief.stored + (belief.inflow - pumped) * M3_PER_LS
            belief.stored = min(max(balance, 0), site["tank_m3"] + site["well_m3"])
        else:
            belief.stored = belief.well + reading["tank_pct"] * site["tank_m3"] / 100
            belief.last_tank_pct = reading["tank_pct"]

    def spare(self, snapshot: dict[str, Any]) -> float:
        live = snapshot["flume"] != self.last_flume or snapshot["flume"] == FLUME_MAX
        if live:
            self.flume = self.last_flume = snapshot["flume"]
        pond = snapshot["pond_pct"] * self.rules["pond_m3"] / 100
        if snapshot["step"]:
            load = self.flume + sum(belief.ordered for belief in self.beliefs.values())
            added = (load - self.capacity) * M3_PER_LS - (pond - self.pond)
            self.backlog = max(0, self.backlog + added)
        self.pond = pond
        self.flume = min(FLUME_MAX, next_flow("town", self.flume, snapshot["rain_mm"]["town"]))
        drowned = snapshot["river_m"] > self.rules["river_level"]
        self.capacity = self.rules["trunk_flow"] - drowned * self.rules["river_loss"]
        return float(
            self.capacity - self.flume - TRUNK_MARGIN + (GRACE * live - self.backlog) / M3_PER_LS
        )

    def need(self, name: str, nowcast: list[float], fill: float) -> float:
        """The steady pump rate that keeps the tank below `fill` for as far as the radar sees."""
        belief = self.beliefs[name]
        flow, rate = belief.inflow, 0.0
        excess = (belief.stored - fill * self.sites[name]["tank_m3"]) / M3_PER_LS
        for steps, rain in enumerate(nowcast, 1):
            excess += flow
            rate = max(rate, excess / steps)
            flow = next_flow(name, flow, rain)
        return rate

    def room(self, name: str) -> float:
        return float(self.sites[name]["tank_m3"] - self.beliefs[name].stored)

    def useful(self, name: str) -> float:
        """The most that the station can safely lift this step."""
        belief, site = self.beliefs[name], self.sites[name]
        limit = self.rules["trip_flow"] if name == self.rules["weak_station"] else site["max_pump"]
        at_hand = min(belief.stored / M3_PER_LS, belief.well / M3_PER_LS + site["max_return"])
        return float(min(limit, belief.inflow + at_hand + 3))

    def decide(self, snapshot: dict[str, Any]) -> dict[str, Any]:
        pumps = {}
        for name, belief in self.beliefs.items():
            reading = snapshot["stations"][name]
            self.update(name, reading)
            belief.inflow = next_flow(name, belief.inflow, snapshot["rain_mm"][name])
            pumps[name] = self.sites[name]["permit_minimum"] * reading["spilling"]
        trunk = self.spare(snapshot)
        pond = min(MAX_DIVERT, (self.rules["pond_m3"] - self.pond) / M3_PER_LS)
        low = snapshot["river_m"] < self.rules["low_river"]
        guarded = (self.rules["sensitive"], self.rules["shallow"] if low else None)
        first = sorted((name for name in pumps if name in guarded), key=self.room)
        rest = sorted((name for name in pumps if name not in first), key=self.room)
        for names, fill, limit in [
            (first, 1, trunk + pond),
            (first, GUARDED_FILL, trunk),
            (rest, POND_FILL, trunk + pond),
            *((first + rest, x, trunk) for x in (1, 0.75, 0.5, 0.25, 0, -1)),
        ]:
            for name in names:
                if not snapshot["stations"][name]["tripped"]:
                    need = self.need(name, snapshot["nowcast_mm"][name], fill)
                    want = min(need, self.useful(name))
                    pumps[name] += max(0, min(want - pumps[name], limit - sum(pumps.values())))
        orders = {name: self.order(name, round(rate, 3)) for name, rate in pumps.items()}
        return {**orders, "Tannery": {"divert": max(0, sum(pumps.values()) - trunk)}}

    def order(self, name: str, pump: float) -> dict[str, float]:
        """Return water only as fast as the pump can take it away."""
        belief = self.beliefs[name]
        belief.ordered = pump
        slack = pump - belief.inflow
        level = (RETURN_LEVEL * self.sites[name]["well_m3"] - belief.well) / M3_PER_LS
        return {"pump": pump, "return": max(0, slack + level) if slack > 5 else 0}
