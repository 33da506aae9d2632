"""A paper trial: the depot walks through four days of plans. No tanker moves."""

from __future__ import annotations

import math
from datetime import date, timedelta
from pathlib import Path

import world
from workspace.system.rounds.chart import todays_loads

import casekit

# What the depot can tell from a plan. Other losses show only in the total.
REMARKS = {
    "artic turned back": "The drivers doubt they'd get that tanker to {}.",
    "no room on the tanker": "The tanker would be full before {}.",
    "tank overflowed": "There'd be milk down the drain at {}.",
    "milk dumped after a second night": "Two nights is too long at {}.",
    "stopped milk lifted": "You have sent a tanker to {} under an antibiotic stop!",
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
    lines = [
        f"Jean: on paper, about £{new:,.0f} in all for four days. The chart costs £{old:,.0f}."
    ]
    for what, remark in REMARKS.items():
        names = sorted({name for _, name, event in trial.events if event == what})
        if names:
            lines.append(
                remark.format(" or ".join(names[:2]) + ", among others" * (len(names) > 2))
            )
    return {"feedback": "\n".join(lines)}
