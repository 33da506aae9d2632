"""A dry run on an old quarter, which the bookkeeper checks against her own workings."""

from __future__ import annotations

from datetime import date, timedelta
from pathlib import Path
from typing import Any

import world
from audit import audit

REMARKS = {
    "F_cap": "several have a support code, and Nasreen would want a word about those",
    "F_meter_lot": "a good few share a meter lot, and Wojtek has the bench results",
    "F_resends": "some had the closing read sent twice, which is Linnea's department",
    "F_day_weights": "some needed use shared out between reads, and I do that the members' way",
}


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
    for fact, remark in REMARKS.items():
        touched = [bill["verdict"] != "right" for bill in sample if fact in bill["facts"]]
        if sum(touched) >= max(3, 0.6 * len(touched)):
            lines.append(f"Of the wrong ones, {remark}.")
    if sum(not bill["facts"] for bill in wrong) > 1:
        lines.append("Some are wrong for no reason I can see. Are you reading every file properly?")
    return {"feedback": " ".join(lines), "stats": {"checked": 60, "wrong": len(wrong)}}
