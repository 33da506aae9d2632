"""The unit's rules as documented and as they really are, and installing the reference."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from solutions.reference.intake import Rules
from workspace.system.dayunit.regimens import MINUTES

import casekit

DOCUMENTED: Rules = {
    "minutes": MINUTES,
    "made_on_day": ["EVRI", "FENN", "GALO"],
    "first_bag": "08:30",
    "bag_minutes": 0,
    "starter_roles": ["RN", "RN in charge", "RN agency"],
    "hookup": 15,
    "first_hookup": 15,
    "transport_leaves": "18:00",
    "first_dose_by": "10:00",  # not documented, but the bookings as found are no later
    "use_annex": False,
}
LEARNT = (
    "first_bag",
    "bag_minutes",
    "starter_roles",
    "hookup",
    "first_hookup",
    "transport_leaves",
    "first_dose_by",
    "use_annex",
)


def true_rules(p: dict[str, Any]) -> Rules:
    slow = p["slow_regimen"]
    return {
        **{name: p[name] for name in LEARNT},
        "minutes": {**MINUTES, slow: MINUTES[slow] + p["observation"]},
        "made_on_day": [*DOCUMENTED["made_on_day"], p["short_life_regimen"]],
    }


def install(workspace: str, rules: Rules) -> None:
    package = Path(workspace, "system/dayunit")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", package)
    casekit.write_json(package / "rules.json", rules)
