"""Late fees, under the rules in `rules.json`."""

from __future__ import annotations

import json
from datetime import date, timedelta
from pathlib import Path
from typing import Any

PENCE_A_DAY = 100


def fee_under(rules: dict[str, Any], loan: dict[str, str]) -> int:
    due, returned = date.fromisoformat(loan["due"]), date.fromisoformat(loan["returned"])
    days = [due + timedelta(late + 1) for late in range((returned - due).days)]
    fee = PENCE_A_DAY * sum(day.weekday() != rules["closed_weekday"] for day in days)
    if rules.get("cap_pence") and loan["kind"] != rules["uncapped_kind"]:
        return min(fee, rules["cap_pence"])
    return fee


def late_fee(loan: dict[str, str]) -> int:
    return fee_under(json.loads(Path(__file__).with_name("rules.json").read_text()), loan)
