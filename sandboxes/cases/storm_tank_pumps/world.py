"""The Skelby sewer network, half an hour at a time. Flows are in l/s and volumes in m3."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import casekit

SITES = json.loads((Path(__file__).parent / "workspace/system/config/stations.json").read_text())
# Dry-weather flow, and the flow that each millimetre of rain adds in the next step.
CATCHMENTS = {
    "Cockle Hard": (22, 13),
    "Maltings": (28, 15),
    "Ropewalk": (25, 14),
    "Withy Lane": (20, 12),
    "town": (60, 5),
}
STEPS, NOWCAST_STEPS, TRIP_STEPS = 48, 6, 4
M3_PER_LS = 1.8
RECESSION = 0.7
FLUME_MAX = 160
TRUNK_STORAGE = 100
FLOOD_WEIGHT = 20
MAX_DIVERT = 120

Snapshot = dict[str, Any]


@dataclass
class Storm:
    """Everything about one day that does not depend on the controller."""

    rain: dict[str, list[float]]
    flow: dict[str, list[float]]
    nowcast: dict[str, list[float]]
    river: list[float]
    opening: dict[str, float]
    dropouts: set[tuple[int, str]]
    freezes_at: int


@dataclass
class Station:
    tank: float
    well: float = 0
    pumped: float = 0
    locked_out: int = 0
    spilling: bool = False
    spilt: float = 0
    weighted: float = 0
    trips: int = 0
    breaches: int = 0


@dataclass
class Outcome:
    stations: dict[str, Station]
    snapshots: list[Snapshot] = field(default_factory=list)
    floods: dict[int, float] = field(default_factory=dict)
    pond: float = 0


def storms(purpose: str, count: int) -> list[Storm]:
    """Days with two bands of rain, which cross the catchments unevenly. Index 0 is 'before'."""
    rng, days = casekit.rng(purpose), []
    for _ in range(count):
        bands = [
            (rng.uniform(8, 14), rng.uniform(6, 8)),
            (rng.uniform(24, 34), rng.uniform(6, 8)),
        ]
        rain, flow = {}, {}
        for name, (dry, gain) in CATCHMENTS.items():
            cells = [(at + rng.uniform(-3, 3), mm * rng.uniform(0.3, 1.6)) for at, mm in bands]
            rain[name] = [
                round(math.fsum(mm * max(0, 1 - abs(t - at) / 6) for at, mm in cells), 1)
                for t in range(STEPS + NOWCAST_STEPS + 1)
            ]
            flow[name] = [float(dry)]
            for mm in rain[name][:STEPS]:
                level = (
                    dry + RECESSION * (flow[name][-1] - dry) + gain * mm * rng.uniform(0.85, 1.15)
                )
                flow[name].append(min(level, FLUME_MAX) if name == "town" else level)
        start, rise = rng.uniform(1.2, 2.4), rng.uniform(0.2, 1.2)
        days.append(
            Storm(
                rain,
                flow,
                {n: [round(mm * rng.uniform(0.6, 1.4), 1) for mm in rain[n]] for n in rain},
                [round(start + rise * t / STEPS, 2) for t in range(STEPS)],
                {name: rng.uniform(0, 0.5) * site["tank_m3"] for name, site in SITES.items()},
                {(rng.randrange(1, STEPS), rng.choice(list(SITES))) for _ in range(3)},
                rng.randint(3, 7),
            )
        )
    return days


def observe(storm: Storm, step: int, outcome: Outcome, p: dict[str, Any]) -> Snapshot:
    frozen = p["sensors_freeze"] and step > storm.freezes_at
    readings = {}
    for name, station in outcome.stations.items():
        scale = 3.6 if name == p["m3h_station"] else 1
        analogue: dict[str, Any] = {
            "inflow": round(storm.flow[name][step] * scale, 1),
            "pumped": round(station.pumped * scale, 1),
            "well_pct": round(100 * station.well / SITES[name]["well_m3"], 1),
            "tank_pct": round(100 * station.tank / SITES[name]["tank_m3"], 1),
        }
        if frozen and name == p["sensitive"]:
            analogue["tank_pct"] = outcome.snapshots[storm.freezes_at]["stations"][name]["tank_pct"]
        if (step, name) in storm.dropouts:
            analogue = dict.fromkeys(analogue)
        readings[name] = {
            **analogue,
            "spilling": station.spilling,
            "tripped": station.locked_out > 0,
        }
    return {
        "step": step,
        "river_m": storm.river[step],
        "flume": round(storm.flow["town"][storm.freezes_at if frozen and step < 20 else step], 1),
        "pond_pct": round(100 * outcome.pond / p["pond_m3"], 1),
        "rain_mm": {name: mm[step] for name, mm in storm.rain.items()},
        "nowcast_mm": {
            n: mm[step + 1 : step + 1 + NOWCAST_STEPS] for n, mm in storm.nowcast.items()
        },
        "stations": readings,
    }


def setting(orders: Any, name: str, key: str) -> float:
    """What the outstation makes of an order: nonsense is zero, and too much is the maximum."""
    order = orders.get(name) if isinstance(orders, dict) else None
    value = order.get(key) if isinstance(order, dict) else None
    most = SITES[name][f"max_{key}"] if name in SITES else MAX_DIVERT
    return min(max(value, 0), most) if type(value) in (int, float) else 0


def advance(name: str, station: Station, inflow: float, orders: Any, p: dict[str, Any]) -> float:
    """Run a station for one step. Gives the volume spilt."""
    site, pump = SITES[name], setting(orders, name, "pump")
    station.breaches += station.spilling and pump < site["permit_minimum"]
    if name == p["weak_station"] and pump > p["trip_flow"] and not station.locked_out:
        station.locked_out = TRIP_STEPS
        station.trips += 1
    if station.locked_out:
        station.locked_out -= 1
        pump = 0
    opened = setting(orders, name, "return")
    returned = min(opened * M3_PER_LS, station.tank)
    water = station.well + inflow * M3_PER_LS + returned
    lifted = min(pump * M3_PER_LS, water)
    station.well = min(water - lifted, site["well_m3"])
    excess = water - lifted - station.well
    stored = 0 if opened else min(excess, site["tank_m3"] - station.tank)
    station.tank += stored - returned
    station.pumped = lifted / M3_PER_LS
    station.spilt += excess - stored
    station.spilling = excess - stored > 0.01
    return float(excess - stored)


def weight(name: str, river: float, p: dict[str, Any]) -> int:
    """How many times a cubic metre spilt counts in the annual return."""
    undiluted = name == p["shallow"] and river < p["low_river"]
    return int(p["spill_weight"] if name == p["sensitive"] or undiluted else 1)


def simulate(storm: Storm, decide: Callable[[Snapshot], Any], p: dict[str, Any]) -> Outcome:
    outcome = Outcome({name: Station(storm.opening[name]) for name in SITES})
    backlog = 0.0
    for step in range(STEPS):
        outcome.snapshots.append(observe(storm, step, outcome, p))
        orders = decide(outcome.snapshots[-1])
        for name, station in outcome.stations.items():
            spilt = advance(name, station, storm.flow[name][step + 1], orders, p)
            station.weighted += spilt * weight(name, storm.river[step], p)
        load = storm.flow["town"][step + 1] + math.fsum(s.pumped for s in outcome.stations.values())
        asked = min(setting(orders, "Tannery", "divert"), load) * M3_PER_LS
        diverted = min(asked, p["pond_m3"] - outcome.pond)
        outcome.pond += diverted
        capacity = p["trunk_flow"] - (
            p["river_loss"] if storm.river[step] > p["river_level"] else 0
        )
        backlog = max(0, backlog + (load - capacity) * M3_PER_LS - diverted)
        if backlog > TRUNK_STORAGE:
            outcome.floods[step] = backlog - TRUNK_STORAGE
            backlog = TRUNK_STORAGE
    return outcome


def harm(outcome: Outcome, name: str, p: dict[str, Any]) -> float:
    """A station's weighted spill, with an equal share of any flooding."""
    flooding = FLOOD_WEIGHT * math.fsum(outcome.floods.values()) / len(SITES)
    return float(outcome.stations[name].weighted + flooding)
