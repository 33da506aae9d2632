"""The operations centre's repository, with last autumn's alarms and tickets."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import world
from network import INVENTORY, SITES, battery_hours

import casekit

CLOSING_NOTES = {
    "hang": [
        "bband hung, power cycled, ok",
        "nothing broken. restarted card",
        "Restart cleared it",
    ],
    "radio": ["ODU dead, swapped", "water in radio head - replaced", "restart no use, new radio"],
    "fade": ["clear on arrival, heavy rain earlier", "NFF (rain)", "came back by itself in 30 min"],
    "works": ["riggers already on the mast, planned job", "planned works!! why was I called"],
    "power": ["grid cut", "mains off, generator would have been handy", "supply fault, grid's job"],
}


def _closing_notes(fault: dict[str, Any]) -> list[str]:
    if fault["hot"]:
        return ["restarted, hung straight away. new fan", "like an oven in there, parts fitted"]
    if fault["relapse"]:
        return ["here again. restart no use, swapped card", "would not come back, new card"]
    lasted = battery_hours(fault["site"])
    if fault["kind"] == "power" and lasted < fault["grid_hours"]:
        return [f"grid cut, dark after {lasted:.1f}h", "mains off, battery flat"]
    return CLOSING_NOTES[fault["kind"]]


def build(ws: Path) -> None:
    casekit.copy_tree(Path(__file__).parent / "workspace", ws)
    rng = casekit.rng("tickets")
    history = world.storms("dev")
    tickets = [
        {
            "storm": storm["feed"]["id"],
            "van_ordered_for": world.first_alarm_site(storm),
            "fault_found_at": rng.choice([fault["site"]] * 6 + [fault["site"].lower(), ""]),
            "closing_note": rng.choice([*_closing_notes(fault) * 2, "done"]),
        }
        for storm in history
        for fault in storm["faults"]
    ]
    casekit.write_jsonl(Path(ws, "data/storms.jsonl"), [storm["feed"] for storm in history])
    casekit.write_csv(Path(ws, "data/tickets.csv"), tickets)
    casekit.write_csv(
        Path(ws, "system/config/inventory.csv"),
        [{**site, "parent": INVENTORY[name]} for name, site in SITES.items()],
    )
