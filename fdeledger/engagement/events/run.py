"""The life of a run: its start, its end and its gradings."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import AwareDatetime, NonNegativeFloat, NonNegativeInt, model_validator

from ..base import BlobRef, Digest, Event, Frozen, Level, refs
from ..terms import Endpoint, Limits, Participant, Policy, RouterChoice, Task

Claim = Literal["done", "partial", "handed_back"]
# The participant handed over; it reached a limit; or it was gone and the run was graded as left.
Ending = Literal["submitted", "limit", "left"]


class RunStarted(Event):
    milestone = True

    type: Literal["run.started.v1"] = "run.started.v1"
    task: Task
    seed: str
    level: Level
    router: RouterChoice
    policy: Policy
    participant: Participant
    parameters: Digest  # the instance's, as JSON
    script: Digest  # npcs.json with the parameters filled in
    campaign: str | None = None
    repeat: int = 1
    practice: bool = False  # practice and rehearsals count towards nothing
    limits: Limits | None = None
    deadline: AwareDatetime | None = None
    system_endpoint: Endpoint | None = None
    isolation: str
    python: str  # the sandbox's version and platform
    version: str

    def blobs(self) -> Iterator[BlobRef]:
        """The case's digest names its manifest, which in turn names its files."""
        return refs("case", self.task.case_digest, self.parameters, self.script)


class Intervened(Event):
    """A person helped the agent."""

    type: Literal["run.intervened.v1"] = "run.intervened.v1"
    reason: Digest
    minutes: NonNegativeFloat

    def blobs(self) -> Iterator[BlobRef]:
        return refs("text", self.reason)


class AgentDeclared(Event):
    """What a remote agent says of itself: claimed, not observed. The latest stands."""

    type: Literal["agent.declared.v1"] = "agent.declared.v1"
    details: Digest | None = None  # JSON: version, framework, retry policy
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    usd: NonNegativeFloat | None = None

    def blobs(self) -> Iterator[BlobRef]:
        return refs("text", self.details)


class Faulted(Event):
    """The harness failed. The step is tried again, and the fault shows in every report."""

    milestone = True

    type: Literal["run.faulted.v1"] = "run.faulted.v1"
    stage: str
    cause: Digest

    def blobs(self) -> Iterator[BlobRef]:
        return refs("case", self.cause)  # a traceback can quote the case


class Submitted(Event):
    """The work is over. The claim never changes the score."""

    milestone = True

    type: Literal["run.submitted.v1"] = "run.submitted.v1"
    ending: Ending = "submitted"
    claim: Claim | None = None
    note: Digest | None = None  # the participant's last words, or which limit was reached

    def blobs(self) -> Iterator[BlobRef]:
        return refs("text", self.note)


class Items(Frozen):
    """Results per held-out item, as columns. Each numeric column sums to its total."""

    ids: tuple[str, ...]
    kpi: tuple[float, ...]
    baseline: tuple[float, ...]
    oracle: tuple[float, ...]
    facts: tuple[tuple[str, ...], ...]
    incident: tuple[bool, ...]

    @model_validator(mode="after")
    def _columns_align(self) -> Self:
        if len({len(column) for column in vars(self).values()}) != 1:
            raise ValueError("the columns differ in length")
        return self


class Measured(Event):
    """The delivery's result on held-out data. `kpi` is None if it broke the measurement."""

    type: Literal["run.measured.v1"] = "run.measured.v1"
    case_digest: Digest  # the case whose grader measured
    kpi: float | None
    baseline: float
    reference: float
    items: Items | None = None
    incidents: tuple[Digest, ...] = ()
    summary: Digest | None = None
    detail: Digest | None = None  # the rest of the grader's result, or why it gave none

    def blobs(self) -> Iterator[BlobRef]:
        yield from refs("text", *self.incidents, self.summary)
        yield from refs("case", self.case_digest, self.detail)


class Penalties(Frozen):
    messages: float
    trials: float
    waits: float
    total: float


class Score(Frozen):
    kpi: float | None
    uplift: float
    adjusted_uplift: float
    penalties: Penalties
    score: float
    resolved: bool
    incidents: int
    key_fact_coverage: float | None
    questions: int


class Scored(Event):
    """The fold of the events before it. A later grading gives a reason; the first one stays."""

    milestone = True

    type: Literal["run.scored.v1"] = "run.scored.v1"
    policy: Policy
    result: Score
    reason: Digest | None = None

    def blobs(self) -> Iterator[BlobRef]:
        return refs("text", self.reason)
