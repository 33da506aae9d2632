"""Puts the reference billing job in a workspace, with a given understanding of the rules."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import casekit

RULES = [
    "doubtful_batch",
    "over_percent",
    "capped_codes",
    "cap_pence",
    "weather_counts",
    "hot_water",
    "resend_wins",
    "landing_house",
    "landing_top",
    "landing_kwh",
    "welcome_days",
]


def install(params: dict[str, Any], **changes: Any) -> None:
    package = Path(sys.argv[1], "system/billing")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", package)
    rules = {"hold_supported": False, **{name: params[name] for name in RULES}, **changes}
    casekit.write_json(package / "rules.json", rules)
