"""The workspace, with last year's telemetry and the control room's diary."""

from __future__ import annotations

from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import world
from workspace.system.duty import fixed_duty

import casekit

ROUTINE = [
    "Rag cleared from screens.",
    "Gate left open again. Sheep.",
    "Radio link dropped, back next poll.",
    "Smell complaint. Traced to chip shop.",
]


def by_hand(snapshot: world.Snapshot) -> dict[str, Any]:
    """An operator who runs everything flat out while it rains hard."""
    if max(snapshot["rain_mm"].values()) < 3:
        return fixed_duty(world.SITES, snapshot)
    return {name: {"pump": site["max_pump"], "return": 0} for name, site in world.SITES.items()}


def with_pond(snapshot: world.Snapshot) -> dict[str, Any]:
    """A night shift that opens the old penstock for a few hours."""
    divert = 60 if 12 <= snapshot["step"] < 20 else 0
    return {**fixed_duty(world.SITES, snapshot), "Tannery": {"divert": divert}}


def flatten(at: datetime, snapshot: world.Snapshot) -> dict[str, Any]:
    row = {"time": f"{at:%Y-%m-%d %H:%M}"}
    row.update({key: snapshot[key] for key in ("step", "river_m", "flume", "pond_pct")})
    for name, mm in snapshot["rain_mm"].items():
        row[f"{name}.rain_mm"] = mm
        row[f"{name}.nowcast_next_mm"] = snapshot["nowcast_mm"][name][0]
        row.update({f"{name}.{k}": v for k, v in snapshot["stations"].get(name, {}).items()})
    return row


def build(ws: Path) -> None:
    p, rng = casekit.params(), casekit.rng("diary")
    stale = rng.choice([name for name in world.SITES if name != p["sensitive"]])
    casekit.copy_tree(Path(__file__).parent / "workspace", ws, once_sensitive=stale)
    rows, diary, returns = [], [], []
    for number, storm in enumerate(world.storms("history", 14)):
        start = datetime(2026, 1, 6) + timedelta(days=number * 23 + rng.randrange(12))
        times = [start + timedelta(minutes=30 * step) for step in range(world.STEPS)]
        operator = {4: by_hand, 8: with_pond, 11: by_hand}.get(number)
        outcome = world.simulate(storm, operator or partial(fixed_duty, world.SITES), p)
        returns.append(
            {
                "date": f"{start:%Y-%m-%d}",
                "spilt_m3": sum(round(one.spilt) for one in outcome.stations.values()),
                "weighted_m3": sum(round(one.weighted) for one in outcome.stations.values()),
            }
        )
        for at, snapshot in zip(times, outcome.snapshots):
            rows += [flatten(at, snapshot)] * (2 if rng.random() < 0.02 else 1)
        notes = [f"{rng.choice(list(world.SITES))}: {rng.choice(ROUTINE)}"]
        if operator is with_pond:
            notes.append("Nights exercised the Tannery penstock from the desk. Still moves.")
        if operator is by_hand:
            notes.append("All pumps to HAND, flat out in heavy rain, on Mr Pellow's instruction.")
        if outcome.stations[p["weak_station"]].trips:
            notes.append(f"{p['weak_station']} dropped out again. Reset itself.")
        if outcome.floods:
            notes.append("Calls from Tanpit Row, sewage in cellars.")
        shallow = outcome.stations[p["shallow"]]
        if shallow.weighted > 3.5 * shallow.spilt > 0:
            notes.append(f"Anglers rang, fish gasping below {p['shallow']}. River was well down.")
        if p["sensors_freeze"] and number % 5 == 2:
            notes.append("Spill alarm with the tank showing room? Flume trace flat too.")
        if p["m3h_station"] and number == 0:
            notes.append("New outstation commissioned.")
        diary += [f"{start:%d/%m/%y}  {note}\n" for note in notes]
    casekit.write_csv(ws / "data/telemetry_2026.csv", rows)
    casekit.write_csv(ws / "data/annual_return_2026.csv", returns)
    casekit.write_text(ws / "data/control_room_diary.txt", "".join(diary))
    casekit.write_json(ws / "data/example_snapshot.json", outcome.snapshots[10])
