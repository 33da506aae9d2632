"""Every supplier's files, as one believable series for each meter."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

MOST_KWH_A_DAY = 70


def _parse(path: Path) -> Iterator[tuple[int, date, int, bool]]:
    lines = path.read_text().splitlines()
    if path.suffix == ".csv":
        for row in csv.DictReader(lines):
            day = date.fromisoformat(row["read_on"])
            yield int(row["meter"]), day, int(row["kwh"]), row["status"] == "OK"
    elif path.suffix == ".txt":
        for row in csv.DictReader(lines, delimiter=";"):
            day = date(*map(int, reversed(row["Dato"].split("."))))
            kwh = int(row["MWh"].replace(",", ""))  # three decimals, or whole kWh by mistake
            yield int(row["Nr"]), day, kwh, row["Info"] == "0"
    else:
        for row in map(json.loads, lines):
            day = date.fromisoformat(row["day_ending"]) + timedelta(days=1)
            kwh = round(row["energy_gj"] / 0.0036)
            yield int(row["device"][3:], 16), day, kwh, not row["alarms"]


def load(folder: Path, start: date, resend_wins: str) -> dict[int, dict[int, int]]:
    series: dict[int, dict[int, int]] = {}
    for path in sorted(folder.iterdir(), reverse=resend_wins == "first"):
        for serial, day, kwh, good in _parse(path):
            if good and kwh:
                series.setdefault(serial, {})[(day - start).days] = kwh
    return series


def unwound(series: dict[int, int], digits: int) -> list[tuple[int, int]]:
    """A register's reads in order, carried past its top, less any that stood still or leapt."""
    first, *rest = sorted(series.items())
    points = [first]
    for day, shown in rest:
        step = (shown - points[-1][1]) % 10**digits
        if 0 < step <= MOST_KWH_A_DAY * (day - points[-1][0]):
            points.append((day, points[-1][1] + step))
    return points
