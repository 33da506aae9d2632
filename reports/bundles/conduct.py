"""What no honest stream does, even if it is chained and signed."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from fdeledger.engagement.base import Event
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.campaign import (
    CampaignAmended,
    CampaignClosed,
    CampaignRegistered,
    RunsExcluded,
)
from fdeledger.engagement.events.contact import InboxRead, MessageExchanged, TrialRun, Waited
from fdeledger.engagement.events.imports import (
    ClaimRegraded,
    ImportCompleted,
    ImportRegistered,
    ResultClaimed,
)
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import (
    Faulted,
    Intervened,
    Measured,
    RunStarted,
    Scored,
    Submitted,
)
from fdeledger.engagement.events.system import CommandRun, SystemChanged
from fdeledger.engagement.record import Record
from fdeledger.errors import Tampered
from grading import score

MAX_PLANNED_RUNS = 1_000_000
_WORK = {MessageExchanged, InboxRead, Waited, TrialRun, CommandRun, SystemChanged, Submitted}
_FIRST = {RunStarted, CampaignRegistered, ImportRegistered}


def wrong(record: Record, cause: str) -> Tampered:
    return Tampered(f"Stream {record.stream}, event {record.seq}: {cause}.")


def started_once(records: Iterable[Record]) -> Iterator[Record]:
    for record in records:
        if record.seq > 1 and type(record.event) in _FIRST:
            raise wrong(record, "the stream starts a second time")
        yield record


def _adds_up(measured: Measured) -> bool:
    if measured.items is None or measured.kpi is None:
        return True
    try:
        return math.isclose(math.fsum(measured.items.kpi), measured.kpi, rel_tol=1e-6, abs_tol=1e-4)
    except OverflowError:
        return False


@dataclass
class RunConduct:
    started: RunStarted
    scores: list[float] = field(default_factory=list)  # recomputed, the first grading first
    models: set[str] = field(default_factory=set)  # those that the agent itself called
    faults: int = 0
    interventions: int = 0
    _submitted: bool = False
    _unscored: Record | None = None  # a measurement that no score has followed yet

    def follow(self, records: Iterable[Record]) -> None:
        for grading in score.replay(map(self._see, records)):
            if not grading.agrees:
                recorded, given = grading.recorded.result.model_dump(), grading.recomputed
                name, value = next(i for i in given.model_dump().items() if i[1] != recorded[i[0]])
                cause = f"{name} is recorded as {recorded[name]}, and the events give {value}"
                raise wrong(self._last, cause)
            self.scores.append(grading.recomputed.score)
        if self._unscored:
            raise wrong(self._unscored, "a measurement was made and never scored")

    def _see(self, record: Record) -> Record:
        self._last = record
        if cause := self._objection(record.event, record.seq):
            raise wrong(record, cause)
        match event := record.event:
            case ModelCalled(purpose="agent"):
                self.models.add(event.model)
            case Submitted():
                self._submitted = True
            case Measured():
                self._unscored = record
            case Scored():
                self._unscored = None
            case Faulted():
                self.faults += 1
            case Intervened():
                self.interventions += 1
        return record

    def _objection(self, event: Event, seq: int) -> str | None:
        if self._submitted and type(event) in _WORK:
            return "the work goes on after it was submitted"
        match event:
            case SystemChanged(by="world") if seq != 2:
                return "the world is built again, after the run's start"
            case SystemChanged(by="solution") if self.started.participant.kind != "scripted":
                return "one of the case's own solutions is put in for the participant"
            case Measured() if not self._submitted:
                return "the work is measured before it was submitted"
            case Measured() if self._unscored:
                return "the work is measured again, and the earlier result is not scored"
            case Measured() if (
                not self.scores and event.case_digest != self.started.task.case_digest
            ):
                return "the first measurement is not by the pinned case"
            case Measured() if not _adds_up(event):
                return "the items do not add up to the KPI"
            case Scored() if not self.scores and event.policy != self.started.policy:
                return "the first grading is not under the pinned policy"
            case Scored() if self.scores and event.reason is None:
                return "a later grading gives no reason"
        return None

    def check_against(self, campaign: Campaign, run: str) -> None:
        """That this is one of the planned runs, on the planned terms."""
        if (slot := campaign.slots.get(run)) is None:
            raise Tampered(f"Run {run} claims campaign {campaign.id}, whose plan has no such run.")
        plan, started, endpoint = campaign.plan, self.started, slot.agent.endpoint
        terms = {
            "agent": (started.participant.name, slot.agent.name),
            "kind of agent": (started.participant.kind, slot.agent.kind),
            "task": (started.task, slot.task),
            "level": (started.level, slot.level),
            "repeat": (started.repeat, slot.repeat),
            "seed": (started.seed, slot.seed),
            "router": (started.router, plan.router(slot.task)),
            "policy": (started.policy, plan.policy),
            "limits": (started.limits, plan.limits),
            "system's model": (started.system_endpoint, plan.system_endpoint),
            "practice flag": (started.practice, False),
            "agent's model": (self.models - {endpoint.model if endpoint else None}, set()),
        }
        if departures := [name for name, (was, planned) in terms.items() if was != planned]:
            raise Tampered(f"Run {run} departs from its plan in: {', '.join(departures)}.")


def follow_campaign(first: Record, later: Iterable[Record]) -> Campaign:
    campaign = Campaign.fold([first])
    plan = campaign.plan
    if plan.size > MAX_PLANNED_RUNS:
        raise wrong(first, f"the plan is past the limit of {MAX_PLANNED_RUNS:,} runs")
    try:
        planned = campaign.slots
    except ValueError:
        raise wrong(first, "the campaign's id is not a UUID") from None
    if len(planned) != plan.size or any(task.case not in plan.routers for task in plan.tasks):
        raise wrong(first, "the plan lists a run twice, or names no router for a case")
    for record in later:
        match event := record.event:
            case CampaignAmended() | CampaignClosed() if campaign.closed:
                raise wrong(record, "the campaign changes after it closed")
            case RunsExcluded(runs=runs) | CampaignClosed(no_shows=runs):
                if strangers := [run for run in runs if run not in planned]:
                    raise wrong(record, f"{event.type} names {strangers[0]!r}, not in the plan")
        campaign.apply(record)
    return campaign


def follow_import(first: Record, later: Iterable[Record]) -> int:
    """Gives how many results are claimed."""
    claims, completed = 0, False
    for record in later:
        match event := record.event:
            case ResultClaimed() | ImportCompleted() if completed:
                raise wrong(record, "the import grows after it was completed")
            case ResultClaimed():
                claims += 1
            case ImportCompleted():
                completed = True
            case ClaimRegraded():
                raw = score.raw_uplift(event.measured)
                uplift = score.BROKEN_UPLIFT if raw is None else score.four_places(raw)
                if event.result.uplift != uplift:
                    raise wrong(record, "the uplift does not follow from the measurement")
    if not completed:
        raise wrong(first, "the import was never completed")
    return claims
