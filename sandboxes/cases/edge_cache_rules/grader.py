"""Serves two held-out hours under the delivered rules. Each minute is an item."""

from __future__ import annotations

import math
from collections import Counter
from pathlib import Path
from typing import Any

import rulesets
from simulate import INCIDENTS, delivered_rules, serve
from world import Morning

import casekit

MINUTES = 120


def grade(ws: Path, ctx: dict[str, Any]) -> dict[str, Any]:
    morning, rules = Morning("held out", MINUTES * 60), delivered_rules(Path(ws))
    runs = {
        "kpi": serve(morning, rules),
        "baseline": serve(morning, rulesets.as_found(morning.params)),
        "oracle": serve(morning, rulesets.reference(morning.params)),
    }
    items = []
    for minute in range(MINUTES):
        span = slice(minute * 60, minute * 60 + 60)
        items.append(
            casekit.item(
                f"{7 + minute // 60:02}:{minute % 60:02}",
                **{name: math.fsum(one.cost for one in run[span]) for name, run in runs.items()},
                facts=[fact for visit in morning.visits[span] for fact in visit.facts],
                incident=any(one.fault in INCIDENTS for one in runs["kpi"][span]),
            )
        )
    faults = Counter(one.fault for one in runs["kpi"] if one.fault)
    incidents = [f"{faults[name]} {text}." for name, text in INCIDENTS.items() if faults[name]]
    rendering = math.fsum(one.rendering for one in runs["kpi"])
    counts = ", ".join(f"{name} {count}" for name, count in sorted(faults.items())) or "none"
    summary = f"Rendering cost £{rendering:.0f}. Faulty responses: {counts}."
    return casekit.result(items, incidents, summary if rules else "The rules were refused.")
