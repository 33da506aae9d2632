"""The most that a campaign can spend on models other than its agents' own."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Literal

from fdeledger.engagement.base import Frozen
from fdeledger.engagement.plan import Plan
from fdeledger.engagement.terms import Endpoint
from sandboxes import gateway
from sandboxes.case import Case
from sandboxes.gateway import provider
from sandboxes.gateway.systems import GRADER_ALLOWANCE
from sandboxes.routers.model import ALLOWANCE as ROUTER_ALLOWANCE
from sandboxes.world import draw

Purpose = Literal["routing", "delivered systems", "graders"]

_ASKS_A_MODEL = re.compile(rb"^[ \t]*(from|import( [\w, ]*)?) (llm|judge)\b", re.MULTILINE)


class Overhead(Frozen):
    purpose: Purpose
    model: str
    runs: int
    most_usd: float | None  # None if the model has no price


def _judged_steps(case: Case) -> int:
    """How often in a run the case's own code gets an allowance: at grading, and at each trial."""
    asking = {
        path
        for path, (_, code) in case.files.items()
        if path.endswith(".py") and _ASKS_A_MODEL.search(code)
    }
    if "pilot.py" in case.files and asking - {"grader.py"}:
        return 1 + draw(case, next(iter(case.variants)), "0").script.pilot.max_runs
    return int(bool(asking))


def of(plan: Plan, cases: Collection[Case]) -> Iterator[Overhead]:
    """Every run using all its allowances, once. A step that is tried again can cost more."""
    tasks, runs_a_task = Counter(task.case for task in plan.tasks), plan.size // len(plan.tasks)
    routed = {c.id: ROUTER_ALLOWANCE.usd for c in cases if plan.routers[c.id] == "model"}
    offered = {
        c.id: c.settings.dev_llm_usd + c.settings.prod_llm_usd for c in cases if c.settings.llm
    }
    judged = {c.id: steps * GRADER_ALLOWANCE.usd for c in cases if (steps := _judged_steps(c))}
    uses: list[tuple[Purpose, Endpoint | None, dict[str, float]]] = [
        ("routing", plan.router_endpoint, routed),
        ("delivered systems", plan.system_endpoint, offered),
        ("graders", plan.system_endpoint or gateway.configured("system"), judged),
    ]
    for purpose, endpoint, usd_a_run in uses:
        if endpoint and usd_a_run:
            most = runs_a_task * math.fsum(tasks[case] * usd for case, usd in usd_a_run.items())
            yield Overhead(
                purpose=purpose,
                model=endpoint.model,
                runs=runs_a_task * sum(tasks[case] for case in usd_a_run),
                most_usd=most if provider.connect(endpoint).prices else None,
            )
