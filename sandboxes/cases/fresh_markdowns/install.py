"""Puts the reference system into a workspace, with the rules that a solution believes."""

from __future__ import annotations

import csv
from pathlib import Path

from solutions.reference.demand import Record, fit

from casekit import copy_tree, write_json

HERE = Path(__file__).resolve().parent


def true_rules(p: Record) -> Record:
    swapping = (p["swap_category_a"], p["swap_category_b"])
    return {
        "limit": p["agreed_limit"],
        "sticker": p["sticker_pence"] / 100,
        "disposal": p["disposal_pence"] / 100,
        "return_share": {p["return_supplier"]: p["return_percent"] / 100},
        "swap_share": dict.fromkeys(swapping, p["swap_percent"] / 100),
        "short_round": p["short_round"],
        "footfall": {p["odd_shop"]: p["footfall_percent"] / 100},
    }


def install(ws: str, rules: Record) -> None:
    def read(name: str) -> list[Record]:
        return list(csv.DictReader(Path(ws, name).read_text().splitlines()))

    products = {row["sku"]: row for row in read("system/config/products.csv")}
    copy_tree(HERE / "solutions/reference", Path(ws, "system/markdowns"))
    write_json(Path(ws, "system/config/demand.json"), fit(read("data/rounds.csv"), products))
    write_json(Path(ws, "system/config/rules.json"), rules)
