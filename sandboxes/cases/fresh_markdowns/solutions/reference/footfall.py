"""How busy a shop is today, learnt round by round from what it has sold."""

from __future__ import annotations

import math
from itertools import accumulate

from .demand import Record, expected, packs

LEVELS = [0.1 * 1.08**step for step in range(47)]  # against a usual day


def chances(mean: float, count: int) -> list[float]:
    """The chance of a demand for 0, 1, ... packs, short of `count`."""
    return list(accumulate(range(1, count), lambda p, n: p * mean / n, initial=math.exp(-mean)))


class Footfall:
    """The belief about one shop on one day. `usual` is its trade now against the history's."""

    def __init__(self, model: Record, products: dict[str, Record], usual: float) -> None:
        self.model, self.products, self.usual = model, products, usual
        shape = model["steadiness"]
        self.weights = [level**shape * math.exp(-shape * level) for level in LEVELS]

    def learn(self, last: Record, visit: Record, stickered: dict[str, int]) -> None:
        """A lot that has left the shelf since the last visit could have sold more."""
        remaining = {lot["lot_id"]: lot for lot in visit["lots"]}
        for was in last["lots"]:
            product, lot = self.products[was["sku"]], remaining.get(was["lot_id"])
            depth = lot["percent_off"] if lot else stickered.get(was["lot_id"], was["percent_off"])
            mean = self.usual * expected(self.model, product, last, depth)
            stock = packs(was, product, last["round"])
            for n, level in enumerate(LEVELS):
                if lot:
                    sold = lot["sold_today"] - was["sold_today"]
                    self.weights[n] *= level**sold * math.exp(-mean * level)
                else:
                    self.weights[n] *= max(1e-12, 1 - sum(chances(mean * level, stock)))

    def scenarios(self, count: int) -> list[float]:
        """The mean trade in each of `count` equally likely bands, from quiet to busy."""
        total, below, means = sum(self.weights), 0.0, [0.0] * count
        for level, weight in zip(LEVELS, self.weights):
            above = below + count * weight / total
            for band in range(count):
                means[band] += self.usual * level * max(0, min(above, band + 1) - max(below, band))
            below = above
        return means
