"""The steps of a campaign's work. Each may be tried twice, or by two at once, and happens once."""

import functools
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

import psycopg

from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.campaign import CampaignClosed, Cause, StartFaulted
from fdeledger.engagement.events.run import Faulted
from fdeledger.engagement.plan import Slot
from fdeledger.engagement.record import Key
from fdeledger.engagement.terms import Participant
from fdeledger.errors import Conflict, FdeError, HarnessFault
from fdeledger.ledger import store
from fdeledger.ledger.lease import Busy, lease
from sandboxes.opening import Terms

from .. import own_cases
from ..runs import lifecycle
from ..runs.session import Caller, Session, holding
from . import locks
from .board import GRADING, PLAY, WORKER, Board

logger = logging.getLogger(__name__)

REASONS: dict[Cause, str] = {
    "done": "Every planned run has been graded.",
    "deadline": "The campaign reached its deadline.",
    "budget": "The campaign spent its budget.",
    "closed": "The campaign was closed.",
}
STARTS_SECONDS = 120  # how long a change to a campaign waits for runs that are being started

_pinned_case = functools.lru_cache(32)(own_cases.pinned)


class Over(Conflict):
    code = "campaign_closed"


def _cause(error: Exception, blobs: Blobs) -> str:
    if not isinstance(error, FdeError):
        logger.error("Unexpected failure", exc_info=error)
    return blobs.add(f"{type(error).__name__}: {error}".encode(errors="replace"))


def start(
    caller: Caller,
    board: Board,
    slot: Slot,
    participant: Participant,
    deadline: datetime | None = None,
    key: str | None = None,
) -> None:
    """Start a planned run. The campaign cannot close meanwhile, so its no-shows are exact."""
    plan, task = board.campaign.plan, slot.task
    terms = Terms(
        participant,
        task.variant,
        slot.level,
        slot.seed,
        plan.router(task),
        plan.policy,
        campaign=board.id,
        repeat=slot.repeat,
        limits=plan.limits,
        deadline=deadline,
        system_endpoint=plan.system_endpoint,
    )
    try:
        with locks.sharing(board.id):
            board.refresh([])
            if cause := board.cause_to_close():
                raise Over(f"{REASONS[cause]} It starts no more runs.")
            case = _pinned_case(board.org, task.case, task.case_digest)
            lifecycle.start(caller, case, terms, slot.run, key)
    except (Over, psycopg.OperationalError):
        raise
    except Exception as error:
        blobs = Blobs()
        fault = StartFaulted(run=slot.run, cause=_cause(error, blobs))
        with lease(board.id, STARTS_SECONDS):
            head = store.head_at(board.org, board.id)
            [record] = store.append(head, [fault], caller.actor, blobs)
        raise HarnessFault(
            "The run could not be started, through no fault of the participant's. Try again. "
            f"The fault is event {record.seq} of the campaign."
        ) from error


@contextmanager
def _any_failure_recorded(session: Session, stage: str) -> Iterator[None]:
    """Make one fault of whatever goes wrong, so that tries can be counted from the ledger."""
    faults = len(session.run.faults)
    try:
        yield
    except psycopg.OperationalError:
        raise  # the lease went with the connection
    except Exception as error:
        recorded = isinstance(error.__cause__, HarnessFault) and session.run.faults[faults:]
        if not recorded:
            blobs = Blobs()
            session.record([Faulted(stage=stage, cause=_cause(error, blobs))], blobs)


def _grade(session: Session) -> None:
    with _any_failure_recorded(session, GRADING):
        lifecycle.grade(session, tries=1)


def play(caller: Caller, board: Board, slot: Slot, since: datetime) -> bool:
    """Start or resume a run, and see it through. False if it turned out not to be due."""
    from .. import agents

    def should_stop() -> str | None:
        board.refresh(None if board.campaign.campaign_usd else [])
        cause = board.cause_to_close()
        return REASONS[cause] if cause else None

    progress = board.runs[slot.run]
    with suppress(Busy, Over), lease(slot.run, 0):
        board.refresh([slot.run])
        if progress.ending or not progress.may_try(since):
            return False
        resuming = progress.started is not None
        if not resuming:
            try:
                start(caller, board, slot, Participant(name=slot.agent.name, kind=slot.agent.kind))
            except HarnessFault:
                return True
        with holding(caller, slot.run) as session:
            if resuming and session.run.head.seq != progress.failed_at_seq:
                blobs = Blobs()
                cause = blobs.add("Its worker stopped. The run was resumed from its events.")
                session.record([Faulted(stage=WORKER, cause=cause)], blobs)
            with _any_failure_recorded(session, PLAY):
                agents.play(session, slot.agent, should_stop)
            if session.run.submitted:
                _grade(session)
        return True
    return False


def _leave(session: Session, closed: CampaignClosed | None) -> None:
    if not session.run.submitted and (closed or session.overdue):
        note = REASONS[closed.cause] if closed else "The run reached its deadline."
        lifecycle.end(session, "left", note=note)


def leave(caller: Caller, run: str, closed: CampaignClosed | None = None) -> None:
    """End a run that is overdue or whose campaign has closed. A busy one is left to the sweep."""
    with suppress(Busy), holding(caller, run, 0) as session:
        _leave(session, closed)


def grade(caller: Caller, run: str, closed: CampaignClosed | None = None) -> None:
    """`leave`, and then grade the run if it has ended."""
    with suppress(Busy), holding(caller, run, 0) as session:
        _leave(session, closed)
        if session.run.submitted:
            _grade(session)


def close(caller: Caller, board: Board, cause: Cause, reason: str, key: Key | None = None) -> None:
    """Record the close. Hold the campaign's lease, and refresh the board under it, first."""
    blobs = Blobs()
    no_shows = tuple(run for run, progress in board.runs.items() if not progress.started)
    closed = CampaignClosed(cause=cause, reason=blobs.add(reason), no_shows=no_shows)
    store.append(board.campaign.head, [closed], caller.actor, blobs, key)
    board.refresh([])
    for run, slot in board.campaign.slots.items():
        # At once, since scores may now be seen. An endpoint that stops taking its key in
        # mid-run has not come back, and its vendor must not void the run by that.
        progress = board.runs[run]
        if progress.is_open and (slot.agent.remembers or progress.turned_away):
            leave(caller, run, closed)


def close_if_due(caller: Caller, board: Board) -> None:
    if not board.campaign.closed and board.cause_to_close():
        with suppress(Busy), lease(board.id, 1):
            board.refresh()
            if not board.campaign.closed and (cause := board.cause_to_close()):
                close(caller, board, cause, REASONS[cause])
