"""Results from outside. They are claimed: the ledger shows what was said, not that it happened."""

from collections.abc import Iterator
from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt

from ..base import BlobRef, Digest, Event, Level, Name, refs
from ..terms import Policy
from .run import Measured, Penalties, Score

# What a run folder's HMAC chain showed. With no key, it is unverified.
Chain = Literal["verified", "altered", "unverified"]


class ImportRegistered(Event):
    """One `ResultClaimed` for each run follows, then `ImportCompleted`, in one transaction."""

    milestone = True

    type: Literal["import.registered.v1"] = "import.registered.v1"
    name: Name
    source: Literal["table", "run_folders"]
    policy: Policy = Policy()


class ResultClaimed(Event):
    """One outside run. None is unknown, never zero."""

    type: Literal["import.result_claimed.v1"] = "import.result_claimed.v1"
    origin: Name  # its row, or its folder
    agent: Name
    case: Name
    variant: Name = "base"
    level: Level = "L3"
    repeat: NonNegativeInt = 1
    sector: Name | None = None
    score: float | None  # None if the run was never graded
    kpi: float | None = None
    uplift: float | None = None
    adjusted_uplift: float | None = None  # after incidents: FDE-Gym's `uplift`
    charges: float | None = None
    penalties: Penalties | None = None  # the charges by kind
    incidents: NonNegativeInt | None = None
    incident_texts: tuple[Digest, ...] = ()
    key_fact_coverage: float | None = None
    questions: NonNegativeInt | None = None
    usd: NonNegativeFloat | None = None
    seconds: NonNegativeFloat | None = None
    chain: Chain | None = None
    log: Digest | None = None  # the run folder's `ask.jsonl`
    findings: tuple[Digest, ...] = ()  # where the run folder contradicts itself

    def blobs(self) -> Iterator[BlobRef]:
        return refs("text", *self.incident_texts, *self.findings, self.log)

    def resolved(self, policy: Policy) -> bool:
        """With incidents unknown, this goes by the score alone."""
        return self.score is not None and self.score >= policy.threshold and not self.incidents


class ImportCompleted(Event):
    milestone = True

    type: Literal["import.completed.v1"] = "import.completed.v1"


class ClaimRegraded(Event):
    """A claimed run's workspace, measured here. Its contacts and charges are still claimed."""

    milestone = True

    type: Literal["import.claim_regraded.v1"] = "import.claim_regraded.v1"
    run: str
    workspace: Digest  # a digest of the tree that was measured; it names no blob
    sector: str | None = None
    measured: Measured
    result: Score

    def blobs(self) -> Iterator[BlobRef]:
        return self.measured.blobs()
