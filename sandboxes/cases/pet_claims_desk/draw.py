"""Draws the limits, the exclusion's terms, the ring's signature and the care marker."""

from __future__ import annotations

from typing import Any

import world

import casekit

RING_NEWS = {
    "practice": "Forged invoices in the name of {ring_practice}, with payment to the owner. "
    "Claims paid to that practice itself are honest, and the bank tells you nothing.",
    "bank": "Forged invoices from any practice, paid to an owner whose sort code is "
    "{ring_sort_code}. Practices that bank there are honest.",
}


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    asked = rng.randrange(1100, 1401, 100)
    drawn = {
        **params,
        "asked_limit": asked,
        "binder_limit": asked if params["screened"] else rng.randrange(525, 876, 25),
        "lookback_months": rng.choice([18, 24, 30, 36]),
        "paired": rng.choice(world.SIDED),
        "ring_practice": rng.choice(world.PRACTICES),
        "ring_sort_code": rng.choice(world.SORT_CODES),
        "care_marker": rng.choice(world.MARKERS),
        "waiting_days": rng.choice([14, 21, 28]),
        "takeover_days": rng.choice([14, 21, 28]),
    }
    if params["ring"] in RING_NEWS:
        drawn["ring_news"] = RING_NEWS[params["ring"]].format(**drawn)
    return drawn
