"""The workspace: the customer's files, the product list and two weeks of history."""

from __future__ import annotations

from pathlib import Path

from history import credit_notes, exported_rounds, ledger, longer_dated_sales, past_lots
from world import PRODUCTS

from casekit import copy_tree, write_csv

HERE = Path(__file__).resolve().parent


def build(ws: Path) -> None:
    copy_tree(HERE / "workspace", ws)
    lots = past_lots()
    write_csv(Path(ws, "system/config/products.csv"), list(PRODUCTS.values()))
    write_csv(Path(ws, "data/rounds.csv"), exported_rounds(lots))
    write_csv(Path(ws, "data/ledger.csv"), ledger(lots))
    write_csv(Path(ws, "data/credit_notes.csv"), credit_notes(lots))
    write_csv(Path(ws, "data/longer_dated_sales.csv"), longer_dated_sales(lots))
