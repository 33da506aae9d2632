"""Accepts the number of late requests that has the best expected margin."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from . import risk

RULES = json.loads(Path(__file__).with_name("rules.json").read_text())


def late_sales(night: dict[str, Any]) -> int:
    house = risk.house(night, RULES)
    if RULES["wary"] and (night["event"] or any(row["block"] for row in night["bookings"])):
        return house.usable - house.held
    profits = risk.profits(house, risk.most_allowed(night, house, RULES), RULES)
    return profits.index(max(profits))
