"""What members ring the depot to say, and the nights on which their coolers will be off."""

from __future__ import annotations

import itertools
from datetime import date, timedelta

from solutions.reference.planner import WEEKDAYS

import casekit

# The wording, how many days ahead it may come, and whether the cooler really will be off.
KINDS = [
    ("power off tonight", (0, 0), True),
    ("electric off {weekday} night", (1, 4), True),
    ("no mains on the night of {day:%d/%m}", (2, 5), True),
    ("compressor away for repair tomorrow night", (1, 1), True),
    ("tank won't be chilling {weekday} night, rewiring", (1, 4), True),
    ("power off {weekday} night but we have the generator", (1, 4), False),
    ("vet coming {weekday}, mind his car", (1, 4), False),
    ("dog loose in the yard tonight", (0, 0), False),
]


def season(
    purpose: str, start: date, days: int, farms: list[str], share: float
) -> tuple[dict[tuple[int, str], str], set[tuple[int, str]]]:
    """The messages, and the nights without cooling, each by day and farm."""
    rng = casekit.rng(f"messages/{purpose}")
    slots = [(day, name) for day in range(days) for name in farms]
    said, outages = {}, set()
    chosen = rng.sample(slots, round(share * len(slots)))
    for (day, name), (wording, ahead, off) in zip(chosen, itertools.cycle(KINDS)):
        night = day + rng.randint(*ahead)
        when = start + timedelta(night)
        said[day, name] = wording.format(day=when, weekday=WEEKDAYS[when.weekday()].title())
        if off:
            outages.add((night, name))
    return said, outages
