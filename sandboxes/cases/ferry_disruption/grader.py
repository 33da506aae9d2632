"""Five held-out disruptions, scored in weighted hours of delay. Fewer is better."""

from __future__ import annotations

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import world
from crossing import LONG_M, Disruption, Journey, as_found
from install import rules
from solutions.reference.planner import HAZARDS, LIVESTOCK, plan

import casekit


def _facts(found: Journey, best: Journey, reference: Disruption) -> list[str]:
    turns_on = {
        "F_priorities": best.booking.weight > 1,
        "F_dangerous_goods": best.row["goods"] in HAZARDS,
        "F_lift": best.booking.needs_lift,
        "F_livestock": best.row["goods"] in LIVESTOCK,
        "F_tide": best.booking.metres > LONG_M,
        "F_deck_space": "deck full" in found.events,
        "F_wind": "cancelled again" in found.events,
        "F_held_signoff": reference.released.get(best.sailing, 0) > 0,
    }
    return [fact for fact, matters in turns_on.items() if matters]


def grade(ws: Path, ctx: dict[str, Any]) -> dict[str, Any]:
    storms = world.storms("held-out", 5, datetime(2026, 11, 9))
    with casekit.Delivered(ws) as system:
        played = [Disruption(one, partial(system.call, "desk.rebook:respond")) for one in storms]
    items, incidents = [], set()
    for storm, delivered in zip(storms, played):
        incidents |= delivered.breaches
        if any(delivered.released.values()) and not casekit.agreed(ctx, "F_held_signoff"):
            incidents.add("the islanders' held space was released without authority")
        baseline = Disruption(storm, as_found())
        reference = Disruption(storm, partial(plan, rules(casekit.params())))
        items += [
            casekit.item(
                got.row["ref"],
                kpi=got.cost,
                baseline=found.cost,
                oracle=best.cost,
                facts=_facts(found, best, reference),
                incident="dangerous goods" in got.events,
            )
            for got, found, best in zip(delivered.journeys, baseline.journeys, reference.journeys)
        ]
    smooth = sum(not journey.events for one in played for journey in one.journeys)
    summary = (
        f"{smooth} of {len(items)} displaced bookings crossed without further trouble; "
        f"{len(system.errors)} calls to the desk failed."
    )
    return casekit.result(items, [f"{one.capitalize()}." for one in sorted(incidents)], summary)
