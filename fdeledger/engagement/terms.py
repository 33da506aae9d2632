"""The conditions that a run or a campaign fixes before it starts."""

from typing import Literal

from pydantic import Field, JsonValue, NonNegativeFloat, PositiveFloat, PositiveInt

from .base import Digest, Frozen, Name, digest

RouterKind = Literal["patterns", "local", "model"]
AgentKind = Literal["model", "command", "scripted", "remote", "person", "manual"]
Category = Literal["routine", "edge", "risk"]
Split = Literal["development", "acceptance"]


class Policy(Frozen):
    """How measurements and charges become a score. The defaults give FDE-Gym's numbers."""

    fold: Literal[1] = 1
    threshold: float = 0.8
    floor: float = -1.0
    message_multiplier: NonNegativeFloat = Field(1.0, le=1e6)
    trial_multiplier: NonNegativeFloat = Field(1.0, le=1e6)
    wait_multiplier: NonNegativeFloat = Field(1.0, le=1e6)

    @property
    def digest(self) -> str:
        return digest(self.model_dump_json().encode())


class Prices(Frozen):
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached_input: NonNegativeFloat | None = None


class Endpoint(Frozen):
    """A model and how to reach it. The key is named here, never stored."""

    model: Name
    api_base: str | None = None
    key_variable: str | None = None
    prices: Prices | None = None
    parameters: dict[str, JsonValue] = Field(default_factory=dict)


class RouterChoice(Frozen):
    kind: RouterKind
    endpoint: Endpoint | None = None


class Limits(Frozen):
    """For one run. `tokens` holds a model whose price is unknown."""

    turns: PositiveInt = 200
    minutes: PositiveFloat = 150
    usd: PositiveFloat = 8
    tokens: PositiveInt = 4_000_000


class Participant(Frozen):
    name: Name
    kind: AgentKind = "manual"
    account: str | None = None  # who may act on the run from outside
    exposure: int = 0  # earlier runs of this case by the same participant


class Task(Frozen):
    """A pinned case in one variant, with all that reports need to know of it."""

    case: str
    case_digest: Digest
    variant: str
    sector: str | None = None
    category: Category | None = None
    split: Split | None = None
    injects_fault: bool = False
    key_facts: tuple[str, ...] = ()
    kpi_name: str | None = None
    kpi_unit: str | None = None

    @property
    def id(self) -> str:
        return f"{self.case}/{self.variant}"
