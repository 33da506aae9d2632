"""Seeing a campaign through from one process: workers where needed, the sealer, and progress."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime

import psycopg

from fdeledger.ledger import sealing

from ..runs.session import Caller
from . import locks, steps
from .board import Board
from .worker import PRESENT, Worker

LOOK_SECONDS = 0.2
SEAL_SECONDS = 1
PATIENCE_SECONDS = 10  # with other workers that are not working on this campaign


def drive(
    caller: Caller,
    board: Board,
    concurrency: int,
    watch: Callable[[], object] = lambda: None,
    wait: bool = False,
) -> None:
    """Return when workers can do no more, or with `wait` when the campaign is settled.

    A worker of our own, for this campaign alone, starts if no other is getting on with it.
    """
    since, working = datetime.now(UTC), False
    active_at = sealed_at = time.monotonic()
    with ExitStack() as stack:
        while True:
            try:
                board.refresh()
                steps.close_if_due(caller, board)
                watch()
                pending, now = board.pending(since), time.monotonic()
                if now - sealed_at > SEAL_SECONDS:
                    sealing.seal_pending(caller.org)
                    sealed_at = now
                closing = board.cause_to_close() and not board.campaign.closed
                if not (pending or closing) and (board.campaign.closed or not wait):
                    break
                if not working:
                    if not pending or locks.held(pending):
                        active_at = now
                    elif now - active_at > PATIENCE_SECONDS or not locks.held([PRESENT]):
                        stack.enter_context(Worker(concurrency, (caller.org, board.id)).running())
                        working = True
            except psycopg.OperationalError:
                pass  # the next look connects again, or says why it cannot
            time.sleep(LOOK_SECONDS)
    sealing.seal_pending(caller.org)
