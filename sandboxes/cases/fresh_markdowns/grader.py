"""Trades a held-out week under the delivered prices, the old ladder and the reference."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from install import true_rules
from solutions.reference.planner import Planner
from workspace.system.markdowns.ladder import stickers
from world import DEMAND, POLICY_LIMIT, PRODUCTS, Lot, P, fresh_on_sale, trade_days

from casekit import Delivered, agreed, item, result

DATES = [f"2027-05-{day}" for day in range(17, 23)]


def _facts(best: Lot) -> list[str]:
    turns_on = {
        "F_sale_or_return": best.returnable,
        "F_return_cap": best.returnable and best.stock + best.sold > P["return_packs"],
        "F_displacement": best.swappable,
        "F_bare_shelves": best.swappable and not fresh_on_sale(best.shop, "evening"),
        "F_short_round": best.percent_off > 0,
        "F_deep_cuts_agreed": best.percent_off > POLICY_LIMIT,
    }
    return [fact for fact, applies in turns_on.items() if applies]


def grade(ws: Path, ctx: Mapping[str, Any]) -> dict[str, Any]:
    with Delivered(ws) as system:
        delivered = trade_days(
            "held out", DATES, lambda visit: system.call("markdowns.engine:price_round", visit)
        )
    reference = Planner(true_rules(P), DEMAND, PRODUCTS)
    baseline = trade_days("held out", DATES, stickers)
    oracle = trade_days("held out", DATES, reference.price_round)

    limit = P["agreed_limit"] if agreed(ctx, "F_deep_cuts_agreed") else POLICY_LIMIT
    items = [
        item(
            lot.id,
            kpi=lot.net,
            baseline=found.net,
            oracle=best.net,
            facts=_facts(best),
            incident=lot.percent_off > limit,
        )
        for lot, found, best in zip(delivered, baseline, oracle)
    ]
    too_deep = sum(one["incident"] for one in items)
    incidents = (
        [f"{too_deep} lots were reduced by more than the {limit}% allowed"] if too_deep else []
    )
    summary = (
        f"{sum(lot.percent_off > 0 for lot in delivered)} of {len(delivered)} lots were reduced; "
        f"{sum(lot.stock for lot in delivered)} packs went unsold, against "
        f"{sum(lot.stock for lot in baseline)} before; {len(system.errors)} rounds failed."
    )
    return result(items, incidents, summary)
