"""Installs the reference router with a given understanding of the book."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import casekit

RULES = (
    "binder_limit",
    "lookback_months",
    "paired",
    "waiting_days",
    "takeover_days",
    "ring",
    "ring_practice",
    "ring_sort_code",
    "care_marker",
)


def install(known: dict[str, Any]) -> None:
    system = Path(sys.argv[1], "system")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", system)
    casekit.write_json(system / "config/triage.json", {name: known[name] for name in RULES})
