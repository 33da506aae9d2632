"""Puts the reference system into a workspace, with the rules that a solution believes."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from carrier import SITES, minutes

from casekit import copy_tree, write_json

HERE = Path(__file__).resolve().parent
RULES = "allowance search_lag keys_work repack_code courier_kg letter_client letter_district"


def true_rules(p: dict[str, Any]) -> dict[str, Any]:
    return {
        **{name: p[name] for name in RULES.split()},
        "closes": {s: p["early_close" if s == p["early_site"] else "usual_close"] for s in SITES},
        "penalty_clients": [p["penalty_client_a"], p["penalty_client_b"]],
        # Labels are held back only until the backlog must be cleared.
        "hold_until": minutes(p["outage_from"]) - 120 if p["outage_minutes"] else minutes("16:00"),
        "hazard_codes": [p["hazard_code"]],
    }


def install(ws: str, rules: dict[str, Any]) -> None:
    copy_tree(HERE / "solutions/reference", Path(ws, "system/booking"))
    write_json(Path(ws, "system/config/rules.json"), rules)


def edit(ws: str, module: str, old: str, new: str) -> None:
    path = Path(ws, "system/booking", module)
    path.write_text(path.read_text().replace(old, new))
