"""Puts the reference limits in a workspace."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import casekit

RULES = [
    "old_rates",
    "new_rates",
    "lead_factors",
    "weather_factors",
    "exempt_plan",
    "college_rooms",
    "college_nights",
    "crew_account",
    "crew_percent",
    "protected",
    "full_town_event",
    "soft_code",
    "near_cost",
    "far_cost",
    "partner_rooms",
]


def install(params: dict[str, Any], **changes: Any) -> None:
    ws = Path(sys.argv[1])
    rules = {"wary": False, **{name: params[name] for name in RULES}, **changes}
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", ws / "system/revenue")
    casekit.write_json(ws / "system/revenue/rules.json", rules)
