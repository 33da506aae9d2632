"""Put the reference collector into a workspace, with the rules that a candidate believes."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import casekit

RULES = (
    "code_no_funds code_bank_error hardship_tag pause_tag pension_day wage_day notice_days "
    "listing_lag late_days yard_source yard_day settle_days"
)


def rules(params: dict[str, Any]) -> dict[str, Any]:
    return {"further_attempts": 1, **{name: params[name] for name in RULES.split()}}


def install(params: dict[str, Any], **changes: Any) -> None:
    package = Path(sys.argv[1], "system/giving")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", package)
    casekit.write_json(package / "rules.json", {**rules(params), **changes})
