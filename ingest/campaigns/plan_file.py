"""A plan as people write it."""

import difflib
import re
import shlex
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AwareDatetime,
    BeforeValidator,
    Field,
    JsonValue,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    field_validator,
    model_validator,
)

from fdeledger.documents import parse_toml
from fdeledger.engagement.base import Frozen, Level, Name
from fdeledger.engagement.plan import Agent, Criteria, Weights
from fdeledger.engagement.terms import (
    AgentKind,
    Category,
    Endpoint,
    Limits,
    Policy,
    Prices,
    RouterKind,
    Split,
)

T = TypeVar("T")
# Where a list is wanted, one text stands for a list of one.
Several = Annotated[tuple[T, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
MAX_MINUTES = 366 * 24 * 60

_ENDPOINT = set(Endpoint.model_fields)
# For each kind of agent: the setting that it must have, and all that it may have.
_SETTINGS: dict[AgentKind, tuple[str | None, set[str]]] = {
    "command": ("command", {"command", "image", *_ENDPOINT}),
    "model": ("model", _ENDPOINT),
    "scripted": ("solution", {"solution"}),
    "remote": (None, set()),
    "person": (None, set()),
}


class _Table(Frozen):
    @model_validator(mode="before")
    @classmethod
    def _known_settings(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                raise ValueError(f"there is no setting {name[:80]!r}. {cls._instead_of(name[:80])}")
        return given

    @classmethod
    def _instead_of(cls, name: str) -> str:
        if name in PlanFile.model_fields:
            return "It belongs at the top of the file, above the first line in [brackets]."
        if name == "api_key":
            return "Keep the key in an environment variable, and name that in key_variable."
        guess = "".join(
            f"Did you mean {near}? "
            for near in difflib.get_close_matches(name, cls.model_fields, 1)
        )
        return f"{guess}The settings are: {', '.join(cls.model_fields)}."


class AgentEntry(_Table):
    """One `[[agents]]` table. Its kind and name follow from the rest, where they can."""

    name: Name | None = None
    kind: Literal["model", "command", "scripted", "remote", "person"] | None = None
    model: Name | None = None
    api_base: str | None = None
    key_variable: str | None = None
    prices: Prices | None = None
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    command: tuple[str, ...] = ()
    image: str | None = None
    solution: Name | None = None

    @field_validator("command", mode="before")
    @classmethod
    def _split(cls, command: object) -> object:
        return shlex.split(command) if isinstance(command, str) else command

    @field_validator("key_variable")
    @classmethod
    def _not_a_key(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,99}", name):
            raise ValueError("give the name of an environment variable, not the key itself")
        return name

    @model_validator(mode="after")
    def _is_an_agent(self) -> Self:
        self.agent()
        return self

    def agent(self) -> Agent:
        given = {name for name, value in self if value} - {"name", "kind"}
        implied = [kind for kind, (mark, _) in _SETTINGS.items() if mark in given]
        kind = self.kind or (implied[0] if implied else None)
        if kind is None:
            raise ValueError(
                'give a model, a command or a solution, or kind = "remote" or "person"'
            )
        needed, allowed = _SETTINGS[kind]
        if stray := sorted(given - allowed):
            raise ValueError(f"a {kind} agent takes no {', '.join(stray)}")
        if needed and needed not in given:
            raise ValueError(f"a {kind} agent needs a {needed}")
        if given & _ENDPOINT and not self.model:
            raise ValueError(f"{', '.join(sorted(given & _ENDPOINT))} is given without a model")
        name = self.name or (None if self.command else self.model or self.solution)
        if name is None:
            raise ValueError(f"a {kind} agent needs a name")
        return Agent(
            name=name,
            kind=kind,
            endpoint=Endpoint(**self.model_dump(include=_ENDPOINT)) if self.model else None,
            command=self.command,
            image=self.image,
            solution=self.solution,
        )


class PlanFile(_Table):
    name: Name | None = None
    agents: tuple[AgentEntry, ...] = Field(min_length=1, max_length=200)
    tasks: Several[Name] | None = Field(None, max_length=5000)
    variants: Several[Name] = ()
    sectors: Several[Name] = ()
    categories: Several[Category] = ()
    split: Split | None = None
    levels: Several[Level] = Field(("L3",), min_length=1)
    repeats: PositiveInt = Field(1, strict=True)
    purpose: Split | None = None
    compares: Literal["models", "systems"] | None = None
    router: RouterKind | None = None
    router_endpoint: Endpoint | None = None
    system_endpoint: Endpoint | None = None
    campaign_usd: PositiveFloat | None = None
    deadline: AwareDatetime | None = None
    hourly_rate: NonNegativeFloat | None = None
    limits: Limits = Limits()
    policy: Policy = Policy()
    criteria: Criteria = Criteria()
    weights: Weights = Weights()

    @field_validator("agents", mode="before")
    @classmethod
    def _listed(cls, agents: object) -> object:
        if isinstance(agents, dict):
            raise ValueError("begin each agent with [[agents]], in double brackets")
        return agents

    @field_validator("tasks", mode="before")
    @classmethod
    def _named(cls, tasks: object) -> object:
        if isinstance(tasks, dict) or tasks == []:
            raise ValueError(
                'write tasks = ["case", "case/variant"] at the top of the file. '
                "Narrow them there with sectors, categories, variants or split"
            )
        return tasks

    @field_validator("deadline", mode="before")
    @classmethod
    def _zoned(cls, deadline: object) -> object:
        if isinstance(deadline, date | int | float) and not (
            isinstance(deadline, datetime) and deadline.tzinfo
        ):
            raise ValueError("give a date, a time and its zone, as in 2030-03-01T17:00:00Z")
        return deadline

    @field_validator("limits")
    @classmethod
    def _within_a_year(cls, limits: Limits) -> Limits:
        if limits.minutes > MAX_MINUTES:
            raise ValueError(f"minutes can be {MAX_MINUTES} at most")
        return limits


_SHAPE = TypeAdapter(PlanFile)


def parse(name: str, text: str) -> PlanFile:
    return parse_toml(name, text, _SHAPE)
