"""Certifies what is due, to the account on our own supplier list."""

from __future__ import annotations

import json
from pathlib import Path

from .readers import day_of, read_hires, read_invoices, table
from .valuation import value


def certify(folder: Path) -> list[tuple]:
    terms = json.loads(Path(__file__).with_name("terms.json").read_text())
    accounts = {row["code"]: row["account"] for row in table(folder / "suppliers.csv")}
    accounts.update(terms["accounts"])
    holidays = {day_of(row["date"]) for row in table(folder / "holidays.csv")}
    due = value(read_hires(folder), read_invoices(folder), terms, holidays)
    return [(number, "pay", amount, accounts[number[:3]]) for number, amount in due.items()]
