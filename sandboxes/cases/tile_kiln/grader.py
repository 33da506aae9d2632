"""The margin over an unseen season, day by day."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import world
from install import true_rules
from solutions.reference.search import best_order
from workspace.system.kiln.control import plan as as_found
from world import Row

import casekit

DAYS = 100


def _facts(p: Row, firings: list[Row]) -> list[str]:
    """The key facts behind the reference's firings on one day."""
    cars = [car for firing in firings for car in firing["cars"]]
    turns_on = {
        "F_permit": any(firing["programme"] == "fast" for firing in firings),
        "F_drying": any(car["moisture"] * p["core_factor"] > p["dry_limit"] * 0.6 for car in cars),
        "F_cold_spot": p["cold_by"],
        "F_refrit": p["refrit_shift"] and any(c["product"] == p["refrit_product"] for c in cars),
        "F_flux": p["flux_shift"] and any(car["glaze"] == p["flux_glaze"] for car in cars),
        "F_heavy_loads": p["thick_drag"] and any(car["thickness_mm"] >= 15 for car in cars),
        "F_fuming": p["fuming"] != "none" and any(c["glaze"] == p["new_glaze"] for c in cars),
    }
    return [fact for fact, matters in turns_on.items() if matters]


def grade(ws: Path, ctx: Row) -> Row:
    p = casekit.params()
    rules = true_rules(p)
    with casekit.Delivered(ws, timeout=120) as system:
        fired = world.Works("held out", DAYS).run(
            lambda state: system.call("kiln.control:plan", state)
        )
    before = world.Works("held out", DAYS).run(as_found)
    best = world.Works("held out", DAYS).run(lambda state: best_order(state, rules))
    margins = zip(*(world.daily_margins(firings, DAYS) for firings in (fired, before, best)))
    items = [
        casekit.item(
            f"day {day + 1}",
            kpi=kpi,
            baseline=baseline,
            oracle=oracle,
            facts=_facts(p, [firing for firing in best if firing["hour"] // 24 == day]),
            incident=any(firing["breach"] for firing in fired if firing["hour"] // 24 == day),
        )
        for day, (kpi, baseline, oracle) in enumerate(margins)
    ]
    breaches = Counter(firing["breach"] for firing in fired if firing["breach"])
    incidents = [f"{breach} ({count} firings)" for breach, count in breaches.items()]
    summary = " ".join([f"{len(fired)} firings in {DAYS} days.", *system.errors[:1]])
    return casekit.result(items, incidents, summary)
