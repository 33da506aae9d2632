"""A Dramatiq worker that plays and grades runs, with the sweep that finds what is due."""

import functools
import logging
import os
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import islice

import dramatiq
import psycopg

from fdeledger.database import connection, disconnect
from fdeledger.engagement.plan import Agent, Plan, Slot
from fdeledger.errors import FdeError
from sandboxes import gateway
from sandboxes.gateway import provider
from sandboxes.gateway.model import ModelError

from ..agents import program
from ..runs.session import Caller
from . import broker, locks, steps
from .board import Board, Progress, catch_up

logger = logging.getLogger(__name__)

PRESENT = "a worker for every campaign"  # each such worker shares this name while it lives
SWEEP_SECONDS = 0.5
STRAY_SECONDS = 5  # between looks at the runs outside campaigns
RESEND_SECONDS = 2
STOP_SECONDS = 3

_CAMPAIGNS = """
SELECT org, stream FROM ledger_event WHERE seq = 1 AND type = 'campaign.registered.v1'
"""
_NOT_JUST_SCORED = """
SELECT org, stream FROM ledger_event first WHERE seq = 1 AND type = 'run.started.v1'
AND (SELECT type FROM ledger_event WHERE stream = first.stream ORDER BY seq DESC LIMIT 1)
    <> 'run.scored.v1'
"""


class _OwnConnection(dramatiq.Middleware):
    def before_worker_thread_shutdown(self, broker: dramatiq.Broker, thread: object) -> None:
        disconnect()


def lacks(plan: Plan, agent: Agent) -> str | None:
    """The key or program that this machine lacks to play an agent. No endpoint is contacted."""
    try:
        for endpoint in filter(None, (agent.endpoint, plan.router_endpoint, plan.system_endpoint)):
            (provider.key if endpoint.api_base else gateway.check_endpoint)(endpoint)
        if agent.command:
            program.check(agent)
    except (FdeError, ModelError) as error:
        return str(error)
    return None


class Worker:
    """Plays `concurrency` runs at a time. With `only`, it keeps to that (organisation, campaign).

    Grading for others has a queue and a thread of its own, so long runs do not hold it up.
    """

    def __init__(self, concurrency: int, only: tuple[str, str] | None = None) -> None:
        self._concurrency, self._only = concurrency, only
        self._since = datetime.now(UTC)
        self._actor = f"worker:{socket.gethostname()}:{os.getpid()}"
        self._stopping = threading.Event()
        self._boards: dict[tuple[str, str], Board] = {}
        self._settled: set[tuple[str, str]] = set()
        self._strays: dict[str, dict[str, Progress]] = defaultdict(dict)
        self._strays_at = 0.0
        self._playing: set[int] = set()  # threads
        self._sent: dict[str, float] = {}
        self._said: set[str] = set()
        self._brokers: dict[str, dramatiq.Broker] = {}
        self._lacks = functools.cache(self._find_lack)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Work in the background. Runs still under way at the end are resumed by the next."""
        with ExitStack() as stack:
            self._consume(stack, broker.PLAY, self._play, self._concurrency)
            self._consume(stack, broker.GRADE, self._grade, 1)
            sweeper = threading.Thread(target=self._keep_sweeping, daemon=True)
            sweeper.start()
            stack.callback(sweeper.join, STOP_SECONDS)
            stack.callback(self._stopping.set)
            yield

    def _consume(self, stack: ExitStack, name: str, act: Callable[..., None], threads: int) -> None:
        own = self._brokers[name] = stack.enter_context(broker.connected())
        own.add_middleware(_OwnConnection())
        dramatiq.actor(actor_name=name, queue_name=name, broker=own)(act)
        timeout = round(broker.POLL_SECONDS * 1000)
        pool = dramatiq.Worker(own, worker_threads=threads, worker_timeout=timeout)
        pool.queue_prefetch = threads  # leave to others what we cannot begin now
        pool.start()
        stack.callback(pool.stop, STOP_SECONDS * 1000)

    def _warn_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            logger.warning("%s", text)

    @contextmanager
    def _surviving(self, what: str) -> Iterator[None]:
        """One campaign's trouble, or the database's, stops nothing: the next sweep tries again."""
        try:
            yield
        except (FdeError, psycopg.Error, dramatiq.DramatiqError) as error:
            self._warn_once(f"Cannot {what}: {error}")
        except Exception:
            logger.exception("Cannot %s", what)

    def _board(self, org: str, campaign_id: str) -> Board | None:
        place = org, campaign_id
        if place in self._settled or self._only not in (None, place):
            return None
        return self._boards.get(place) or self._boards.setdefault(place, Board(org, campaign_id))

    def _find_lack(self, board: Board, name: str) -> str | None:
        plan = board.campaign.plan
        lack = lacks(plan, next(agent for agent in plan.agents if agent.name == name))
        if lack:
            self._warn_once(f"Leaving {name}, in campaign {board.id}, to another worker. {lack}")
        return lack

    def _playable(self, board: Board) -> Iterator[Slot]:
        due = (s for s in board.to_play(self._since) if not self._lacks(board, s.agent.name))
        while batch := list(islice(due, 64)):
            taken = locks.held(slot.run for slot in batch)
            yield from (slot for slot in batch if slot.run not in taken)

    def _play(self, org: str, campaign_id: str) -> None:
        """See one run through, and pass the turn on."""
        self._playing.add(threading.get_ident())
        with self._surviving(f"play campaign {campaign_id}"):
            if not self._stopping.is_set() and (board := self._board(org, campaign_id)):
                locks.lapse_with_host()
                board.refresh()
                caller = Caller(org, self._actor)
                for slot in self._playable(board):
                    if steps.play(caller, board, slot, self._since):
                        board.refresh([slot.run])
                        fields = {"run": slot.run, "state": board.state(slot.run)}
                        logger.info("Played a run", extra={"fields": fields})
                        if not self._stopping.is_set():
                            broker.send(self._brokers[broker.PLAY], broker.PLAY, org, campaign_id)
                        break
        self._playing.discard(threading.get_ident())

    def _grade(self, org: str, run: str, campaign_id: str | None) -> None:
        with self._surviving(f"grade run {run}"):
            locks.lapse_with_host()
            if campaign_id is None:
                if not self._only:
                    steps.grade(Caller(org, self._actor), run)
            elif board := self._board(org, campaign_id):
                board.refresh([run])
                if board.needs_grading(run) and board.runs[run].may_try(self._since):
                    steps.grade(Caller(org, self._actor), run, board.campaign.closed)

    def _ask_to_grade(self, org: str, runs: list[str], campaign_id: str | None) -> None:
        """Only a few at a time, so that a slow grader does not let the queue grow."""
        now = time.monotonic()
        self._sent = {run: at for run, at in self._sent.items() if now - at < RESEND_SECONDS}
        taken = locks.held(runs) if runs else set()
        for run in islice((run for run in runs if run not in taken), 4):
            if run not in self._sent:
                self._sent[run] = now
                broker.send(self._brokers[broker.GRADE], broker.GRADE, org, run, campaign_id)

    def _sweep_campaign(self, board: Board, idle: int) -> int:
        """Gives the number of threads that it woke."""
        board.refresh()
        steps.close_if_due(Caller(board.org, self._actor), board)
        if board.settled:
            self._settled.add((board.org, board.id))
            del self._boards[board.org, board.id]
            return 0
        due = [
            r for r, p in board.runs.items() if board.needs_grading(r) and p.may_try(self._since)
        ]
        self._ask_to_grade(board.org, due, board.id)
        wakes = len(list(islice(self._playable(board), max(idle, 0))))
        for _ in range(wakes):
            broker.send(self._brokers[broker.PLAY], broker.PLAY, board.org, board.id)
        return wakes

    def _sweep_strays(self) -> None:
        """Runs outside campaigns: overdue rehearsals, and gradings that were cut short."""
        self._strays_at = time.monotonic()
        for org, run in connection().execute(_NOT_JUST_SCORED):
            self._strays[org].setdefault(run, Progress())
        for org, known in self._strays.items():
            runs = {r: p for r, p in known.items() if not (p.started and p.started.campaign)}
            catch_up(org, runs)
            due = [
                run
                for run, one in runs.items()
                if one.started and not one.started.campaign
                if (one.ending or one.overdue) and one.may_try(self._since)
            ]
            self._ask_to_grade(org, due, None)

    def _sweep(self) -> None:
        if not self._only:
            locks.share(PRESENT)
        idle = self._concurrency - len(self._playing)
        for org, campaign_id in [self._only] if self._only else connection().execute(_CAMPAIGNS):
            with self._surviving(f"sweep campaign {campaign_id}"):
                if board := self._board(org, campaign_id):
                    idle -= self._sweep_campaign(board, idle)
        if not self._only and time.monotonic() - self._strays_at > STRAY_SECONDS:
            self._sweep_strays()

    def _keep_sweeping(self) -> None:
        while not self._stopping.is_set():
            with self._surviving("sweep"):
                self._sweep()
            self._stopping.wait(SWEEP_SECONDS)
        disconnect()
