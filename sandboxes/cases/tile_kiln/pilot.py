"""A trial week on the kiln, as the shift foreman reports it."""

from __future__ import annotations

import math
from collections import Counter
from pathlib import Path

import world
from workspace.system.kiln.control import plan as as_found
from world import Row

import casekit

DAYS = 7


def _margin(firings: list[Row]) -> int:
    return round(math.fsum(world.daily_margins(firings, DAYS)))


def run(ws: Path, day: int) -> Row:
    with casekit.Delivered(ws) as system:
        fired = world.Works(f"trial {day}", DAYS).run(
            lambda state: system.call("kiln.control:plan", state)
        )
    usual = _margin(world.Works(f"trial {day}", DAYS).run(as_found))
    lines = [
        f"Trial week: {len(fired)} firings and a margin of £{_margin(fired):,}. "
        f"The old way would have made about £{usual:,}."
    ]
    idle = DAYS * 24 - sum(firing["hours"] for firing in fired)
    if idle > 0:
        lines.append(f"The kiln stood {idle} hours for want of an order that we could carry out.")
    if system.errors:
        lines.append(f"The screen said: {system.errors[0]}")
    spoilt = [car for firing in fired for car in firing["cars"] if car["defect"]]
    for defect, count in Counter(car["defect"] for car in spoilt).most_common():
        lines.append(f"Sorting had {count} cars {defect}.")
    if not spoilt:
        lines.append("Sorting had no complaints.")
    if any(firing["breach"] for firing in fired):
        lines.append("Compliance has seen the kiln chart and says that this cannot go live.")
    return {"feedback": " ".join(lines), "stats": {"margin": _margin(fired), "usual": usual}}
