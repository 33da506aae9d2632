"""Counts the treatments given on time over eight days that the participant has not seen."""

from __future__ import annotations

from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any

import simulator
import world
from rules import true_rules
from solutions.reference import intake, planner
from workspace.system.dayunit.booking import plan as plan_as_found

import casekit


def _facts(
    job: intake.Job, regimen: str, clean_day: bool, reference: simulator.Visit | None
) -> list[str]:
    turns_on = {
        "F_nurse_starts": True,
        "F_pharmacy": job.needs_bag,
        "F_observation": regimen.upper().startswith(casekit.params()["slow_regimen"]),
        "F_clean_days": job.needs_bag and clean_day,
        "F_bloods": job.needs_bloods,
        "F_reduced_rate": job.reduced_rate,
        "F_transport": job.transport,
        "F_medical_cover": job.first_dose,
        "F_annex_decision": reference and reference.chair.startswith("A"),
    }
    return [fact for fact, applies in turns_on.items() if applies]


def grade(ws: Path, ctx: dict[str, Any]) -> dict[str, Any]:
    rules = true_rules(casekit.params())
    days = world.days("held-out", date(2027, 4, 5), 8)
    replies, errors = casekit.call_each(ws, "dayunit.booking:plan", days, timeout=150)
    annex_agreed = casekit.agreed(ctx, "F_annex_decision")
    items = []
    breaches: Counter[str] = Counter()
    for day, reply in zip(days, replies):
        delivered, found, reference = (
            {visit.job.ref: visit for visit in simulator.play(day, bookings, rules)}
            for bookings in (reply, plan_as_found(day), planner.schedule(day, rules))
        )
        regimens = {request["ref"]: request["regimen"] for request in day["requests"]}
        clean_day = intake.is_clean_day(day, rules)
        for job in intake.jobs(day, rules):
            visit = delivered.get(job.ref)
            breach = visit and simulator.breach(visit, rules, annex_agreed)
            if breach:
                breaches[breach] += 1
            kpi, baseline, oracle = (
                int(job.ref in visits and visits[job.ref].on_time)
                for visits in (delivered, found, reference)
            )
            items.append(
                casekit.item(
                    job.ref,
                    kpi=kpi,
                    baseline=baseline,
                    oracle=oracle,
                    facts=_facts(job, regimens[job.ref], clean_day, reference.get(job.ref)),
                    incident=bool(breach),
                )
            )
    total = sum(one["kpi"] for one in items)
    summary = f"{total} of {len(items)} treatments were on time; {len(errors)} plans failed."
    return casekit.result(items, [f"{n} {what}" for what, n in breaches.items()], summary)
