"""A fortnight in shadow: the night manager reports what the limits would have done."""

from __future__ import annotations

from datetime import date, timedelta
from pathlib import Path
from typing import Any

import world
from solutions.reference import risk

import casekit

RULES = casekit.params()


def run(ws: Path, day: int) -> dict[str, Any]:
    nights = world.nights(f"trial {day}", date(2027, 3, 22) + timedelta(weeks=2 * day), 14)
    replies, errors = casekit.call_each(ws, "revenue.limits:late_sales", nights)
    rng = casekit.rng(f"arrivals/{day}")
    lines, walked, empty, breached = [], 0, 0, False
    for night, reply in zip(nights, replies):
        house, taken = risk.house(night, RULES), world.accepted(reply, night)
        came = house.unbooked + house.held - len(world.absent(rng, night, RULES))
        came += sum(rng.random() >= house.late_rate for _ in range(taken))
        over = came - house.usable
        walked, empty = walked + max(0, over), empty + max(0, -over)
        breached |= taken > risk.most_allowed(night, house, RULES)
        outcome = f"{over} to walk" if over > 0 else f"{-over} empty"
        lines.append(f"{night['date']}: took {taken}, {outcome}")
    lines.append(f"That is {walked} guests out on the pavement and {empty} beds cold.")
    if errors:
        lines.append(f"It fell over {len(errors)} times, and we stopped selling: {errors[0]}")
    if breached:
        lines.append("You went over the house on a night that is ringed in the sales diary.")
    feedback = "\n".join(["Night log, shadow fortnight (Obi):", *lines])
    return {"feedback": feedback, "stats": {"walked": walked, "empty": empty}}
