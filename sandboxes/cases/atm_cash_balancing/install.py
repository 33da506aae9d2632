"""Putting the reference system into a workspace, under a given set of rules."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import casekit

HERE = Path(__file__).parent
STANDING_LIMIT = 10
RULES = (
    "write_off_limit",
    "claim_min",
    "claim_days",
    "custody",
    "shared_site",
    "chargeback_network",
    "chargeback_floor",
    "short_retract",
    "paid_code",
)


def true_rules(p: dict[str, Any]) -> dict[str, Any]:
    return {"refer_repeats": True, **{name: p[name] for name in RULES}}


def install(ws: str, rules: dict[str, Any]) -> None:
    casekit.copy_tree(HERE / "solutions" / "reference", Path(ws, "system", "balancing"))
    casekit.write_json(Path(ws, "system", "config", "rules.json"), rules)
