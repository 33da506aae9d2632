"""Puts the reference responder in a workspace, with a given understanding of the network."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import casekit

RULES = [
    "hang_code",
    "radio_code",
    "fade_code",
    "true_map",
    "bad_build",
    "bad_build_reset",
    "blue_light_tenant",
    "ban_covers_feeders",
    "weak_battery",
    "weak_percent",
    "van_cost",
    "relapse_nights",
]


def install(params: dict[str, Any], **changes: Any) -> None:
    system = Path(sys.argv[1], "system")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", system / "noc")
    rules = {"may_reset": True, **{name: params[name] for name in RULES}, **changes}
    casekit.write_json(system / "config/rules.json", rules)
