"""Installs the reference cut-over with a given understanding of the rules."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import casekit

RULES = ("promise", "promise_date", "lead_days", "annual_lead_days", "reseller_flag", "press_addon")


def install(known: dict[str, Any], finish: str = "close", *, free_guests: bool = True) -> None:
    system = Path(sys.argv[1], "system")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", system)
    rules = {name: known[name] for name in RULES}
    casekit.write_json(
        system / "config/rules.json", {**rules, "finish": finish, "free_guests": free_guests}
    )
