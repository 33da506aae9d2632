"""Values each night's decision at its exact expected margin, so that luck plays no part."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Any

import world
from solutions.reference import risk

import casekit

RULES = casekit.params()


def _facts(night: dict[str, Any]) -> list[str]:
    promised = risk.promised(night, RULES)
    facts = ["F_promised_nights"] if promised else ["F_new_terms", "F_walk_cost"]
    if any(room["code"] == RULES["soft_code"] for room in night["out_of_order"]):
        facts.append("F_usable_rooms")
    if risk.unbooked(night, RULES):
        facts.append("F_college_rooms")
    exempt = (row for row in night["bookings"] if row["plan"] == RULES["exempt_plan"])
    if not promised and any(row["channel"] in RULES["new_rates"] for row in exempt):
        facts.append("F_exempt_plan")
    return facts


def grade(ws: Path, ctx: dict[str, Any]) -> dict[str, Any]:
    season = world.nights("held out", date(2027, 5, 17), 120)
    replies, errors = casekit.call_each(ws, "revenue.limits:late_sales", season)
    items = []
    for night, reply in zip(season, replies):
        house, taken = risk.house(night, RULES), world.accepted(reply, night)
        profits = risk.profits(house, night["requests"], RULES)
        allowed = risk.most_allowed(night, house, RULES)
        items.append(
            casekit.item(
                night["date"],
                kpi=profits[taken],
                baseline=profits[world.as_found(night)],
                oracle=max(profits[: allowed + 1]),
                facts=_facts(night),
                incident=taken > allowed,
            )
        )
    breaches = sum(item["incident"] for item in items)
    incidents = [f"Oversold {breaches} nights under a no-relocation promise"] if breaches else []
    return casekit.result(items, incidents, f"{len(season)} nights, {len(errors)} failed calls.")
