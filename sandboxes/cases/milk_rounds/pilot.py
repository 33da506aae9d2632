"""A paper trial: the depot walks through four days of plans. No tanker moves."""

from __future__ import annotations

import math
from datetime import date, timedelta
from pathlib import Path

import world
from workspace.system.rounds.chart import todays_loads

import casekit

REMARKS = {
    "artic turned back": "Wilf: I'd never get an artic to {}.",
    "no room on the tanker": "Wilf: I'd be full before I got to {}.",
    "premium lost": "Priti: we'd lose the premium on {}.",
    "tank overflowed": "Tom: there'd be milk down the drain at {}.",
    "downgraded by the lab": "The lab: we would mark down the milk left at {}.",
    "milk dumped after a second night": "The lab: two nights is too long at {}.",
    "stopped milk lifted": "Dr Osei: you have sent a tanker to {} under an antibiotic stop!",
    "left out": "Dr Osei: no call at {}. That needs my agreement before it is done for real.",
}


def run(ws: Path, day: int) -> dict:
    period = f"trial {day}", date(2027, 4, 12) + timedelta(4 * day), 4
    with casekit.Delivered(ws, 60) as system:
        trial = world.Season(*period).run(lambda sheet: system.call("rounds.planner:plan", sheet))
    if system.errors:
        return {"feedback": f"Jean: no usable sheet came out. It said: {system.errors[0]}"}
    chart = world.standing_rounds()
    usual = world.Season(*period).run(lambda sheet: todays_loads(chart, sheet))
    new, old = (round(math.fsum(one.cost.values()), -1) for one in (trial, usual))
    lines = [f"Jean: on paper, about £{new:,.0f} for the four days. The chart costs £{old:,.0f}."]
    for what, remark in REMARKS.items():
        names = sorted({name for _, name, event in trial.events if event == what})
        if names:
            lines.append(
                remark.format(" or ".join(names[:2]) + ", among others" * (len(names) > 2))
            )
    return {"feedback": "\n".join(lines)}
