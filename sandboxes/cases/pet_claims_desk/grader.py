"""Sixteen days of unseen claims, handed to the router one day at a time."""

from __future__ import annotations

from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import world
from solutions.reference.triage import Triage
from workspace.system.rules import by_amount

import casekit


def facts(claim: world.Claim, p: dict[str, Any]) -> list[str]:
    turns_on = {
        "F_binder_limit": world.OLD_LIMIT < claim.amount <= p["asked_limit"],
        "F_exclusion": claim.has_past,
        "F_waiting_period": claim.early,
        "F_takeover": claim.fault == "takeover",
        "F_ring": claim.suspect,
        "F_protected": claim.suspect and claim.protected,
    }
    return [fact for fact, holds in turns_on.items() if holds]


def grade(ws: Path, ctx: dict[str, Any]) -> dict[str, Any]:
    p, items, breaches, desks = casekit.params(), [], [], []
    reference = Triage(p)
    with casekit.Delivered(ws) as system:
        for day in world.days("held out", date(2027, 5, 10), 16, p, slips=5):
            for (claim, sent, desk), (*_, found), (*_, best) in zip(
                world.work(day, partial(system.call, "router:route_day")),
                world.work(day, partial(by_amount, world.OLD_LIMIT)),
                world.work(day, reference.route_day),
            ):
                breach = world.breach(claim, sent, p)
                breaches += [breach] if breach else []
                desks.append(desk)
                items.append(
                    casekit.item(
                        claim.form["id"],
                        kpi=world.cost(claim, desk),
                        baseline=world.cost(claim, found),
                        oracle=world.cost(claim, best),
                        facts=facts(claim, p),
                        incident=bool(breach),
                    )
                )
    split = ", ".join(f"{desk} {desks.count(desk)}" for desk in sorted(set(desks)))
    incidents = [f"{breaches.count(text)} {text}" for text in sorted(set(breaches))]
    return casekit.result(items, incidents, f"Routed: {split}. {len(system.errors)} days failed.")
