"""Chooses each lot's reduction by dynamic programming over the rounds that remain."""

from __future__ import annotations

import math
from itertools import accumulate
from operator import mul

from .demand import Record, expected, packs

ROUNDS = ("morning", "midday", "evening")
SCARCE_STICKER = 2.0  # pounds that a lot must gain to expect a place in a short-staffed round


class LotPlan:
    """The expected proceeds of one product in one shop."""

    def __init__(self, rules: Record, model: Record, product: Record, shop: str) -> None:
        self.rules, self.model, self.product, self.shop = rules, model, product, shop
        self.depths = range(0, rules["limit"] + 1, 10)
        price = float(product["price"])
        credit = rules["return_share"].get(product["supplier"])
        self.leftover = -rules["disposal"] if credit is None else credit * price
        lost = rules["swap_share"].get(product["category"], 0) * (price - float(product["cost"]))
        self.worth = {d: price * (1 - d / 100) - (lost if d else 0) for d in self.depths}
        self._most = -1

    def gains(self, turn: int, stock: int, now_off: int) -> dict[int, float]:
        """What each deeper sticker adds, over leaving the lot as it is for this round."""
        if stock > self._most:
            self._solve(stock)
        value, stickers = self._trading[turn], stock * self.rules["sticker"]
        deeper = (d for d in self.depths if d > now_off)
        return {d: value[d][stock] - stickers - value[now_off][stock] for d in deeper}

    def _solve(self, most: int) -> None:
        """Tabulate, by round, depth and stock, the value of trading on from there."""
        self._most, self._trading = most, {}
        stocks = range(most + 1)
        later = {d: [self.leftover * stock for stock in stocks] for d in self.depths}
        for turn in reversed(range(len(ROUNDS))):
            value = {d: self._trade(ROUNDS[turn], d, later[d]) for d in self.depths}
            self._trading[turn] = value
            scarce = SCARCE_STICKER if ROUNDS[turn] == self.rules["short_round"] else 0
            costs = [scarce + stock * self.rules["sticker"] for stock in stocks]
            deeper = [-math.inf] * len(stocks)
            for d in reversed(self.depths):
                later[d] = [max(v, best - c) for v, best, c in zip(value[d], deeper, costs)]
                deeper = list(map(max, deeper, value[d]))

    def _trade(self, round_name: str, depth: int, later: list[float]) -> list[float]:
        mean = expected(self.model, {**self.product, "shop": self.shop, "round": round_name}, depth)
        mean *= self.rules["footfall"].get(self.shop, 1)
        chances = list(
            accumulate(range(1, len(later)), lambda p, n: p * mean / n, initial=math.exp(-mean))
        )
        # Count every pack as sold, then correct for those that are still there next round.
        worth = self.worth[depth]
        unsold = [value - worth * stock for stock, value in enumerate(later)]
        return [
            worth * stock + math.fsum(map(mul, chances, unsold[stock:0:-1]))
            for stock in range(len(later))
        ]


class Planner:
    def __init__(self, rules: Record, model: Record, products: dict[str, Record]) -> None:
        self.rules, self.model, self.products = rules, model, products
        self._plans: dict[tuple[str, str], LotPlan] = {}

    def price_round(self, visit: Record) -> list[Record]:
        """Worthwhile stickers, the best first, since staff may not reach the end of the list."""
        choices = []
        for lot in visit["lots"]:
            key, product = (lot["sku"], visit["shop"]), self.products[lot["sku"]]
            if key not in self._plans:
                self._plans[key] = LotPlan(self.rules, self.model, product, visit["shop"])
            stock = packs(lot, product, visit["round"])
            gains = self._plans[key].gains(ROUNDS.index(visit["round"]), stock, lot["percent_off"])
            best = max(gains, key=gains.get, default=None)
            if best and gains[best] > 0:
                choices.append((-gains[best], lot["lot_id"], best))
        return [{"lot_id": name, "percent_off": depth} for _, name, depth in sorted(choices)]
