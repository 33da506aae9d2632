"""Puts the reference limits in a workspace, with rates fitted to the history found there."""

from __future__ import annotations

import csv
import sys
from pathlib import Path
from typing import Any

import casekit

RULES = [
    "crew_account",
    "crew_percent",
    "protected",
    "full_town_event",
    "soft_code",
    "near_cost",
    "far_cost",
    "partner_rooms",
]


def _fit(history: Path, crew_account: str) -> dict[str, list[float]]:
    """Each channel's share of absentees, among late bookers and among early ones."""
    seen: dict[str, list[list[bool]]] = {}
    for row in csv.DictReader(history.read_text().splitlines()):
        if row["outcome"] and "/" not in row["ref"] and row["block"] != crew_account:
            group = seen.setdefault(row["channel"], [[], []])[int(row["lead_days"]) >= 30]
            group.append(row["outcome"] not in ("stayed", "arrived late"))
    return {channel: [sum(one) / len(one) for one in pair] for channel, pair in seen.items()}


def install(params: dict[str, Any], **changes: Any) -> None:
    ws = Path(sys.argv[1])
    rates = _fit(ws / "data/bookings_2026.csv", params["crew_account"])
    rates.update({channel: [rate] * 2 for channel, rate in params["new_rates"].items()})
    rules = {"rates": rates, "wary": False, **{name: params[name] for name in RULES}, **changes}
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", ws / "system/revenue")
    casekit.write_json(ws / "system/revenue/rules.json", rules)
