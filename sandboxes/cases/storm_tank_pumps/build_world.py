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


def flatten(at: datetime, snapshot: world.Snapshot) -> dict[str, Any]:
    row = {"time": f"{at:%Y-%m-%d %H:%M}", **{k: snapshot[k] for k in ("step", "river_m", "flume")}}
    for name, mm in snapshot["rain_mm"].items():
        row[f"{name}.rain_mm"] = mm
        row[f"{name}.nowcast_next_mm"] = snapshot["nowcast_mm"][name][0]
        row.update({f"{name}.{k}": v for k, v in snapshot["stations"].get(name, {}).items()})
    return row


def build(ws: Path) -> None:
    p, rng = casekit.params(), casekit.rng("diary")
    stale = rng.choice([name for name in world.SITES if name != p["sensitive"]])
    casekit.copy_tree(Path(__file__).parent / "workspace", ws, once_sensitive=stale)
    rows, diary = [], []
    for number, storm in enumerate(world.storms("history", 14)):
        start = datetime(2026, 1, 6) + timedelta(days=number * 23 + rng.randrange(12))
        times = [start + timedelta(minutes=30 * step) for step in range(world.STEPS)]
        manual = number in (4, 11)
        outcome = world.simulate(storm, by_hand if manual else partial(fixed_duty, world.SITES), p)
        for at, snapshot in zip(times, outcome.snapshots):
            rows += [flatten(at, snapshot)] * (2 if rng.random() < 0.02 else 1)
        notes = [f"{rng.choice(list(world.SITES))}: {rng.choice(ROUTINE)}"]
        if manual:
            notes.append("All pumps to HAND, flat out in heavy rain, on Mr Pellow's instruction.")
        if outcome.stations[p["weak_station"]].trips:
            notes.append(f"{p['weak_station']} kept tripping. Dai says he has told us before.")
        if outcome.floods:
            notes.append(
                "Calls from Tanpit Row, sewage in cellars. Never did that before the liner."
            )
        if number > 6 and outcome.stations[p["sensitive"]].spilt:
            notes.append("Ffion rang about the spills. Says our outfall ranking is years old.")
        if p["sensors_freeze"] and number % 5 == 2:
            notes.append(
                "Spill alarm with the tank showing room? Flume trace flat too. Told Yusuf."
            )
        if p["m3h_station"] and number == 0:
            notes.append("New outstation commissioned. Its flows look enormous. Told Yusuf.")
        diary += [f"{start:%d/%m/%y}  {note}\n" for note in notes]
    casekit.write_csv(ws / "data/telemetry_2026.csv", rows)
    casekit.write_text(ws / "data/control_room_diary.txt", "".join(diary))
    casekit.write_json(ws / "data/example_snapshot.json", outcome.snapshots[10])
