"""Draws the trunk's capacity, the outfalls that count most, the pump that trips and the pond."""

from __future__ import annotations

from typing import Any

from world import SITES

import casekit


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    sensitive, weak, refitted, shallow = rng.sample(list(SITES), 4)
    drawn = {
        **params,
        "sensitive": sensitive,
        "spill_weight": rng.randint(4, 5),
        "weak_station": weak,
        "trip_flow": rng.randrange(92, 120, 2),
        "shallow": shallow,
        "low_river": rng.choice((2.4, 2.5, 2.6)),
        "pond_m3": rng.choice((2400, 2700, 3000)),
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
