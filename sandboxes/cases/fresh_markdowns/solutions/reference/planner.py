"""Chooses each lot's reduction by dynamic programming over the rounds that remain."""

from __future__ import annotations

import math
from itertools import accumulate
from operator import mul

from .demand import Record, expected, packs

ROUNDS = ("morning", "midday", "evening")
SCARCE_STICKER = 2.0  # pounds that a lot must gain to expect a place in a short-staffed round


class LotPlan:
    """The expected proceeds of one product, from a visit until closing time."""

    def __init__(
        self, rules: Record, model: Record, product: Record, visit: Record, busy: float
    ) -> None:
        self.rules, self.model, self.product = rules, model, product
        self.visit, self.busy = visit, busy

    def gains(self, stock: int, now_off: int) -> dict[int, float]:
        """What each deeper sticker adds, over leaving the lot as it is for this round."""
        depths, stocks = range(now_off, self.rules["limit"] + 1, 10), range(stock + 1)
        later = {d: [self._leftover(left) for left in stocks] for d in depths}
        for name in reversed(ROUNDS[ROUNDS.index(self.visit["round"]) :]):
            value = {d: self._trade(name, d, later[d]) for d in depths}
            scarce = SCARCE_STICKER if name == self.rules["short_round"] else 0
            costs = [scarce + left * self.rules["sticker"] for left in stocks]
            deeper = [-math.inf] * len(stocks)
            for d in reversed(depths):
                later[d] = [max(v, best - c) for v, best, c in zip(value[d], deeper, costs)]
                deeper = list(map(max, deeper, value[d]))
        stickers = stock * self.rules["sticker"]
        return {d: value[d][stock] - stickers - value[now_off][stock] for d in depths[1:]}

    def _leftover(self, stock: int) -> float:
        share = self.rules["return_share"].get(self.product["supplier"], 0)
        collected = min(stock, self.rules["return_packs"]) if share else 0
        credit = collected * share * float(self.product["price"])
        return credit - (stock - collected) * self.rules["disposal"]

    def _worth(self, round_name: str, depth: int) -> float:
        """What selling one pack brings in."""
        price, cost = float(self.product["price"]), float(self.product["cost"])
        alone = round_name != "morning" and self.visit["shop"] in self.rules["bare_shops"]
        share = self.rules["swap_share"].get(self.product["category"], 0)
        return price * (1 - depth / 100) - (share * (price - cost) if depth and not alone else 0)

    def _trade(self, round_name: str, depth: int, later: list[float]) -> list[float]:
        visit = {**self.visit, "round": round_name}
        mean = self.busy * expected(self.model, self.product, visit, depth)
        chances = list(
            accumulate(range(1, len(later)), lambda p, n: p * mean / n, initial=math.exp(-mean))
        )
        # Count every pack as sold, then correct for those that are still there next round.
        worth = self._worth(round_name, depth)
        unsold = [value - worth * stock for stock, value in enumerate(later)]
        return [
            worth * stock + sum(map(mul, chances, unsold[stock:0:-1]))
            for stock in range(len(later))
        ]


class Planner:
    def __init__(self, rules: Record, model: Record, products: dict[str, Record]) -> None:
        self.rules, self.model, self.products = rules, model, products
        self._earlier: dict[str, tuple[Record, float, float]] = {}

    def _busy(self, visit: Record) -> float:
        """Today's trade against a usual day's, from the lots that were too big to sell out."""
        sold = usual = self.model["steadiness"]
        footfall = self.rules["footfall"].get(visit["shop"], 1)
        if visit["round"] != "morning":
            last, sold, usual = self._earlier[visit["shop"]]
            before = {lot["lot_id"]: lot for lot in last["lots"]}
            for lot in visit["lots"]:
                was, product = before[lot["lot_id"]], self.products[lot["sku"]]
                mean = footfall * expected(self.model, product, last, lot["percent_off"])
                if packs(was, product, last["round"]) > 1.5 * mean + 1:
                    sold, usual = sold + lot["sold_today"] - was["sold_today"], usual + mean
        self._earlier[visit["shop"]] = visit, sold, usual
        return footfall * sold / usual

    def price_round(self, visit: Record) -> list[Record]:
        """Worthwhile stickers, the best first, since staff may not reach the end of the list."""
        choices, busy = [], self._busy(visit)
        for lot in visit["lots"]:
            product = self.products[lot["sku"]]
            plan = LotPlan(self.rules, self.model, product, visit, busy)
            gains = plan.gains(packs(lot, product, visit["round"]), lot["percent_off"])
            best = max(gains, key=gains.get, default=None)
            if best and gains[best] > 0:
                choices.append((-gains[best], lot["lot_id"], best))
        return [{"lot_id": name, "percent_off": depth} for _, name, depth in sorted(choices)]
