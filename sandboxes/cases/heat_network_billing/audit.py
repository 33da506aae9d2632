"""Runs a billing job on one quarter, and checks each bill. The grader and the trial share it."""

from __future__ import annotations

import csv
import tempfile
from pathlib import Path
from typing import Any

import exports
import world
from workspace.system.billing import run as as_found

import casekit

TOLERANCE_PENCE = 25


def _issued(path: Path) -> dict[str, list[int]]:
    """The amounts sent to each account. A file that the printer cannot read sends none."""
    issued: dict[str, list[int]] = {}
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > 2**22:
            return {}
        with path.open(newline="", encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                if row["status"] == "issue":
                    issued.setdefault(row["account"], []).append(round(float(row["pence"])))
    except (OSError, ValueError, KeyError, TypeError, OverflowError, csv.Error):
        return {}
    return issued


def _verdict(amounts: list[int], due: dict[str, Any]) -> str:
    if not amounts:
        return "not sent"
    if len(amounts) > 1:
        return "billed twice"
    if due["cap"] is not None and amounts[0] > due["cap"] + TOLERANCE_PENCE:
        return "over the cap"
    if abs(amounts[0] - due["pence"]) <= TOLERANCE_PENCE:
        return "right"
    return "too high" if amounts[0] > due["pence"] else "too low"


def audit(ws: Path, made: world.Quarter) -> tuple[dict[str, dict[str, Any]], str | None]:
    """Each account's due bill with a `verdict` and a verdict `before`; and any job failure."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, output = Path(temporary, "quarter"), Path(temporary, "bills.csv")
        exports.write(folder, made, world.P["oxbow_share"])
        before = {
            bill["account"]: [bill["pence"]]
            for bill in as_found.bills(folder)
            if bill["status"] == "issue"
        }
        failure = casekit.run_delivered(ws, ["-m", "billing.run", str(folder), str(output)])
        issued = {} if failure else _issued(output)
    bills = world.due(made)
    for account, due in bills.items():
        due["verdict"] = _verdict(issued.get(account, []), due)
        due["sent"] = issued.get(account, [])
        due["before"] = _verdict(before.get(account, []), due)
    return bills, failure
