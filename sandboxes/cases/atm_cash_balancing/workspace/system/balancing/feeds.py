"""Readers for the files in a batch. Journals are archived, but nothing reads them yet."""

import csv
from pathlib import Path


def table(batch, name):
    with open(Path(batch, name), newline="") as file:
        return list(csv.DictReader(file))


def counted(batch):
    """Cash returned by the carrier, by cycle."""
    return {
        row["cycle"]: int(row["cassettes"]) + int(row["reject"]) + int(row["retract"])
        for row in table(batch, "counts_ironvale.csv")
    }


def movements(batch):
    """Approved switch messages as (time, signed amount), by terminal."""
    found = {}
    for row in table(batch, "switch.csv"):
        if row["response"] == "00":
            amount = int(row["amount"]) * (-1 if row["type"] == "REV" else 1)
            found.setdefault(row["terminal"], []).append((row["received"], amount))
    return found
