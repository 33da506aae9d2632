"""Where each run stands, and so what is due. Only new events are read each time."""

import functools
import math
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

from fdeledger.database import connection
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.campaign import Cause
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import Ending, Faulted, RunStarted, Score, Scored, Submitted
from fdeledger.engagement.plan import Slot
from fdeledger.engagement.record import Head, Record, decode
from fdeledger.ledger import store

State = Literal["waiting", "running", "grading", "fault", "scored", "limit", "left", "no_show"]

TRIES = 3  # of a step that faults, before it waits for a worker to be started afresh
RETRY_AFTER = timedelta(seconds=2)
MAX_RESUMPTIONS = 20  # so that a run which kills its worker does not do so for ever
PLAY, GRADING, WORKER = "play", "grading", "worker"  # stages, as faults name them
MODEL_CALL = "model call"  # the agent's own endpoint refused it
_CARRIED_ON = ("question", "trial")  # the agent is told of a fault in these, and goes on
_PLAYED_BY_WORKERS = ("model", "command", "scripted")

_RUNS_A_QUERY = 200  # a query's rows are all in memory at once
_TYPES = [
    kind.model_fields["type"].default
    for kind in (RunStarted, ModelCalled, Faulted, Submitted, Scored)
]
_NEW_EVENTS = """
SELECT event.body, event.link
FROM unnest(%b::text[], %b::integer[]) AS known (stream, seq), LATERAL (
    SELECT body, link FROM ledger_event
    WHERE stream = known.stream AND seq > known.seq AND org = %s AND type = ANY(%s)
    ORDER BY seq) AS event
"""


@dataclass
class Progress:
    """As much of one run as scheduling needs."""

    seq: int = 0
    started: RunStarted | None = None
    ending: Ending | None = None
    result: Score | None = None
    usd: float = 0
    tokens: int = 0
    unpriced_tokens: int = 0
    failures: list[datetime] = field(default_factory=list)  # of the step that is now due
    failed_at_seq: int = 0
    resumptions: int = 0
    answered: bool = False  # by the agent's own endpoint
    turned_away: bool = False  # by that endpoint, after it had answered and ever since

    def apply(self, record: Record) -> None:
        self.seq = record.seq
        match event := record.event:
            case RunStarted():
                self.started, self.failures = event, []
            case ModelCalled() if not self.result:
                tokens = event.input_tokens + event.output_tokens
                self.usd += event.usd or 0
                self.tokens += tokens
                self.unpriced_tokens += tokens if event.usd is None else 0
                if event.purpose == "agent" and not event.failed:
                    self.failures = []  # the work went on
                    self.answered, self.turned_away = True, False
            case Faulted() if event.stage == WORKER:
                self.resumptions += 1
            case Faulted() if self._holds_up_a_worker(event):
                self.failures.append(datetime.fromisoformat(record.at))
                self.failed_at_seq = record.seq
                self.turned_away = self.answered and event.stage == MODEL_CALL
            case Submitted():
                self.ending, self.failures, self.resumptions = event.ending, [], 0
            case Scored() if not self.result:
                self.result = event.result

    def _holds_up_a_worker(self, fault: Faulted) -> bool:
        """Those who play from outside retry for themselves, and cannot void a run by faults."""
        if self.ending:
            return fault.stage == GRADING
        ours = self.started is not None and self.started.participant.kind in _PLAYED_BY_WORKERS
        return ours and fault.stage not in _CARRIED_ON

    @property
    def is_open(self) -> bool:
        return self.started is not None and self.ending is None

    @property
    def overdue(self) -> bool:
        deadline = self.started.deadline if self.started else None
        return self.is_open and deadline is not None and deadline <= datetime.now(UTC)

    def stuck(self, since: datetime | None = None) -> bool:
        """Whether our own faults have used up the tries: all told, or of a worker begun `since`."""
        failures = sum(since is None or at >= since for at in self.failures)
        return not self.result and (failures >= TRIES or self.resumptions >= MAX_RESUMPTIONS)

    def may_try(self, since: datetime) -> bool:
        resting = self.failures and datetime.now(UTC) < self.failures[-1] + RETRY_AFTER
        return not (self.result or resting or self.stuck(since))


def catch_up(org: str, runs: Mapping[str, Progress]) -> None:
    """Bring the unscored runs up to date. No score rests on this, so chains are not checked."""
    live = [run for run, progress in runs.items() if not progress.result]
    for first in range(0, len(live), _RUNS_A_QUERY):
        batch = live[first : first + _RUNS_A_QUERY]
        arguments = [batch, [runs[run].seq for run in batch], org, _TYPES]
        for body, link in connection().execute(_NEW_EVENTS, arguments, binary=True):
            record = decode(body, link)
            runs[record.stream].apply(record)


class Board:
    """A campaign and its runs. Threads may share one."""

    def __init__(self, org: str, campaign_id: str) -> None:
        self.org, self.id = org, campaign_id
        self.campaign = Campaign.fold(store.read(org, campaign_id))
        self.runs = {run: Progress() for run in self.campaign.slots}
        self._lock = threading.Lock()
        self.refresh()

    def refresh(self, runs: Iterable[str] | None = None) -> None:
        """Read the campaign's new events, and those of these runs, or of all."""
        with self._lock:
            for record in store.read_after(self.campaign.head):
                self.campaign.apply(record)
            catch_up(self.org, self.runs if runs is None else {r: self.runs[r] for r in runs})
            for run, faults in self.campaign.start_faults.items():
                if not self.runs[run].started:
                    self.runs[run].failures = [datetime.fromisoformat(one.at) for one in faults]

    @property
    def usd(self) -> float:
        return math.fsum(progress.usd for progress in self.runs.values())

    def cause_to_close(self) -> Cause | None:
        """Why no more work may be done, if that is so."""
        campaign = self.campaign
        if campaign.closed:
            return campaign.closed.cause
        if all(progress.result for progress in self.runs.values()):
            return "done"
        if campaign.deadline and campaign.deadline <= datetime.now(UTC):
            return "deadline"
        if campaign.campaign_usd and self.usd >= campaign.campaign_usd:
            return "budget"
        return None

    def state(self, run: str) -> State:
        progress = self.runs[run]
        if progress.result and progress.ending:
            return "scored" if progress.ending == "submitted" else progress.ending
        if progress.stuck():
            return "fault"
        if not progress.started:
            return "no_show" if self.campaign.closed else "waiting"
        return "grading" if progress.ending else "running"

    def to_play(self, since: datetime) -> Iterator[Slot]:
        """The runs that a worker may start or resume, unless another already has them."""
        if not self.cause_to_close():
            for run, slot in self.campaign.slots.items():
                progress = self.runs[run]
                if not (progress.ending or slot.agent.remembers) and progress.may_try(since):
                    yield slot

    def needs_grading(self, run: str) -> bool:
        """Whether the work is over, or has to end. A run that our faults stopped gets no score."""
        progress = self.runs[run]
        cut_short = self.campaign.closed and progress.is_open and not progress.stuck()
        return not progress.result and bool(progress.ending or progress.overdue or cut_short)

    def pending(self, since: datetime) -> list[str]:
        """The runs that workers have yet to finish, with no need of anyone outside."""
        return [
            run
            for run, slot in self.campaign.slots.items()
            if not (self.runs[run].result or self.runs[run].stuck(since))
            and (self.needs_grading(run) or not (self.campaign.closed or slot.agent.remembers))
        ]

    @property
    def settled(self) -> bool:
        """Closed, with nothing left to grade."""
        return self.campaign.closed is not None and not any(map(self.needs_grading, self.runs))


@functools.lru_cache(maxsize=8)
def _kept(registration: Head) -> Board:
    return Board(registration.org, registration.stream)


def current(org: str, campaign_id: str) -> Board:
    """This process's board, up to date. A new one would read every run's model calls again."""
    board = _kept(store.head_at(org, campaign_id, 1))
    board.refresh()
    return board
