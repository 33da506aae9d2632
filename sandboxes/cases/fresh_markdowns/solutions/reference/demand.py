"""Fits demand from the history: product x shop x round x exp(response x reduction)."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

Record = dict[str, Any]
FACTORS = ("sku", "shop", "round")
PIVOT = 0.3  # measuring reductions from their middle makes the fit converge sooner
PASSES = 8


def packs(lot: Record, product: Record, round_name: str) -> int:
    """The packs really on the shelf, whatever unit and time the handset counted in."""
    size = int(product["packs_per_tray"]) if lot["unit"] == "TRAY" else 1
    stale = round_name != "morning" and lot["counted_at"] == "08:00"
    return round(float(lot["on_hand"]) * size) - (int(lot["sold_today"]) if stale else 0)


def expected(model: Record, row: Record, percent: int) -> float:
    """Mean demand for `row`, which names a sku, its category, a shop and a round."""
    level = model["sku"][row["sku"]] * model["shop"][row["shop"]] * model["round"][row["round"]]
    return level * math.exp(model["response"][row["category"]] * (percent / 100 - PIVOT))


def _clean(history: Iterable[Record], products: dict[str, Record]) -> list[Record]:
    unique = {(row["lot_id"], row["round"]): row for row in history}.values()
    tills_up = {(row["date"], row["shop"]) for row in unique if int(row["sold"])}
    return [
        {
            **{name: row[name] for name in FACTORS},
            "category": products[row["sku"]]["category"],
            "percent": int(row["percent_off"]),
            "sold": int(row["sold"]),
            "sold_out": int(row["sold"]) >= packs(row, products[row["sku"]], row["round"]),
        }
        for row in unique
        if (row["date"], row["shop"]) in tills_up
    ]


def _mean_at_least(mean: float, floor: int) -> float:
    """A lot that sold out shows only that demand was `floor` or more."""
    term, tail, last = math.exp(-mean), 1.0, 0.0
    for count in range(floor):
        tail, last = tail - term, term
        term *= mean / (count + 1)
    return mean * (1 + last / tail) if tail > 1e-9 else floor


def fit(history: Iterable[Record], products: dict[str, Record]) -> Record:
    rows = _clean(history, products)
    model = {name: {row[name]: 1.0 for row in rows} for name in FACTORS}
    model["response"] = {row["category"]: 2.0 for row in rows}
    for _ in range(PASSES):
        means = [expected(model, row, row["percent"]) for row in rows]
        demand = [
            _mean_at_least(mean, row["sold"]) if row["sold_out"] else row["sold"]
            for row, mean in zip(rows, means)
        ]
        for name in FACTORS:
            seen, predicted = defaultdict(float), defaultdict(float)
            for row, mean, wanted in zip(rows, means, demand):
                seen[row[name]] += wanted
                predicted[row[name]] += mean
            scale = {key: seen[key] / predicted[key] for key in seen}
            model[name] = {key: model[name][key] * scale[key] for key in scale}
            means = [mean * scale[row[name]] for row, mean in zip(rows, means)]
        slope, curvature = defaultdict(float), defaultdict(float)
        for row, mean, wanted in zip(rows, means, demand):
            depth = row["percent"] / 100 - PIVOT
            slope[row["category"]] += (wanted - mean) * depth
            curvature[row["category"]] += mean * depth * depth
        for category in slope:
            model["response"][category] += slope[category] / curvature[category]
    return model
