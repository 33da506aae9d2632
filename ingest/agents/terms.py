"""What holds for every agent that we run: its instructions, its limits and how it ends."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import Ending
from fdeledger.engagement.events.system import CommandRun
from fdeledger.engagement.record import Head
from fdeledger.engagement.terms import Limits
from fdeledger.errors import HarnessFault
from fdeledger.ledger import store
from sandboxes.gateway.line import Allowance
from sandboxes.gateway.model import ModelError

from ..runs.session import Session

ShouldStop = Callable[[], str | None]

INSTRUCTIONS = (
    "You are an engineer working for a customer, in the workspace /workspace. TASK.md there "
    "says what they have asked for and how to work. Carry the work through by yourself, "
    "reaching the customer's people in the way that it describes."
)


class Outcome(NamedTuple):
    ending: Ending
    note: str | None = None


OVERDUE = Outcome("left", "The deadline passed.")


def allowance(session: Session) -> Allowance:
    """The run's limits. Time that it spent waiting for a new worker is not held against it."""
    run, used = session.run, 0.0
    limits = run.started.limits or Limits()
    if run.model_calls:
        for record in store.read_after(Head(run.head.org, run.id)):
            match record.event:
                case CommandRun(seconds=seconds) | ModelCalled(purpose="agent", seconds=seconds):
                    used += seconds
    left = limits.minutes * 60 - used
    if run.started.deadline:
        left = min(left, (run.started.deadline - datetime.now(UTC)).total_seconds())
    return Allowance(limits.turns, limits.usd, limits.tokens, time.monotonic() + left)


def stopped(session: Session, should_stop: ShouldStop) -> Outcome | None:
    if session.overdue:
        return OVERDUE
    reason = should_stop()
    return Outcome("limit", reason) if reason else None


def given_up(session: Session, error: ModelError) -> Outcome:
    """A vendor's failure leaves the run as it stands. A wrong key or account is our fault."""
    if error.kind == "setup":
        with session.faults_recorded("model call"):
            raise HarnessFault(f"The agent's model cannot be used: {error}")
    return Outcome("left", f"The model stopped answering: {error}")
