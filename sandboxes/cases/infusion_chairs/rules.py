"""The unit's rules as documented and as they really are, and installing the reference."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import register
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
    "bloods_days": 14,
    "results_back": "08:00",
    "clean_days": "",
    "clean_minutes": 0,
    "reduced_rate": [],
    "reduced_minutes": 0,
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
    "bloods_days",
    "results_back",
    "clean_days",
    "clean_minutes",
    "reduced_minutes",
)


def true_rules(p: dict[str, Any]) -> Rules:
    slow = p["slow_regimen"]
    patients = register.patients(p.get("seed", "0"))
    return {
        **{name: p[name] for name in LEARNT},
        "minutes": {**MINUTES, slow: MINUTES[slow] + p["observation"]},
        "made_on_day": [*DOCUMENTED["made_on_day"], p["short_life_regimen"]],
        "reduced_rate": [patient.number for patient in patients if patient.reduced_rate],
    }


def install(workspace: str, rules: Rules) -> None:
    package = Path(workspace, "system/dayunit")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", package)
    casekit.write_json(package / "rules.json", rules)
