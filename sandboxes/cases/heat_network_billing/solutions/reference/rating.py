"""From clean reads to pence. Days are offsets into the quarter; spans exclude their last day."""

from __future__ import annotations

import itertools
import math
from typing import Any

Row = dict[str, Any]


def weights(degree_days: list[float], rules: Row) -> list[float]:
    """The total weight of all days before each day."""
    daily = [cold + rules["hot_water"] if rules["weather_counts"] else 1 for cold in degree_days]
    return [0, *itertools.accumulate(daily)]


def _count(meter: Row, day: int, weight: list[float]) -> float:
    """The register on `day`: between the neighbouring reads, or at the meter's overall rate."""
    day, points = min(max(day, meter["first"]), meter["last"]), meter["points"]
    around = (pair for pair in zip(points, points[1:]) if pair[0][0] <= day <= pair[1][0])
    (early, low), (late, high) = next(around, (points[0], points[-1]))
    return low + (high - low) * (weight[day] - weight[early]) / (weight[late] - weight[early])


def cap(account: Row, rules: Row) -> int | None:
    capped = account["support"] in rules["capped_codes"]
    return rules["cap_pence"] * (account["last"] - account["first"]) if capped else None


def heats_landing(flat: str, rules: Row) -> bool:
    house, number = flat.split()
    return house == rules["landing_house"] and int(number) <= rules["landing_top"]


def bill(
    account: Row, meters: list[Row], tariffs: list[Row], weight: list[float], rules: Row
) -> int:
    charges = []
    free_until = account["first"] + rules["welcome_days"] if account["first"] else 0
    for tariff, ends in zip(tariffs, [*(t["day"] for t in tariffs[1:]), account["last"]]):
        first, last = max(account["first"], tariff["day"]), min(account["last"], ends)
        if first >= last:
            continue
        charges.append(tariff["standing_pence"] * max(0, last - max(first, free_until)))
        if heats_landing(account["flat"], rules):
            charges.append(-rules["landing_kwh"] * (last - first) * tariff["unit_pence"])
        for meter in meters:
            kwh = _count(meter, last, weight) - _count(meter, first, weight)
            if meter["batch"] == rules["doubtful_batch"]:
                kwh /= 1 + rules["over_percent"] / 100
            charges.append(kwh * tariff["unit_pence"])
    pence, limit = round(math.fsum(charges)), cap(account, rules)
    return pence if limit is None else min(pence, limit)
