"""Draws the trunk's capacity, the sensitive outfall and the pump that trips."""

from __future__ import annotations

from typing import Any

from world import SITES

import casekit


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    sensitive, weak, refitted = rng.sample(list(SITES), 3)
    drawn = {
        **params,
        "sensitive": sensitive,
        "spill_weight": rng.randint(5, 8),
        "weak_station": weak,
        "trip_flow": rng.randrange(92, 120, 2),
        "trunk_flow": rng.randrange(485, 530, 5) + params["river_loss"] // 2,
    }
    if params["river_loss"]:
        drawn["river_level"] = rng.randint(21, 26) / 10
        drawn["river_news"] = (
            f"While the river is above {drawn['river_level']} m the works outfall is drowned, "
            f"and the trunk carries {params['river_loss']} l/s less."
        )
    if params["m3h_station"]:
        drawn["m3h_station"] = refitted
        drawn["sensor_news"] = params["sensor_news"].replace(params["m3h_station"], refitted)
    return drawn
