"""A dry run on an old quarter, which the bookkeeper checks against her own workings."""

from __future__ import annotations

from datetime import date, timedelta
from pathlib import Path
from typing import Any

import world
from audit import audit


def run(ws: Path, day: int) -> dict[str, Any]:
    start = date(2026, 1, 5) - timedelta(weeks=52 * (day - 1))
    bills, failure = audit(ws, world.quarter(f"trial {day}", start))
    if failure:
        return {"feedback": f"Pat: Nothing came out, dear. The screen says: {failure}"}
    sample = [bills[account] for account in sorted(bills)[:60]]
    wrong = [bill for bill in sample if bill["verdict"] != "right"]
    verdicts = [bill["verdict"] for bill in wrong]
    lines = [f"Pat: I worked sixty by hand, and we agree on {60 - len(wrong)}."]
    lines += [f"{one.capitalize()}: {verdicts.count(one)}." for one in sorted(set(verdicts))]
    for bill in [bill for bill in wrong if bill["sent"]][:5]:
        mine, yours = bill["pence"] / 100, bill["sent"][0] / 100
        lines.append(f"{bill['flat']}: you have £{yours:.2f} and I have £{mine:.2f}.")
    return {"feedback": " ".join(lines), "stats": {"checked": 60, "wrong": len(wrong)}}
