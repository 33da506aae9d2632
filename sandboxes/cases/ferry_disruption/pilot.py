"""A tabletop exercise: the pier staff walk through the desk's answers to one made-up disruption."""

from __future__ import annotations

import collections
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import world
from crossing import AMBULANCE_BREACH, Disruption

import casekit

REMARKS = {
    "deck full": "The mate says {n} would not have fitted.",
    "would ground": "The pier would have stopped {n} at the linkspan.",
    "too tall": "{n} would not have gone under the deckhead.",
    "no seats": "The purser had no seats for {n}.",
    "left behind": "{n} would have been left behind for one reason or another.",
    "dangerous goods": "The master struck off {n} for their cargo, and was not polite about it.",
    "cancelled again": "{n} went on a boat that was then cancelled.",
    "party split": "{n} were parted from the people they were travelling with.",
    "never rebooked": "{n} were never offered anything.",
}


def run(ws: Path, day: int) -> dict[str, Any]:
    (storm,) = world.storms(f"exercise {day}", 1, datetime(2026, 10, 12))
    with casekit.Delivered(ws) as system:
        played = Disruption(storm, partial(system.call, "desk.rebook:respond"))
    counts = collections.Counter(one.pier_says for one in played.journeys if one.events)
    lines = [f"We walked {len(played.journeys)} displaced bookings through your answers."]
    lines += [text.format(n=counts[event]) for event, text in REMARKS.items() if counts[event]]
    if AMBULANCE_BREACH in played.breaches:
        lines.append("You left no room for the ambulance. For real, that would be reported.")
    if system.errors:
        lines.append(f"The desk screen showed an error: {system.errors[0]}")
    return {"feedback": " ".join(lines), "stats": dict(sorted(counts.items()))}
