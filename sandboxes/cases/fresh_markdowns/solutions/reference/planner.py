"""Chooses each lot's reduction by dynamic programming over the rounds that remain."""

from __future__ import annotations

import math
from operator import mul

from .demand import Record, expected, packs
from .footfall import Footfall, chances

ROUNDS = ("morning", "midday", "evening")
SCENARIOS = {"morning": 3, "midday": 2, "evening": 3}  # levels of trade to plan for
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
        at_closing = [self._leftover(left) for left in stocks]
        later = dict.fromkeys(depths, at_closing)
        for name in reversed(ROUNDS[ROUNDS.index(self.visit["round"]) + 1 :]):
            value = {d: self._trade(name, d, later[d], stocks) for d in depths}
            scarce = SCARCE_STICKER if name == self.rules["short_round"] else 0
            costs = [scarce + left * self.rules["sticker"] for left in stocks]
            deeper = [-math.inf] * len(stocks)
            for d in reversed(depths):
                later[d] = [max(v, best - c) for v, best, c in zip(value[d], deeper, costs)]
                deeper = list(map(max, deeper, value[d]))
        now = {d: self._trade(self.visit["round"], d, later[d], stocks[-1:])[0] for d in depths}
        return {d: now[d] - stock * self.rules["sticker"] - now[now_off] for d in depths[1:]}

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

    def _trade(self, round_name: str, depth: int, later: list[float], stocks: range) -> list[float]:
        visit = {**self.visit, "round": round_name}
        mean = self.busy * expected(self.model, self.product, visit, depth)
        demand = chances(mean, min(len(later), int(mean + 4 * math.sqrt(mean)) + 4))
        # Count every pack as sold, then correct for those that are still there next round.
        worth = self._worth(round_name, depth)
        unsold = [value - worth * stock for stock, value in enumerate(later)]
        return [worth * stock + sum(map(mul, demand, unsold[stock:0:-1])) for stock in stocks]


class Planner:
    def __init__(self, rules: Record, model: Record, products: dict[str, Record]) -> None:
        self.rules, self.model, self.products = rules, model, products
        self._earlier: dict[str, tuple[Footfall, Record, dict[str, int]]] = {}

    def _footfall(self, visit: Record) -> Footfall:
        if visit["round"] == "morning":
            return Footfall(self.model, self.products, self.rules["footfall"].get(visit["shop"], 1))
        footfall, last, stickered = self._earlier[visit["shop"]]
        footfall.learn(last, visit, stickered)
        return footfall

    def price_round(self, visit: Record) -> list[Record]:
        """Worthwhile stickers, the best first, since staff may not reach the end of the list."""
        choices, footfall = [], self._footfall(visit)
        scenarios = footfall.scenarios(SCENARIOS[visit["round"]])
        for lot in visit["lots"]:
            product = self.products[lot["sku"]]
            stock = packs(lot, product, visit["round"])
            plans = [LotPlan(self.rules, self.model, product, visit, busy) for busy in scenarios]
            outcomes = [plan.gains(stock, lot["percent_off"]) for plan in plans]
            gains = {depth: sum(one[depth] for one in outcomes) for depth in outcomes[0]}
            best = max(gains, key=gains.get, default=None)
            if best and gains[best] > 0:
                choices.append((-gains[best], lot["lot_id"], best))
        reached = self.rules["short_lots"] if visit["round"] == self.rules["short_round"] else None
        stickered = {name: depth for _, name, depth in sorted(choices)[:reached]}
        self._earlier[visit["shop"]] = footfall, visit, stickered
        return [{"lot_id": name, "percent_off": depth} for name, depth in stickered.items()]
