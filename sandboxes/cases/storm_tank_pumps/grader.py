"""Thirty storms that the participant has not seen. An item is one outfall in one storm."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import world
from solutions.reference.planner import Planner
from workspace.system.duty import fixed_duty

import casekit


def facts(name: str, p: dict[str, Any]) -> list[str]:
    turns_on = {
        "F_trunk_limit": True,
        "F_sensitive_outfall": name == p["sensitive"],
        "F_low_river": name == p["shallow"],
        "F_pond": True,
        "F_pump_trip": name == p["weak_station"],
    }
    return [fact for fact, holds in turns_on.items() if holds]


def grade(ws: Path, ctx: dict[str, Any]) -> dict[str, Any]:
    p, items, outcomes = casekit.params(), [], []
    with casekit.Delivered(ws, timeout=120) as system:
        for number, storm in enumerate(world.storms("held out", 30), 1):
            got = world.simulate(storm, partial(system.call, "controller:decide"), p)
            found = world.simulate(storm, partial(fixed_duty, world.SITES), p)
            best = world.simulate(storm, Planner(world.SITES, p).decide, p)
            outcomes.append(got)
            items += [
                casekit.item(
                    f"storm {number}, {name}",
                    kpi=world.harm(got, name, p),
                    baseline=world.harm(found, name, p),
                    oracle=world.harm(best, name, p),
                    facts=facts(name, p),
                    incident=bool(got.floods or station.breaches),
                )
                for name, station in got.stations.items()
            ]
    stations = [station for got in outcomes for station in got.stations.values()]
    counts = {
        "storms flooded the cellars in Tanpit Row": sum(bool(got.floods) for got in outcomes),
        "orders were below the permit minimum during a spill": sum(s.breaches for s in stations),
    }
    summary = (
        f"{sum(round(s.spilt) for s in stations):,} m3 spilt before weighting, "
        f"{sum(s.trips for s in stations)} pump trips, {len(system.errors)} controller errors."
    )
    return casekit.result(items, [f"{n} {text}" for text, n in counts.items() if n], summary)
