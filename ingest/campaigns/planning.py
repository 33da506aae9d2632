"""From a written plan to a pinned one, and what it would take to carry out."""

import functools
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from fdeledger.engagement.base import Frozen, Level
from fdeledger.engagement.plan import Agent, Plan
from fdeledger.engagement.terms import RouterChoice, Split, Task
from fdeledger.errors import Invalid, NotFound, unknown
from sandboxes import gateway, plays, routers
from sandboxes.case import Case, library_ids
from sandboxes.gateway import provider
from sandboxes.world import draw

from .. import own_cases
from . import overhead, plan_file
from .plan_file import PlanFile

MAX_RUNS = 20_000
ENOUGH_TASKS = 30
# For the warning on size: a supposed spread of two agents' difference from task to task, and the
# standard errors that a gap must span to be found four times in five at the 5% level.
_SPREAD, _STANDARD_ERRORS = 0.3, 2.8


class Draft(NamedTuple):
    """A plan, with the cases that it pins."""

    plan: Plan
    cases: Mapping[str, Case]


def _named(
    org: str, names: Sequence[str] | None, folder: Path | None, first_variants: bool
) -> Iterator[tuple[Case, str]]:
    """Each case and variant that `case`, `case/variant` or a folder stands for. None is all."""
    known = {*library_ids(), *(case.id for case in own_cases.listing(org))}

    @functools.cache
    def find(name: str) -> Case | None:
        if folder and name not in known and (folder / name / "engagement.json").is_file():
            return Case.from_folder(folder / name)
        return None if "/" in name else own_cases.find(org, name)

    for name in sorted(known) if names is None or names == ("all",) else names:
        first, _, variant = name.rpartition("/")
        if case := find(name):
            yield from ((case, one) for one in list(case.variants)[: 1 if first_variants else None])
        elif first.strip(".") and (case := find(first)):
            yield case, variant
        else:
            raise Invalid(f"tasks: {name!r} is not a case, a case/variant or a case's folder.")


def _select(
    written: PlanFile, named: Iterable[tuple[Case, str]]
) -> tuple[list[Task], dict[str, Case]]:
    tasks: dict[str, Task] = {}
    cases: dict[str, Case] = {}
    for case, variant in named:
        if cases.setdefault(case.id, case).digest != case.digest:
            raise Invalid(f"tasks: two different cases are named {case.id}.")
        task = case.task(variant)
        tasks[task.id] = task
    chosen = list(tasks.values())
    filters = {
        "sector": written.sectors,
        "variant": written.variants,
        "category": written.categories,
        "split": (written.split,) if written.split else (),
    }
    for field, wanted in filters.items():
        if wanted:
            kept = set(_spelt(field, wanted, chosen))
            chosen = [task for task in chosen if getattr(task, field) in kept]
    return chosen, {task.case: cases[task.case] for task in chosen}


def _spelt(field: str, wanted: Iterable[str], tasks: Sequence[Task]) -> Iterator[str]:
    """These values of a field as the tasks spell them. One that no task has is refused."""
    present = {value.casefold(): value for task in tasks if (value := getattr(task, field))}
    for value in wanted:
        if value.casefold() not in present:
            raise unknown(f"{field}", value, sorted(present.values()))
        yield present[value.casefold()]


def _purpose(written: PlanFile, agents: Sequence[Agent], tasks: Sequence[Task]) -> Split:
    held_back = next((task.id for task in tasks if task.split == "acceptance"), None)
    remembers = next((agent.name for agent in agents if agent.remembers), None)
    if held_back and remembers and written.purpose == "development":
        raise Invalid(
            f"{remembers} can remember, so it may not practise on {held_back}, an acceptance "
            'variant. Set split = "development" or purpose = "acceptance".'
        )
    implied = written.split == "acceptance" or (held_back and remembers)
    return written.purpose or ("acceptance" if implied else "development")


def _require_sound(written: PlanFile, agents: Sequence[Agent], cases: Iterable[Case]) -> None:
    name, count = Counter(agent.name for agent in agents).most_common(1)[0]
    if count > 1:
        raise Invalid(f"{count} agents are named {name!r}. Give each a name of its own.")
    for case in cases:
        for level in set(written.levels) - set(case.levels):
            raise unknown(f"level of {case.id}", level, case.levels)
        known = plays.solutions(case)
        for solution in {agent.solution for agent in agents if agent.solution} - known.keys():
            raise unknown(f"solution of {case.id}", solution, known)


def _pin(name: str, written: PlanFile, named: Iterable[tuple[Case, str]]) -> Draft:
    agents = tuple(entry.agent() for entry in written.agents)
    tasks, cases = _select(written, named)
    _require_sound(written, agents, cases.values())
    own_loop = [agent for agent in agents if agent.kind not in ("model", "scripted")]
    if written.compares == "models" and own_loop:
        raise Invalid(
            f'compares = "models" means one loop, tools and limits for all, but {own_loop[0].name} '
            f'is a {own_loop[0].kind} agent. Set compares = "systems".'
        )
    only_models = not own_loop and any(agent.kind == "model" for agent in agents)
    chosen = {case.id: _router(written, case) for case in cases.values()}
    calls_a_model = any(case.settings.llm for case in cases.values())
    weights = {
        kind: dict(zip(_spelt(field, given, tasks), given.values(), strict=True))
        for kind, field in (("sectors", "sector"), ("categories", "category"))
        if (given := getattr(written.weights, kind))
    }
    if not all(any(mix.values()) for mix in weights.values()):
        raise Invalid("weights: at least one must be above zero.")
    settings = {field: value for field, value in written if field in Plan.model_fields} | {
        "name": written.name or PurePath(name).stem,
        "purpose": _purpose(written, agents, tasks),
        "compares": written.compares or ("models" if only_models else "systems"),
        "agents": agents,
        "tasks": tasks,
        "levels": tuple(dict.fromkeys(written.levels)),
        "routers": {case: router.kind for case, router in chosen.items()},
        "router_endpoint": next((one.endpoint for one in chosen.values() if one.endpoint), None),
        "system_endpoint": written.system_endpoint
        or (gateway.configured("system") if calls_a_model else None),
        "weights": weights,
    }
    plan = Plan.model_validate(settings)
    endpoints = plan.router_endpoint, plan.system_endpoint, *(one.endpoint for one in agents)
    for endpoint in filter(None, endpoints):
        gateway.check_written(endpoint)
    if plan.size > MAX_RUNS:
        raise Invalid(f"This is {plan.size:,} runs. A campaign holds {MAX_RUNS:,} at most.")
    return Draft(plan, cases)


def _router(written: PlanFile, case: Case) -> RouterChoice:
    if written.router_endpoint:
        if written.router not in (None, "model"):
            raise Invalid(f"The {written.router} router takes no router_endpoint.")
        return RouterChoice(kind="model", endpoint=written.router_endpoint)
    if written.router:
        return routers.choose(written.router)
    return routers.default(draw(case, next(iter(case.variants)), "0").script)


def draft(
    org: str, name: str, written: PlanFile, folder: Path | None = None, first_variants: bool = False
) -> Draft:
    """Pin a plan's cases. Only with `folder`, which a server never gives, may it name paths."""
    try:
        return _pin(name, written, _named(org, written.tasks, folder, first_variants))
    except (Invalid, NotFound) as error:
        raise Invalid(f"{name}: {error}") from None


def read_plan(org: str, name: str, toml_text: str) -> Plan:
    return draft(org, name, plan_file.parse(name, toml_text)).plan


class AgentEstimate(Frozen):
    name: str
    kind: str
    runs: int
    most_usd: float | None  # None where we do not meter it, or its model has no price


class DryRun(Frozen):
    name: str
    runs: int
    agents: tuple[AgentEstimate, ...]
    tasks: tuple[str, ...]
    levels: tuple[Level, ...]
    repeats: int
    overheads: tuple[overhead.Overhead, ...]
    most_usd: float  # of all that has a price, agents and overheads together
    warnings: tuple[str, ...]


def _warnings(plan: Plan, unpriced: Sequence[str]) -> Iterator[str]:
    if len(plan.agents) > 1 and len(plan.tasks) < ENOUGH_TASKS:
        gap = _STANDARD_ERRORS * _SPREAD / math.sqrt(len(plan.tasks))
        yield (
            f"Too few tasks to tell close agents apart: with {len(plan.tasks)}, a gap in score "
            f"under about {gap:.2f} may well be missed. More tasks help more than more repeats."
        )
    for name in unpriced:
        yield (
            f"{name} has no known price, so no limit in dollars holds it. Each run stops at "
            f"{plan.limits.tokens:,} tokens. Give its prices to have its spend counted."
        )
    if any(agent.remembers for agent in plan.agents) and not plan.deadline:
        yield "There is no deadline: runs that nobody claims keep the campaign open."


def dry_run(plan: Plan, cases: Collection[Case]) -> DryRun:
    """The runs, and the most that they can cost. Nothing is registered, and no model is called."""
    each = plan.size // len(plan.agents)

    def most(agent: Agent) -> float | None:
        if agent.endpoint:
            return each * plan.limits.usd if provider.connect(agent.endpoint).prices else None
        return None if agent.remembers else 0

    agents = [
        AgentEstimate(name=a.name, kind=a.kind, runs=each, most_usd=most(a)) for a in plan.agents
    ]
    unpriced = [a.name for a in plan.agents if a.endpoint and most(a) is None]
    warnings = list(_warnings(plan, unpriced))
    overheads = tuple(overhead.of(plan, cases))
    total = math.fsum(one.most_usd or 0 for one in agents)
    total += math.fsum(one.most_usd or 0 for one in overheads)
    if plan.campaign_usd and plan.campaign_usd < total:
        total = plan.campaign_usd
        warnings.append(
            "campaign_usd may be spent before every run has been played. Calls under way at that "
            "point, and the grading of open runs, come on top."
        )
    warnings += [
        f"{one.model}, the model for {one.purpose}, has no known price. Only a limit on its calls "
        "holds it. Give its prices to have its spend counted."
        for one in overheads
        if one.most_usd is None
    ]
    if not plan.system_endpoint and (offered := [case.id for case in cases if case.settings.llm]):
        warnings.append(
            f"In {', '.join(offered)} the delivered system may call a model, but none is set, so "
            "its calls will fail. Give [system_endpoint], or set FDELEDGER_SYSTEM_MODEL."
        )
    return DryRun(
        name=plan.name,
        runs=plan.size,
        agents=tuple(agents),
        tasks=tuple(task.id for task in plan.tasks),
        levels=plan.levels,
        repeats=plan.repeats,
        overheads=overheads,
        most_usd=total,
        warnings=tuple(warnings),
    )
