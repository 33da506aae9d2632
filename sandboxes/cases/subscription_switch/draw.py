"""Draws the promise date, the lead times, the reseller flag and the add-on that moved tier."""

from __future__ import annotations

from datetime import date, timedelta
from typing import Any

import world

import casekit


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    return {
        **params,
        "promise_date": (date(2021, 1, 4) + timedelta(rng.randrange(1080))).isoformat(),
        "lead_days": rng.randint(4, 9),
        "annual_lead_days": rng.choice((56, 60, 63, 70, 75)),
        "reseller_flag": rng.choice(world.FLAGS),
        "press_addon": rng.choice(world.ADDONS),
    }
