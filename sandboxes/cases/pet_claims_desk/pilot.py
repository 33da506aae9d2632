"""A shadow run on three days' post. The desks can only report on what they were sent."""

from __future__ import annotations

from collections import Counter
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import world

import casekit


def run(ws: Path, day: int) -> dict[str, Any]:
    p = casekit.params()
    post = world.days(f"trial {day}", date(2027, 4, 19) + timedelta(3 * day), 3, p, slips=2)
    with casekit.Delivered(ws) as system:
        route = partial(system.call, "router:route_day")
        worked = [one for batch in post for one in world.work(batch, route)]
    sent = Counter(desk for *_, desk in worked)
    hits = Counter(desk for claim, _, desk in worked if world.finding(claim, desk))
    lines = [
        f"Kaz here. Of {len(worked)} claims, {sent['fast_pay']} would have been paid on the spot.",
        f"My lot got {sent['handler']} and stopped {hits['handler']}.",
        f"Dr Achebe got {sent['vet_review']} and declined {hits['vet_review']}.",
        f"Morag got {sent['investigation']} and stopped {hits['investigation']}.",
    ]
    if sent["overflow"]:
        lines.append(f"{sent['overflow']} bounced back to us: desk full, or no route given.")
    breaches = Counter(world.breach(claim, to, p) for claim, to, _ in worked)
    lines += [f"Good job it was a shadow run: {n} {text}." for text, n in breaches.items() if text]
    if system.errors:
        lines.append(f"The screen said: {system.errors[0]}")
    return {"feedback": "\n".join(lines), "stats": dict(sent)}
