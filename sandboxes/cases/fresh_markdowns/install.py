"""Puts the reference system into a workspace, with the rules that a solution believes."""

from __future__ import annotations

from pathlib import Path

from world import DEMAND, Record

from casekit import copy_tree, write_json

HERE = Path(__file__).resolve().parent


def true_rules(p: Record) -> Record:
    swapping = (p["swap_category_a"], p["swap_category_b"])
    return {
        "limit": p["agreed_limit"],
        "sticker": p["sticker_pence"] / 100,
        "disposal": p["disposal_pence"] / 100,
        "return_share": {p["return_supplier"]: p["return_percent"] / 100},
        "return_packs": p["return_packs"],
        "swap_share": dict.fromkeys(swapping, p["swap_percent"] / 100),
        "bare_shops": [p["bare_shop_a"], p["bare_shop_b"]],
        "short_round": p["short_round"],
        "short_lots": p["short_lots"],
        "footfall": {p["odd_shop"]: p["footfall_percent"] / 100},
    }


def install(ws: str, rules: Record) -> None:
    """The demand model is the true one, which a fit to the history can only approach."""
    copy_tree(HERE / "solutions/reference", Path(ws, "system/markdowns"))
    write_json(Path(ws, "system/config/demand.json"), DEMAND)
    write_json(Path(ws, "system/config/rules.json"), rules)
