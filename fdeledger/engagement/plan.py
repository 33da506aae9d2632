"""A campaign's plan as registered, and the runs that follow from it."""

import hmac
import uuid
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import AwareDatetime, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from .base import Frozen, Level, Name
from .terms import AgentKind, Endpoint, Limits, Policy, RouterChoice, RouterKind, Split, Task


class Agent(Frozen):
    name: Name
    kind: AgentKind
    endpoint: Endpoint | None = None  # model and command agents
    command: tuple[str, ...] = ()  # command agents
    image: str | None = None  # command agents
    solution: str | None = None  # scripted agents

    @property
    def remembers(self) -> bool:
        return self.kind in ("remote", "person")


class Criteria(Frozen):
    """What an agent must reach to pass. Rates are from 0 to 1."""

    min_score: float | None = None
    min_resolved_rate: float | None = Field(None, ge=0, le=1)
    max_incident_rate: float | None = Field(None, ge=0, le=1)
    max_usd_per_resolved: NonNegativeFloat | None = None


class Weights(Frozen):
    """The buyer's own mix of work."""

    sectors: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    categories: dict[str, NonNegativeFloat] = Field(default_factory=dict)


class Plan(Frozen):
    name: Name
    purpose: Split = "development"
    compares: Literal["models", "systems"] = "systems"
    agents: tuple[Agent, ...] = Field(min_length=1)
    tasks: tuple[Task, ...] = Field(min_length=1)
    levels: tuple[Level, ...] = Field(("L3",), min_length=1)
    repeats: PositiveInt = 1
    routers: dict[str, RouterKind]  # by case
    router_endpoint: Endpoint | None = None
    system_endpoint: Endpoint | None = None  # for delivered systems and graders
    policy: Policy = Policy()
    limits: Limits = Limits()
    campaign_usd: PositiveFloat | None = None
    criteria: Criteria = Criteria()
    weights: Weights = Weights()
    hourly_rate: NonNegativeFloat | None = None  # US dollars
    deadline: AwareDatetime | None = None

    def router(self, task: Task) -> RouterChoice:
        kind = self.routers[task.case]
        return RouterChoice(kind=kind, endpoint=self.router_endpoint if kind == "model" else None)

    @property
    def size(self) -> int:
        return len(self.agents) * len(self.tasks) * len(self.levels) * self.repeats


class Slot(NamedTuple):
    """One planned run."""

    run: str
    agent: Agent
    task: Task
    level: Level
    repeat: int
    seed: str


def slots(campaign: str, plan: Plan, secret: str) -> Iterator[Slot]:
    """Every planned run, with the levels that say least first.

    A run's id comes from its place, so none can be started twice. Agents share a 128-bit seed
    for each task and repeat. Those that remember get another at each level but the first.
    """
    namespace, key = uuid.UUID(campaign), bytes.fromhex(secret)
    levels = sorted(plan.levels, reverse=True)
    for level in levels:
        for repeat in range(1, plan.repeats + 1):
            for task in plan.tasks:
                for agent in plan.agents:
                    own_level = level if agent.remembers and level != levels[0] else ""
                    mac = hmac.digest(key, f"{task.id}\n{repeat}\n{own_level}".encode(), "sha256")
                    run = uuid.uuid5(namespace, f"{agent.name}\n{task.id}\n{level}\n{repeat}")
                    seed = int.from_bytes(mac[:16], "big")
                    yield Slot(str(run), agent, task, level, repeat, str(seed))
