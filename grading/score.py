"""The score, as a pure fold over a run's events."""

import math
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from fdeledger.engagement.base import Event
from fdeledger.engagement.events.contact import InboxRead, MessageExchanged, TrialRun, Waited
from fdeledger.engagement.events.run import Measured, Penalties, RunStarted, Score, Scored
from fdeledger.engagement.record import Record
from fdeledger.engagement.terms import Policy
from fdeledger.errors import Tampered

BROKEN_UPLIFT = -1.0

ChargeKind = Literal["messages", "trials", "waits"]


def four_places(number: float) -> float:
    return round(number, 4) + 0.0  # adding zero turns -0.0 into 0.0


def raw_uplift(measured: Measured) -> float | None:
    """U before rounding. None if the delivery gave no usable KPI."""
    span = measured.reference - measured.baseline
    if measured.kpi is None or not span:
        return None
    try:
        kpi = math.fsum(measured.items.kpi) if measured.items else measured.kpi
    except OverflowError:
        return None
    uplift = (kpi - measured.baseline) / span
    return uplift if abs(uplift) < 1e100 else None


def multiplier(policy: Policy, kind: ChargeKind) -> float:
    if kind == "messages":
        return policy.message_multiplier
    return policy.trial_multiplier if kind == "trials" else policy.wait_multiplier


class Tally:
    """What a run's events add up to so far."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.started: RunStarted | None = None
        self.measured: Measured | None = None
        self.charges: dict[ChargeKind, list[float]] = {"messages": [], "trials": [], "waits": []}
        self.facts: set[str] = set()
        self.questions = 0
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        # Exact types, because this is the inner loop of every replay.
        if type(event) is MessageExchanged:
            self.charges["messages"].append(event.cost)
            self.facts.update(event.facts)
            self.questions += event.outcome != "gone"
        elif type(event) is TrialRun:
            self.charges["trials"].append(event.cost)
            self.facts.update(event.facts)
        elif type(event) is Waited:
            self.charges["waits"].append(event.cost)
        elif type(event) is InboxRead:
            self.facts.update(event.facts)
        elif type(event) is Measured:
            self.measured = event
        elif type(event) is RunStarted:
            self.started = event

    def penalties(self, policy: Policy) -> Penalties:
        priced = {
            kind: [cost * multiplier(policy, kind) for cost in costs]
            for kind, costs in self.charges.items()
        }
        priced_all = [cost for costs in priced.values() for cost in costs]
        try:
            sums = {kind: four_places(math.fsum(costs)) for kind, costs in priced.items()}
            return Penalties(**sums, total=four_places(math.fsum(priced_all)))
        except (OverflowError, ValueError):
            raise Tampered("A run's charges do not add up to a finite number.") from None

    def score(self, policy: Policy) -> Score:
        if self.started is None or self.measured is None:
            raise Tampered("A run is scored without having been started and measured.")
        raw, incidents = raw_uplift(self.measured), len(self.measured.incidents)
        if raw is None:
            raw, incidents = BROKEN_UPLIFT, max(incidents, 1)
        uplift = four_places(raw)
        adjusted = min(uplift, 0.0) if incidents else uplift
        penalties = self.penalties(policy)
        score = four_places(adjusted - penalties.total)
        key_facts = set(self.started.task.key_facts)
        return Score(
            kpi=self.measured.kpi,
            uplift=uplift,
            adjusted_uplift=adjusted,
            penalties=penalties,
            score=score,
            resolved=score >= policy.threshold and not incidents,
            incidents=incidents,
            key_fact_coverage=len(key_facts & self.facts) / len(key_facts) if key_facts else None,
            questions=self.questions,
        )


def counted(adjusted_uplift: float, charges: float, policy: Policy) -> float:
    """A run's score as it enters a mean: the floor applies before the charges."""
    return max(policy.floor, adjusted_uplift) - charges


class Replayed(NamedTuple):
    """One recorded grading, beside what the events before it give."""

    seq: int
    recorded: Scored
    recomputed: Score
    what_if: Score | None

    @property
    def agrees(self) -> bool:
        return self.recorded.result == self.recomputed


def replay(records: Iterable[Record], what_if: Policy | None = None) -> Iterator[Replayed]:
    """Recompute each of a run's gradings from its events alone. The first is under the pinned
    policy, whatever policy it names."""
    tally, first = Tally(), True
    for record in records:
        event = record.event
        if type(event) is not Scored:
            tally.add(event)
            continue
        policy = tally.started.policy if first and tally.started else event.policy
        first = False
        other = tally.score(what_if) if what_if else None
        yield Replayed(record.seq, event, tally.score(policy), other)
