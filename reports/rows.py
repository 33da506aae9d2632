"""One row for each planned run: all that reports and exports know of it.

A row holds digests in place of free text, so an erased blob lives on in no cache.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from fdeledger.engagement.base import Frozen, digest
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.contact import MessageExchanged
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.review import NoteReviewed
from fdeledger.engagement.events.run import AgentDeclared, Intervened, Measured, RunStarted
from fdeledger.engagement.plan import Slot
from fdeledger.engagement.record import Record
from fdeledger.engagement.run import Run
from fdeledger.engagement.terms import Policy, Task
from fdeledger.errors import Tampered
from grading import explain
from grading.reviews import Pair, Panel, note_parts
from grading.score import Tally, counted, raw_uplift

Cause = Literal["never_asked", "not_obtained", "not_built", "other"]
Provenance = Literal["observed", "claimed"]
# Agents that we run ourselves, so that help from a person could not go unseen.
_WATCHED = ("model", "command", "scripted")


class Loss(Frozen):
    """Uplift that a run fell short by, put down to one hidden constraint."""

    fact: str | None
    cause: Cause
    uplift: float


class RunRow(Frozen):
    """None is unknown or not applicable, never zero. docs/exports.md describes each field."""

    run: str
    campaign: str | None = None
    provenance: Provenance = "observed"
    agent: str
    kind: str | None = None
    case: str
    variant: str
    sector: str | None = None
    category: str | None = None
    split: str | None = None
    injects_fault: bool | None = None
    level: str
    repeat: int = 1
    seed_digest: str | None = None  # the seed itself would give away an open campaign's answers
    status: str
    claim: str | None = None

    kpi: float | None = None
    uplift: float | None = None
    adjusted_uplift: float | None = None
    messages: float | None = None
    trials: float | None = None
    waits: float | None = None
    penalties: float | None = None
    score: float | None = None
    counted: float = 0.0
    resolved: bool = False
    incidents: int | None = None
    regradings: int = 0
    regraded_counted: float | None = None
    regraded_incidents: int | None = None
    excluded: bool = False

    key_fact_coverage: float | None = None
    questions: int | None = None
    faults: int = 0
    start_faults: int = 0
    interventions: int | None = None
    people_minutes: float | None = None
    seconds: float | None = None
    calendar_hours: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    agent_usd: float | None = None
    harness_usd: float | None = None
    usd_claimed: bool = False
    has_note: bool | None = None
    reviews: int = 0
    note_score: float | None = None
    review_agreement: float | None = None

    case_digest: str | None = None
    router: str | None = None
    isolation: str | None = None
    policy: str | None = None
    exposure: int | None = None
    started_at: str | None = None
    ended_at: str | None = None
    scored_event: int | None = None
    last_event: int | None = None

    # From here on, fields are not columns of the flat table.
    practice: bool = False
    threshold: float = Policy().threshold
    conditions: tuple[tuple[str, str], ...] = ()
    charges: tuple[explain.Charge, ...] = ()
    incident_texts: tuple[str, ...] = ()
    later_incidents: tuple[tuple[int, tuple[str, ...]], ...] = ()  # by each re-grading's event
    exclusion_reason: str | None = None
    losses: tuple[Loss, ...] | None = None
    review_pairs: tuple[Pair, ...] = ()  # empty until two are in, so that neither sees the other's
    staff_reviews: int = 0

    @property
    def task(self) -> str:
        return f"{self.case}/{self.variant}"

    @property
    def scored(self) -> bool:
        return self.score is not None

    @property
    def started(self) -> bool:
        return self.status not in ("planned", "no_show")

    @property
    def seen_before(self) -> bool:
        """Whether someone who can remember had played the case already, if only for practice."""
        return bool(self.exposure) and self.kind in ("person", "remote")


def _of_task(task: Task) -> dict[str, object]:
    return task.model_dump(exclude={"key_facts", "kpi_name", "kpi_unit"})


def planned(campaign: Campaign, slot: Slot) -> RunRow:
    """The row of a run that has not started."""
    return RunRow.model_validate(
        _of_task(slot.task)
        | {
            "run": slot.run,
            "campaign": campaign.id,
            "agent": slot.agent.name,
            "kind": slot.agent.kind,
            "level": slot.level,
            "repeat": slot.repeat,
            "status": "no_show" if campaign.closed else "planned",
            "threshold": campaign.plan.policy.threshold,
        }
    )


def in_campaign(campaign: Campaign, row: RunRow) -> RunRow:
    """The row, with what only the campaign's stream says of the run."""
    update: dict[str, object] = {"start_faults": len(campaign.start_faults.get(row.run, ()))}
    if record := campaign.excluded.get(row.run):
        update |= {"excluded": True, "exclusion_reason": next(record.event.blobs())[0]}
    return row.model_copy(update=update)


def _losses(run: Run, measured: Measured) -> tuple[Loss, ...] | None:
    """Split 1 − U by constraint. An item's loss goes in equal parts to the facts that it turns on
    and that the run lacked; if it lacked none, to all of them, as obtained but not built."""
    uplift, items = raw_uplift(measured), measured.items
    if uplift is None or items is None:
        return None
    told = run.started.level == "L0"  # that brief says everything
    asked = {
        fact
        for contact in run.contacts
        if isinstance(contact.event, MessageExchanged)
        for fact in contact.event.withheld
    }
    span = measured.reference - measured.baseline
    lost: dict[tuple[str | None, Cause], float] = defaultdict(float)
    for kpi, oracle, facts in zip(items.kpi, items.oracle, items.facts, strict=True):
        lacked = [fact for fact in facts if not told and fact not in run.engagement.facts]
        for fact in lacked or facts:
            cause: Cause = "not_obtained" if fact in asked else "never_asked"
            lost[fact, cause if lacked else "not_built"] += (
                (oracle - kpi) / span / len(lacked or facts)
            )
    lost[None, "other"] = 1 - uplift - math.fsum(lost.values())
    return tuple(
        Loss(fact=fact, cause=cause, uplift=round(share, 8))
        for (fact, cause), share in lost.items()
        if abs(share) > 1e-8
    )


def _usd(calls: Iterable[ModelCalled]) -> float | None:
    prices = [call.usd for call in calls]
    known = [price for price in prices if price is not None]
    return math.fsum(known) if len(known) == len(prices) else None


def _spend(run: Run, declared: AgentDeclared | None) -> dict[str, object]:
    own = [call for call in run.model_calls if call.purpose == "agent"]
    spend: dict[str, object] = {
        "harness_usd": _usd(call for call in run.model_calls if call.purpose != "agent")
    }
    if own or run.started.participant.kind in ("model", "scripted", "person"):
        spend["agent_usd"] = _usd(own)
        spend["input_tokens"] = sum(call.input_tokens for call in own)
        spend["output_tokens"] = sum(call.output_tokens for call in own)
    elif declared:
        spend |= declared.model_dump(include={"input_tokens", "output_tokens"})
        spend |= {"agent_usd": declared.usd, "usd_claimed": declared.usd is not None}
    return spend


def _conditions(started: RunStarted) -> tuple[tuple[str, str], ...]:
    router, limits, system = started.router, started.limits, started.system_endpoint
    found = {
        "loop": started.participant.kind,
        "limits": ", ".join(f"{name} {value:,.10g}" for name, value in limits or ()) or "none",
        "router": router.kind + (f" ({router.endpoint.model})" if router.endpoint else ""),
        "system model": system.model if system else "none",
        "policy": started.policy.digest,
        "isolation": started.isolation,
        "version": started.version,
    }
    return tuple(found.items())


def _result(run: Run) -> dict[str, object]:
    """The first grading under the pinned policy, recomputed, and the latest beside it."""
    policy = run.started.policy
    tally = Tally([run.started, *(contact.event for contact in run.contacts)])
    penalties = tally.penalties(policy)
    result: dict[str, object] = penalties.model_dump(exclude={"total"})
    result |= {"penalties": penalties.total, "questions": tally.questions}
    if not run.gradings:
        return result | {"counted": counted(0.0, penalties.total, policy)}
    seq, measured, scored = run.gradings[0]
    tally.add(measured)
    score = tally.score(policy)
    if score != scored.result:
        raise Tampered(f"Run {run.id}, event {seq}: the score is not what its events add up to.")
    result |= score.model_dump(exclude={"penalties"}) | {
        "counted": round(counted(score.adjusted_uplift, penalties.total, policy), 4),
        "scored_event": seq,
        "incident_texts": measured.incidents,
        "losses": _losses(run, measured),
    }
    if len(run.gradings) > 1:
        latest = run.gradings[-1].scored
        again = counted(latest.result.adjusted_uplift, latest.result.penalties.total, latest.policy)
        result |= {
            "later_incidents": [(one.seq, one.measured.incidents) for one in run.gradings[1:]],
            "regradings": len(run.gradings) - 1,
            "regraded_counted": round(again, 4),
            "regraded_incidents": latest.result.incidents,
        }
    return result


def _reviewed(run: Run, panel: Panel) -> dict[str, object]:
    return {
        "has_note": bool(note_parts(run)) if run.submitted else None,
        "reviews": len(panel.reviews),
        "note_score": None if panel.score is None else round(panel.score, 4),
        "review_agreement": None if panel.agreement is None else round(panel.agreement, 4),
        "review_pairs": panel.pairs,
        "staff_reviews": sum(not review.blind for review in panel.reviews),
    }


def observed(records: Iterable[Record]) -> RunRow | None:
    """Fold a run's stream. None if it is empty."""
    records = iter(records)
    if (first := next(records, None)) is None:
        return None
    run = Run.fold([first])
    helped: list[float] = []
    panel = Panel()
    declared = ended_at = seconds = None
    for record in records:
        run.apply(record)
        if type(record.event) is Intervened:
            helped.append(record.event.minutes)
        elif type(record.event) is AgentDeclared:
            declared = record.event
        elif type(record.event) is NoteReviewed:
            panel.reviews.append(record.event)
        elif record.event is run.submitted:
            ended_at = record.at
            taken = datetime.fromisoformat(ended_at) - datetime.fromisoformat(run.started_at)
            seconds = max(0.0, taken.total_seconds())
    started, participant = run.started, run.started.participant
    own_minutes = (seconds or 0) / 60 if participant.kind == "person" else 0
    return RunRow.model_validate(
        _of_task(started.task)
        | started.model_dump(include={"campaign", "level", "repeat", "isolation"})
        | _result(run)
        | _spend(run, declared)
        | _reviewed(run, panel)
        | {
            "run": run.id,
            "seed_digest": digest(started.seed.encode())[:16],
            "agent": participant.name,
            "kind": participant.kind,
            "exposure": participant.exposure,
            "status": run.status,
            "claim": run.submitted and run.submitted.claim,
            "faults": len(run.faults),
            "interventions": len(helped) if helped or participant.kind in _WATCHED else None,
            "people_minutes": own_minutes + math.fsum(helped),
            "seconds": seconds,
            "calendar_hours": run.engagement.seconds / 3600,
            "router": started.router.kind,
            "policy": started.policy.digest,
            "started_at": run.started_at,
            "ended_at": ended_at,
            "last_event": run.head.seq,
            "practice": started.practice,
            "threshold": started.policy.threshold,
            "conditions": _conditions(started),
            "charges": explain.charges(run),
        }
    )
