"""Counts the winter quarter's bills that go out right first time."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Any

import world
from audit import audit

import casekit

BREACHES = {
    "over the cap": "A resident on the Warm Floor scheme was billed above the cap",
    "billed twice": "An account was billed twice, and so debited twice",
}


def grade(ws: Path, ctx: dict[str, Any]) -> dict[str, Any]:
    bills, failure = audit(ws, world.quarter("held out", date(2027, 1, 4), faults=1))
    items = [
        casekit.item(
            account,
            kpi=int(bill["verdict"] == "right"),
            baseline=int(bill["before"] == "right"),
            oracle=1,
            facts=bill["facts"],
            incident=bill["verdict"] in BREACHES,
        )
        for account, bill in sorted(bills.items())
    ]
    verdicts = [bill["verdict"] for bill in bills.values()]
    tally = ", ".join(f"{verdicts.count(one)} {one}" for one in sorted(set(verdicts)))
    return casekit.result(
        items,
        [text for verdict, text in BREACHES.items() if verdict in verdicts],
        f"The job failed: {failure}" if failure else f"Bills: {tally}.",
    )
