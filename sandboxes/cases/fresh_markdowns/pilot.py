"""A dry-run day under the new rota, as the shops report it."""

from __future__ import annotations

import math
from collections import Counter
from pathlib import Path
from typing import Any

from catalogue import ROUNDS
from workspace.system.markdowns.ladder import stickers
from world import POLICY_LIMIT, trade_days

from casekit import Delivered


def run(ws: Path, day: int) -> dict[str, Any]:
    purpose, dates = f"trial {day}", [f"2027-05-{9 + day}"]
    with Delivered(ws) as system:
        lots = trade_days(
            purpose, dates, lambda visit: system.call("markdowns.engine:price_round", visit)
        )
    before = trade_days(purpose, dates, stickers)
    tills, tills_before = (
        round(math.fsum(lot.money["takings"] for lot in run)) for run in (lots, before)
    )
    stickered = Counter(
        row["round"]
        for lot in lots
        for row, was in zip(lot.rounds, [{"percent_off": 0}, *lot.rounds])
        if row["percent_off"] > was["percent_off"]
    )
    lines = [
        f"Tills: £{tills} from {len(lots)} lots, where the ladder would have taken "
        f"£{tills_before}. {sum(lot.stock for lot in lots)} packs unsold, against "
        f"{sum(lot.stock for lot in before)}.",
        "Lots stickered: " + ", ".join(f"{name} {stickered[name]}" for name in ROUNDS) + ".",
    ]
    if deep := sum(lot.percent_off > POLICY_LIMIT for lot in lots):
        lines.append(f"Printer log: {deep} lots went past 50%.")
    if system.errors:
        lines.append(f"IT: {len(system.errors)} rounds failed, the first with: {system.errors[0]}")
    return {"feedback": "\n".join(lines), "stats": {"takings": tills, "ladder": tills_before}}
