"""What shoppers do with reduced food, and what each lot brings in."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from catalogue import RANGE, ROUNDS, SHOPS, SUPPLIERS
from solutions.reference.demand import expected

from casekit import params, rng

P = params()
LOTS_A_DAY = 15  # in each shop
STEPS = range(10, 100, 10)
POLICY_LIMIT = 50
MANUAL_CHECK = 1.0  # pounds a lot, when a round fails
NEW_ROTA = "2027-05-03"  # short staffing and roadworks begin after the history ends
NEW_HANDSETS = "2027-04-22"  # feed faults begin in time to show in it
SHARE_OF_DAY = {
    "weekday": {"morning": 0.28, "midday": 0.4, "evening": 0.32},
    "weekend": {"morning": 0.58, "midday": 0.35, "evening": 0.07},
}
STEADINESS = 6  # the gamma shape of how busy a shop is on a given day

Record = dict[str, Any]


def _market() -> tuple[dict[str, Record], Record]:
    random = rng("market")
    products, rates = {}, {}
    for category, (usual, names) in RANGE.items():
        for name, supplier in zip(names, random.sample(SUPPLIERS, len(names))):
            sku = f"P{101 + len(products)}"
            price = round(usual * random.uniform(0.8, 1.25), 1)
            products[sku] = {
                "sku": sku,
                "name": name,
                "category": category,
                "supplier": supplier,
                "price": price,
                "cost": round(price * random.uniform(0.46, 0.54), 2),
                "packs_per_tray": random.choice((4, 5, 8)),
            }
            rates[sku] = random.uniform(12, 18) / price
    return products, {
        "sku": rates,
        "response": dict(zip(RANGE, random.sample((2.3, 2.5, 2.7, 2.9, 3.1, 3.4), len(RANGE)))),
        "shop": dict(zip(SHOPS, random.sample((0.7, 0.9, 1.1, 1.3), 4))),
        "keenness": dict(zip(SHOPS, random.sample((0.6, 0.85, 1.15, 1.4), 4))),
        "round": SHARE_OF_DAY,
        "steadiness": STEADINESS,
    }


PRODUCTS, DEMAND = _market()


@dataclass
class Lot:
    id: str
    date: str
    shop: str
    product: Record
    stock: int
    busy: float  # the shop's trade on this day, against a usual one
    luck: dict[str, float]  # the quantile of demand in each round, the same under every policy
    percent_off: int = 0
    sold: int = 0
    money: dict[str, float] = field(default_factory=dict)
    rounds: list[Record] = field(default_factory=list)

    @property
    def returnable(self) -> bool:
        return self.product["supplier"] == P["return_supplier"]

    @property
    def swappable(self) -> bool:
        return self.product["category"] in (P["swap_category_a"], P["swap_category_b"])

    @property
    def credit(self) -> float:
        """What the supplier pays for a pack that it collects."""
        return self.product["price"] * P["return_percent"] / 100 if self.returnable else 0

    @property
    def net(self) -> float:
        return math.fsum(self.money.values())

    def reported(self, round_name: str) -> Record:
        """The lot as the shop's handset describes it."""
        on_hand, unit, counted_at = self.stock, "PACK", ROUNDS[round_name]
        if self.date >= NEW_HANDSETS and self.shop == P["odd_shop"]:
            if P["oddity"] == "trays":
                on_hand, unit = self.stock / self.product["packs_per_tray"], "TRAY"
            elif P["oddity"] == "frozen":
                on_hand, counted_at = self.stock + self.sold, ROUNDS["morning"]
        return {
            "lot_id": self.id,
            "sku": self.product["sku"],
            "on_hand": on_hand,
            "unit": unit,
            "counted_at": counted_at,
            "sold_today": self.sold,
            "percent_off": self.percent_off,
        }

    def sticker(self, percent: int) -> None:
        self.percent_off = percent
        self.book("stickers", -self.stock * P["sticker_pence"] / 100)

    def trade(self, round_name: str) -> None:
        product, cut = self.product, self.percent_off / 100
        where = {"date": self.date, "shop": self.shop, "round": round_name}
        mean = self.busy * expected(DEMAND, product, where, self.percent_off)
        if self.date >= NEW_ROTA and self.shop == P["odd_shop"]:
            mean *= P["footfall_percent"] / 100
        sold = _poisson(mean, self.luck[round_name], self.stock)
        self.rounds.append({**where, **self.reported(round_name), "sold": sold})
        self.stock, self.sold = self.stock - sold, self.sold + sold
        self.book("takings", sold * product["price"] * (1 - cut))
        if cut and self.swappable and fresh_on_sale(self.shop, round_name):
            margin = product["price"] - product["cost"]
            self.book("lost margin", -sold * margin * P["swap_percent"] / 100)

    def close(self) -> None:
        collected = min(self.stock, P["return_packs"]) if self.returnable else 0
        self.book("supplier credits", collected * self.credit)
        self.book("disposal", (collected - self.stock) * P["disposal_pence"] / 100)

    def book(self, account: str, pounds: float) -> None:
        self.money[account] = self.money.get(account, 0.0) + pounds


def fresh_on_sale(shop: str, round_name: str) -> bool:
    """Whether longer-dated packs are on the shelf beside the last-day ones."""
    return round_name == "morning" or shop not in (P["bare_shop_a"], P["bare_shop_b"])


def _poisson(mean: float, quantile: float, most: int) -> int:
    count, term = 0, math.exp(-mean)
    below = term
    while below < quantile and count < most:
        count += 1
        term *= mean / count
        below += term
    return count


def _apply(reply: Any, lots: list[Lot], capacity: int) -> None:
    """Work down a list of stickers, skipping lines that make no sense."""
    waiting = {lot.id: lot for lot in lots}
    for line in reply if isinstance(reply, list) else []:
        if capacity and isinstance(line, dict) and isinstance(line.get("lot_id"), str):
            lot, percent = waiting.get(line["lot_id"]), line.get("percent_off")
            if lot and percent in STEPS and percent > lot.percent_off:
                waiting.pop(lot.id).sticker(int(percent))
                capacity -= 1


def trade_days(purpose: str, dates: Sequence[str], policy: Callable[[Record], Any]) -> list[Lot]:
    """Play the days under `policy`. One purpose always gives the same lots and shoppers."""
    random, played = rng(purpose), []
    numbers = iter(random.sample(range(10**5, 10**6), len(dates) * len(SHOPS) * LOTS_A_DAY))
    for date in dates:
        lots = []
        for shop in SHOPS:
            busy = random.gammavariate(STEADINESS, 1 / STEADINESS)
            for sku in random.sample(list(PRODUCTS), LOTS_A_DAY):
                days_of_sales = min(10, random.lognormvariate(0.75, 0.85))
                stock = min(
                    40, math.ceil(DEMAND["sku"][sku] * DEMAND["shop"][shop] * days_of_sales)
                )
                luck = {name: random.random() for name in ROUNDS}
                lots.append(Lot(f"L{next(numbers)}", date, shop, PRODUCTS[sku], stock, busy, luck))
        for name in ROUNDS:
            short = date >= NEW_ROTA and name == P["short_round"]
            for shop in SHOPS:
                shelf = [lot for lot in lots if lot.shop == shop and lot.stock]
                visit = {"date": date, "shop": shop, "round": name}
                reply = policy({**visit, "lots": [lot.reported(name) for lot in shelf]})
                _apply(reply, shelf, P["short_lots"] if short else len(shelf))
                for lot in shelf:
                    if not isinstance(reply, list):
                        lot.book("manual checks", -MANUAL_CHECK)
                    lot.trade(name)
        for lot in lots:
            lot.close()
        played += lots
    return played
