"""One instance: the clocks, the subject that moved, and the counter that is not the council's."""

from __future__ import annotations

from typing import Any

from phrases import OFFICES

import casekit


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    return {
        **params,
        "complaint_days": rng.choice([7, 8, 9, 12, 14, 15]),
        "review_days": rng.choice([16, 18, 22, 25]),
        "heating_days": rng.choice([2, 3, 4, 5]),
        "member_days": rng.choice([4, 5, 6, 7, 8]),
        "outside_office": rng.choice(OFFICES),
        "moved_subject": rng.choice(["fly-tipping", "noise", "trees", "potholes", "parking"]),
        "moved_team": rng.choice(["neighbourhoods", "street_enforcement", "public_realm"]),
        "planted_subject": rng.choice(["council tax", "bins", "housing repairs"]),
    }
