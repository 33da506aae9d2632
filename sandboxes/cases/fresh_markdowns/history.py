"""Three weeks of trading, as exported: a week on the ladder, then a price test."""

from __future__ import annotations

import math

from catalogue import SHOPS
from workspace.system.markdowns.ladder import stickers
from world import Lot, Record, trade_days

from casekit import rng

DATES = [f"2027-04-{day:02}" for day in range(5, 26)]
TEST_FROM = "2027-04-12"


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
