"""The life of a campaign. Its runs have streams of their own."""

from collections.abc import Iterator
from typing import Literal

from pydantic import AwareDatetime, PositiveFloat

from ..base import BlobRef, Digest, Event, refs
from ..plan import Plan

Cause = Literal["done", "deadline", "budget", "closed"]


class CampaignRegistered(Event):
    milestone = True

    type: Literal["campaign.registered.v1"] = "campaign.registered.v1"
    plan: Plan
    secret: Digest  # 256 random bits, from which the seeds derive; it names no blob

    def blobs(self) -> Iterator[BlobRef]:
        return refs("case", *{task.case_digest for task in self.plan.tasks})


class StartFaulted(Event):
    """The harness could not start a planned run, which so has no stream to hold the fault."""

    milestone = True

    type: Literal["campaign.start_faulted.v1"] = "campaign.start_faulted.v1"
    run: str
    cause: Digest

    def blobs(self) -> Iterator[BlobRef]:
        return refs("case", self.cause)  # a traceback can quote the case


class _Reasoned(Event):
    milestone = True

    reason: Digest

    def blobs(self) -> Iterator[BlobRef]:
        return refs("text", self.reason)


class CampaignAmended(_Reasoned):
    """A new deadline or budget. The planned runs never change."""

    type: Literal["campaign.amended.v1"] = "campaign.amended.v1"
    deadline: AwareDatetime | None = None
    campaign_usd: PositiveFloat | None = None


class RunsExcluded(_Reasoned):
    """The headline still counts these runs. Figures without them stand beside it."""

    type: Literal["campaign.runs_excluded.v1"] = "campaign.runs_excluded.v1"
    runs: tuple[str, ...]


class CampaignClosed(_Reasoned):
    type: Literal["campaign.closed.v1"] = "campaign.closed.v1"
    cause: Cause
    no_shows: tuple[str, ...] = ()  # planned runs that never started
