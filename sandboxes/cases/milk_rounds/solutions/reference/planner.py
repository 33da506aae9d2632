"""Who is collected today. The two halves of the district take turns, where the milk can wait."""

from __future__ import annotations

import json
from datetime import date
from pathlib import Path

from .routing import Call, Router


def _litres(farm: dict) -> float:
    """What is in the tank, on the high side."""
    if farm["gauge"]:
        return farm["gauge"] * (4.546 if farm["gauge_unit"] == "gal" else 1) * 1.012
    last = farm["last_lift"]
    return last["litres"] / last["days"] * (farm["nights_held"] + 1) * 1.08


def plan_with(sheet: dict, rules: dict) -> list[dict]:
    north_today = date.fromisoformat(sheet["date"]).toordinal() % 2 == 0
    calls = []
    for farm in sheet["farms"]:
        litres = _litres(farm)
        can_wait = (
            rules["alternate"]
            and not farm["nights_held"]
            and farm["temp_c"] <= rules["cold_limit"]
            and 2.02 * litres <= farm["tank_litres"] * rules["usable_percent"] / 100
        )
        north = farm["y"] + 0.577 * farm["x"] > 0  # a line that runs between valleys
        if farm["stopped"] or (can_wait and north != north_today):
            continue
        small = farm["lane"] == rules["narrow_lane"] or farm["valley"] == rules["weak_bridge"]
        calls.append(Call(farm, litres, small, farm["scheme"] in rules["premium"].split()))
    return Router(calls).solve()


def plan(sheet: dict) -> list[dict]:
    return plan_with(sheet, json.loads(Path(__file__).with_name("rules.json").read_text()))
