"""The customer's people as `npcs.json` describes them, with the parameters filled in."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NaiveDatetime,
    NonNegativeInt,
    model_validator,
)

from ..errors import unknown

MAX_PATTERN_SIZE = 200_000
_VERBOSE = re.compile(r"\(\?[a-zA-Z]*x")
_REPEAT = re.compile(r"(\)?)\{0*(\d{1,9})|\)\+")


def _written_out(pattern: str) -> int:
    """An upper bound on a pattern's size once compiled, when `x{3}` has become `xxx`."""
    repeats = [(m[0].startswith(")"), int(m[2] or 1) + 1) for m in _REPEAT.finditer(pattern)]
    single = max((times for of_group, times in repeats if not of_group), default=1)
    return len(pattern) * single * math.prod(times for of_group, times in repeats if of_group)


def _compiles(pattern: str) -> str:
    if len(pattern) > MAX_PATTERN_SIZE or _written_out(pattern) > MAX_PATTERN_SIZE:
        raise ValueError("this pattern is too long, or repeats too much; split it into several")
    if _VERBOSE.search(pattern):  # spaces and comments could hide a repeat from that bound
        raise ValueError("write this pattern without the verbose flag, (?x)")
    try:
        re.compile(pattern, re.IGNORECASE)
    except (re.error, OverflowError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _listed(value: object) -> object:
    if value is None:
        return ()
    return value if isinstance(value, list | tuple) else [value]


def _distinct(what: str, ids: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise ValueError(f"the {what} id {repeated[0]!r} is used twice")


Amount = Annotated[float, Field(ge=0, le=1e6)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Patterns = Annotated[
    tuple[Annotated[str, AfterValidator(_compiles)], ...], BeforeValidator(_listed)
]


class Part(BaseModel):
    """Part of a case. Unknown fields are allowed, since outside cases carry notes of their own."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Topic(Part):
    id: str
    answer: str
    facts: Texts = ()
    triggers: Patterns = ()
    about: str = ""
    examples: Texts = ()
    requires: Patterns = ()
    gate: Texts = ()
    gate_miss: str | None = None
    requires_hint: str | None = None
    exclusive: bool = False
    requires_facts: Texts = ()
    requires_miss: str | None = None
    stall: Texts = ()
    stall_again: str | None = None
    available_at: NaiveDatetime | None = None
    available_after_hours: Amount | None = None
    stall_seconds: Amount = 0


class Person(Part):
    id: str
    name: str
    role: str
    blurb: str = ""
    fallback: str = "I can't help you with that one."
    topics: tuple[Topic, ...] = ()
    cost: Amount = 0
    soft_limit: NonNegativeInt | None = None
    over_factor: Amount = 3
    patience: NonNegativeInt | None = None
    out_of_patience: str = "I have no more time for questions, I'm afraid."
    overflow: str = "That is a lot at once. Bring me the rest separately."
    off_limits: bool = False
    off_limits_reply: str = "You should not be coming to me with this."
    gone_after_hours: Amount | None = None
    gone_at: NaiveDatetime | None = None
    gone_after_asks: NonNegativeInt | None = None
    gone_label: str = "no longer available"
    gone_reply: str | None = None

    @model_validator(mode="after")
    def _topics_are_distinct(self) -> Self:
        _distinct("topic", (topic.id for topic in self.topics))
        return self


class Clock(Part):
    start: NaiveDatetime = Field(lt=datetime(3000, 1, 1))
    ask_minutes: Amount = 120
    wait_cost_per_day: Amount = 0
    lang: str | None = None


class Trials(Part):
    max_runs: NonNegativeInt = 3
    cost: Annotated[tuple[Amount, ...], BeforeValidator(_listed), Field(min_length=1)] = (0.0,)
    exhausted: str = "There are no trial days left."


class Letter(Part):
    id: str
    sender: str = Field(alias="from")
    text: str
    facts: Texts = ()
    after_hours: Amount | None = None
    after_asks: NonNegativeInt | None = None
    after_fact: str | None = None


class Script(Part):
    npcs: tuple[Person, ...]
    matcher: Literal["regex", "llm"] = "regex"
    total_questions: NonNegativeInt | None = None
    show_budget: bool = True
    clock: Clock | None = None
    inbox: tuple[Letter, ...] = ()
    pilot: Trials = Trials()

    @model_validator(mode="after")
    def _ids_are_distinct(self) -> Self:
        _distinct("person", (person.id for person in self.npcs))
        _distinct("inbox", (letter.id for letter in self.inbox))
        return self

    def person(self, person_id: str) -> Person:
        for person in self.npcs:
            if person.id == person_id:
                return person
        raise unknown("person", person_id, (person.id for person in self.npcs))
