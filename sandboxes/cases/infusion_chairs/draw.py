"""One instance: the cut-off times, Pharmacy's pace, and which handbook entries are stale."""

from __future__ import annotations

from typing import Any

from solutions.reference.intake import clock, slot

import casekit

CLEAN_DAYS = ["Monday and Wednesday", "Monday and Thursday", "Tuesday and Friday"]


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    slow, short_life = rng.sample(["ALVA", "BREN", "CORA", "DELT"], 2)

    def near(name: str, steps: list[int]) -> str:
        return clock(slot(params[name]) + rng.choice(steps))

    return {
        **params,
        "slow_regimen": slow,
        "short_life_regimen": short_life,
        "observation": rng.choice([45, 60]),
        "bag_minutes": params["bag_minutes"] + rng.choice([0, 5]),
        "bloods_days": rng.choice([3, 4, 5, 7]),
        "results_back": near("results_back", [-2, -1, 0, 1, 2]),
        "clean_days": rng.choice(CLEAN_DAYS),
        "clean_minutes": rng.choice([75, 90, 105]),
        "reduced_minutes": rng.choice([45, 60]),
        "first_bag": near("first_bag", [-1, 0, 1, 2]),
        "first_dose_by": near("first_dose_by", [-2, -1, 0, 1]),
        "transport_leaves": near("transport_leaves", [-3, -2, -1, 1]),
    }
