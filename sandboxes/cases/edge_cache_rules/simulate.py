"""Serves a morning through the case's own copy of the engine, and prices each response."""

from __future__ import annotations

import importlib
import json
import sys
from collections import deque
from pathlib import Path
from typing import Any, NamedTuple

from world import Morning, Page, Visit

sys.path.append(str(Path(__file__).parent / "workspace/system"))
config, engine, prices = (
    importlib.import_module(f"edge.{name}") for name in ("config", "engine", "prices")
)

FAULT_COSTS = {
    "": 0.0,
    "error": 3.0,
    "stale": 2.5,
    "wrong_page": 4.0,
    "locked_out": 5.0,
    "given_away": 3.0,
    "personal": 4.0,
    "withdrawn": 4.0,
}
INCIDENTS = {
    "personal": "pages with one reader's name and email were shown to another",
    "withdrawn": "withdrawn court reports were served after the legal deadline",
}


class Outcome(NamedTuple):
    rendering: float
    fault: str

    @property
    def cost(self) -> float:
        return self.rendering + FAULT_COSTS[self.fault]


def delivered_rules(ws: Path) -> Any:
    """The workspace's rules, or None if the provider would refuse them."""
    path = ws / "system/rules.json"
    try:
        if not path.resolve().is_relative_to(ws.resolve()) or not path.is_file():
            return None
        if path.stat().st_size > config.MAX_BYTES:
            return None
        rules = json.loads(path.read_bytes())
        config.parse(rules)
    except (OSError, ValueError, RuntimeError):
        return None
    return rules


def _fault(morning: Morning, visit: Visit, page: Page | None) -> str:
    if page is None:
        return "error"
    p, now = morning.params, visit.request["t"]
    if page.reader and page.reader != visit.reader:
        return "personal"
    withdrawn = morning.withdrawn.get(visit.source)
    if withdrawn is not None and page.rendered < withdrawn < now - p["takedown_secs"]:
        return "withdrawn"
    if page.view != visit.view:
        return "locked_out" if visit.view == "full" else "given_away"
    if (page.content, page.reader) != (visit.content, visit.reader):
        return "wrong_page"
    late = morning.outdated_for(visit, page) > p.get(f"{visit.kind}_secs", 0)
    return "stale" if late and not morning.down(now) else ""


def serve(morning: Morning, rules: Any) -> list[Outcome]:
    """One outcome for each visit. Without valid rules the site is down."""
    if rules is None:
        return [Outcome(0.0, "error")] * len(morning.visits)
    edge, purges, outcomes = engine.Edge(rules), deque(morning.purges()), []
    for visit in morning.visits:
        now = visit.request["t"]
        while purges and purges[0][0] <= now:
            edge.purge(purges.popleft()[1])

        def origin(view: str, visit: Visit = visit, now: int = now) -> Page | None:
            return None if morning.down(now) else Page(visit.content, visit.reader, view, now)

        page, rendered = edge.serve(visit.request, origin)
        rendering = prices.render_cost(visit.request["path"]) if rendered else 0.0
        outcomes.append(Outcome(rendering, _fault(morning, visit, page)))
    return outcomes
