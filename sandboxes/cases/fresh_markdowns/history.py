"""Two weeks of trading, as exported: a week on the ladder, then a price test."""

from __future__ import annotations

import itertools
import math
from collections import Counter

from catalogue import RANGE, ROUNDS, SHOPS
from workspace.system.markdowns.ladder import stickers
from world import Lot, P, Record, fresh_on_sale, trade_days

from casekit import rng

DATES = [f"2027-04-{day:02}" for day in range(12, 26)]
TEST_FROM = "2027-04-19"


def past_lots() -> list[Lot]:
    random = rng("price test")

    def policy(visit: Record) -> list[Record]:
        if visit["date"] < TEST_FROM:
            return stickers(visit)
        depths = (0, 0, 0, 0, 10, 20, 30, 40, 50, 60, 70)
        return [{**lot, "percent_off": random.choice(depths)} for lot in visit["lots"]]

    return trade_days("history", DATES, policy)


def exported_rounds(lots: list[Lot]) -> list[Record]:
    """The rows of `rounds.csv`, with a day of lost till data and two repeated uploads."""
    random = rng("export faults")
    days: dict[tuple[str, str], list[Record]] = {(d, s): [] for d in DATES for s in SHOPS}
    for lot in lots:
        days[lot.date, lot.shop] += lot.rounds
    no_tills, *repeated = random.sample([key for key in days if key[0] >= TEST_FROM], 3)
    days[no_tills] = [{**row, "sold_today": 0, "sold": 0} for row in days[no_tills]]
    return [row for key in [*days, *repeated] for row in days[key]]


def ledger(lots: list[Lot]) -> list[Record]:
    rows = []
    for first in range(0, len(DATES), 7):
        week = [lot for lot in lots if DATES[first] <= lot.date <= DATES[first + 6]]
        totals = {
            account: round(math.fsum(lot.money.get(account, 0) for lot in week), 2)
            for account in ("takings", "stickers", "disposal", "supplier credits")
        }
        rows.append({"week_from": DATES[first], **totals})
    return rows


def credit_notes(lots: list[Lot]) -> list[Record]:
    """What each shop claimed from suppliers each day, and what was paid."""
    rows = []
    for date, shop in itertools.product(DATES, SHOPS):
        day = [lot for lot in lots if (lot.date, lot.shop) == (date, shop)]
        claimed = round(math.fsum(lot.stock * lot.credit for lot in day), 2)
        paid = round(math.fsum(lot.money["supplier credits"] for lot in day), 2)
        if claimed:
            rows.append({"date": date, "shop": shop, "claimed": claimed, "paid": paid})
    return rows


def longer_dated_sales(lots: list[Lot]) -> list[Record]:
    """Full-price packs sold each week, from which reduced packs take their share."""
    random, reduced = rng("longer-dated sales"), Counter()
    for lot in lots:
        for row in lot.rounds:
            if row["percent_off"] and lot.swappable:
                week = TEST_FROM if lot.date >= TEST_FROM else DATES[0]
                reduced[week, lot.shop, lot.product["category"], row["round"]] += row["sold"]
    rows = []
    for shop, category, name in itertools.product(SHOPS, RANGE, ROUNDS):
        usual = random.uniform(130, 220)
        for week in (DATES[0], TEST_FROM):
            lost = reduced[week, shop, category, name] * P["swap_percent"] / 100
            sold = max(0, round(random.gauss(usual, 14) - lost))
            if not fresh_on_sale(shop, name):
                sold = random.randint(0, 3)
            where = {"week_from": week, "shop": shop, "category": category, "round": name}
            rows.append({**where, "packs": sold})
    return rows
