"""The values of one instance. Seed 0 is the variant as written, and does not come here."""

from __future__ import annotations

from typing import Any

from world import DAYS

import casekit


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    return {**params, "closed_day": rng.choice(DAYS), "cap_pence": rng.randrange(810, 1300, 20)}
