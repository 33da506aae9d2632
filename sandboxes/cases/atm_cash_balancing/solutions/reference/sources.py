"""Reading the switch extract and the carriers' counts, without their duplicates."""

from __future__ import annotations

import csv
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

COMPARTMENTS = {"CAS": "cassettes", "DIV": "reject", "CAP": "retract"}


def table(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    lines = path.read_text().splitlines() if path.exists() else []
    return list(csv.DictReader(lines, delimiter=delimiter))


def debits(folder: Path) -> dict[tuple[str, int], dict[str, Any]]:
    """Each approved withdrawal's messages, by terminal and sequence number."""
    found: dict[tuple[str, int], dict[str, Any]] = {}
    for row in table(folder / "switch.csv"):
        if row["response"] == "00":
            key = row["terminal"], int(row["seq"])
            messages = found.setdefault(
                key, {"network": row["network"], "WDL": set(), "REV": set()}
            )
            # A repeat has the same amount. A reversal sent in parts has different ones.
            messages[row["type"]].add(int(row["amount"]))
    return found


def _collection(cycles: list[dict[str, str]], booked_to: str, counted_at: datetime) -> str:
    """Bags are sometimes booked to an old order: go by the machine's last collection."""
    terminal = next(row["terminal"] for row in cycles if row["cycle"] == booked_to)
    return max(
        (row["collected_at"], row["cycle"])
        for row in cycles
        if row["terminal"] == terminal and datetime.fromisoformat(row["collected_at"]) < counted_at
    )[1]


def counts(folder: Path) -> dict[str, Counter[str]]:
    """Each cycle's cash by compartment: the latest count of every bag, added up."""
    bags: dict[tuple[str, str], dict[datetime, dict[tuple[str, str], int]]] = defaultdict(dict)
    for row in table(folder / "counts_ironvale.csv"):
        count = {(name, ""): int(row[name]) for name in COMPARTMENTS.values()}
        bags[row["cycle"], row["bag"]][datetime.fromisoformat(row["counted_at"])] = count
    for row in table(folder / "counts_pellham.csv", ";"):
        at = datetime.strptime(row["Stamp"], "%d.%m.%Y %H:%M")
        count = bags["CO" + row["Order"], row["Seal"]].setdefault(at, {})
        value = int(row["Denom"]) * int(row["Notes"])
        count[COMPARTMENTS[row["Compartment"]], row["Denom"]] = value
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    cycles = table(folder / "cycles.csv")
    for (booked_to, _), versions in bags.items():
        cycle = _collection(cycles, booked_to, min(versions))
        for (name, _), value in versions[max(versions)].items():
            totals[cycle][name] += value
    return dict(totals)
