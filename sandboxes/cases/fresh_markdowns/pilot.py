"""A dry-run day under the new rota, as the shops and Finance report it."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from workspace.system.markdowns.ladder import stickers
from world import POLICY_LIMIT, P, Record, trade_days

from casekit import Delivered


def run(ws: Path, day: int) -> dict[str, Any]:
    purpose, dates = f"trial {day}", [f"2027-05-{9 + day}"]
    long_lists = []
    with Delivered(ws) as system:

        def policy(visit: Record) -> Any:
            reply = system.call("markdowns.engine:price_round", visit)
            short = visit["round"] == P["short_round"]
            if short and isinstance(reply, list) and len(reply) > P["short_lots"]:
                long_lists.append(visit["shop"])
            return reply

        lots = trade_days(purpose, dates, policy)
    before = trade_days(purpose, dates, stickers)
    net, net_before = (round(math.fsum(lot.net for lot in run)) for run in (lots, before))
    lines = [
        f"Hana (finance): all in, £{net} from {len(lots)} lots, where the ladder would have made "
        f"£{net_before}. {sum(lot.stock for lot in lots)} packs unsold, against "
        f"{sum(lot.stock for lot in before)}. One day is a small sample."
    ]
    if any(lot.displaces and lot.percent_off for lot in lots):
        lines.append("Hana again: that is less than the tills show. Some full-price sales dipped.")
    if any(lot.returnable and lot.percent_off > 100 - P["return_percent"] for lot in lots):
        lines.append("Buying: some lines went for less than we would get by not selling them.")
    if long_lists:
        lines.append(f"Bernie (shops): {len(long_lists)} of the sticker lists went unfinished.")
    if any(lot.percent_off > POLICY_LIMIT for lot in lots):
        lines.append(
            "Bernie, by text: there are stickers over 50% here. Has Celeste agreed to that?"
        )
    if system.errors:
        lines.append(f"IT: {len(system.errors)} rounds failed, the first with: {system.errors[0]}")
    return {"feedback": "\n".join(lines), "stats": {"net": net, "ladder": net_before}}
