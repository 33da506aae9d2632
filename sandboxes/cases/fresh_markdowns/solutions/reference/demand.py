"""Mean demand for a lot, and its stock as it really is."""

from __future__ import annotations

import datetime
import math
from typing import Any

Record = dict[str, Any]


def packs(lot: Record, product: Record, round_name: str) -> int:
    """The packs really on the shelf, whatever unit and time the handset counted in."""
    size = int(product["packs_per_tray"]) if lot["unit"] == "TRAY" else 1
    stale = round_name != "morning" and lot["counted_at"] == "08:00"
    return round(float(lot["on_hand"]) * size) - (int(lot["sold_today"]) if stale else 0)


def expected(model: Record, product: Record, visit: Record, percent: int) -> float:
    """Mean demand on a usual day, at the date, shop and round that `visit` names."""
    day = "weekend" if datetime.date.fromisoformat(visit["date"]).weekday() >= 5 else "weekday"
    level = model["sku"][product["sku"]] * model["shop"][visit["shop"]]
    response = model["response"][product["category"]] * model["keenness"][visit["shop"]]
    return level * model["round"][day][visit["round"]] * math.exp(response * percent / 100)
