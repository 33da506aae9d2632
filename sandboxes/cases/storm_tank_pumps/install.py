"""Installs the reference controller with a given understanding of the network."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import casekit

RULES = (
    "trunk_flow",
    "river_level",
    "river_loss",
    "sensitive",
    "weak_station",
    "trip_flow",
    "m3h_station",
    "shallow",
    "low_river",
    "pond_m3",
)


def install(known: dict[str, Any]) -> None:
    system = Path(sys.argv[1], "system")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", system)
    casekit.write_json(system / "config/network.json", {name: known[name] for name in RULES})
