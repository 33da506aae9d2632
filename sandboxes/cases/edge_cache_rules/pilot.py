"""An hour on the staff mirror, reported as the desks would report it."""

from __future__ import annotations

import math
from collections import Counter
from pathlib import Path
from typing import Any

import rulesets
from simulate import delivered_rules, serve
from world import Morning

REPORTS = {
    "personal": "Reader care, alarmed: testers saw somebody else's name and email on a page.",
    "withdrawn": "Legal: a withdrawn court report stayed up too long. That must not happen live.",
    "locked_out": "Reader care: {many} people who say they should have access hit the paywall.",
    "given_away": "Subscriptions: {many} premium reads went to people who have not paid.",
    "wrong_page": "Reader care: {many} testers got the wrong version of a page.",
    "stale": "News desk: {many} sightings of pages that were out of date, mostly {where}.",
    "error": "Platform: {many} error pages while the origin was down.",
}
PLACES = {"story": "stories", "front": "fronts", "live": "live blogs"}


def run(ws: Path, day: int) -> dict[str, Any]:
    rules = delivered_rules(Path(ws))
    if rules is None:
        return {"feedback": "Platform: the provider refused rules.json. Try replay.py on it first."}
    morning = Morning(f"trial {day}", 3600)
    outcomes = serve(morning, rules)
    now, before = (
        math.fsum(one.rendering for one in served)
        for served in (outcomes, serve(morning, rulesets.as_found(morning.params)))
    )
    lines = [f"Platform: the hour's rendering cost £{now:.0f}; the old rules cost £{before:.0f}."]
    for fault, report in REPORTS.items():
        kinds = [visit.kind for visit, one in zip(morning.visits, outcomes) if one.fault == fault]
        if kinds:
            many = "a few" if len(kinds) < 20 else "dozens of" if len(kinds) < 120 else "many"
            where = PLACES.get(Counter(kinds).most_common(1)[0][0])
            lines.append(report.format(many=many, where=where))
    return {"feedback": "\n".join(lines if len(lines) > 1 else [*lines, "Nobody complained."])}
