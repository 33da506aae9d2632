"""A trial: the controller drives the calibrated model through five storms."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import world
from workspace.system.duty import fixed_duty

import casekit


def run(ws: Path, day: int) -> dict[str, Any]:
    p, storms = casekit.params(), world.storms(f"trial {day}", 5)
    with casekit.Delivered(ws) as system:
        runs = [world.simulate(s, partial(system.call, "controller:decide"), p) for s in storms]
    usual = [world.simulate(s, partial(fixed_duty, world.SITES), p) for s in storms]
    lines = ["From Bronagh. We put five storms through the model with your controller in charge."]
    for name in world.SITES:
        own = [one.stations[name] for one in runs]
        before = sum(round(one.stations[name].spilt) for one in usual)
        line = f"{name} spilt {sum(round(s.spilt) for s in own):,} m3 (fixed duty: {before:,})."
        if trips := sum(s.trips for s in own):
            line += f" Pump trips: {trips}."
        if any(s.breaches for s in own):
            line += " You went under the permit minimum while it was spilling."
        lines.append(line)
    if flooded := sum(bool(one.floods) for one in runs):
        lines.append(f"Tanpit Row flooded in {flooded} of them. That cannot go live.")
    else:
        lines.append("Tanpit Row stayed dry, in these five at least.")
    if system.errors:
        lines.append(f"{len(system.errors)} calls failed. The first: {system.errors[0]}")
    return {"feedback": "\n".join(lines), "stats": {"flooded": flooded}}
