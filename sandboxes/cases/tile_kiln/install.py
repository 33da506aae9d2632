"""Putting the reference controller into a workspace, under a given set of rules."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import casekit

HERE = Path(__file__).parent
RULES = (
    "dry_limit",
    "core_factor",
    "cold_position",
    "cold_by",
    "refrit_product",
    "refrit_shift",
    "flux_glaze",
    "flux_shift",
    "thick_drag",
    "drift_per_day",
    "new_glaze",
    "tender_glaze",
    "fuming",
    "permit",
    "quiet_from",
    "quiet_until",
    "red_cap",
)


def true_rules(p: dict[str, Any]) -> dict[str, Any]:
    return {"hot_draw": False, **{name: p[name] for name in RULES}}


def install(ws: str, rules: dict[str, Any]) -> None:
    casekit.copy_tree(HERE / "solutions" / "reference", Path(ws, "system", "kiln"))
    casekit.write_json(Path(ws, "system", "config", "rules.json"), rules)
