"""An account of every planned run of a campaign."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, get_args

from fdeledger.engagement.base import Frozen, Level
from fdeledger.engagement.events.campaign import Cause
from fdeledger.engagement.terms import AgentKind, Split

from .board import Board, State


class Counts(Frozen):
    planned: int
    graded: int
    states: dict[State, int]  # they add up to `planned`
    usd: float  # of the calls that have a price
    tokens: int
    unpriced_tokens: int


class AgentStatus(Counts):
    name: str
    kind: AgentKind


class RunStatus(Frozen):
    run: str
    agent: str
    task: str
    level: Level
    repeat: int
    state: State
    score: float | None
    excluded: bool


class Summary(Counts):
    campaign: str
    name: str
    purpose: Split
    registered_at: str
    deadline: datetime | None
    campaign_usd: float | None
    closed: Cause | None
    agents: tuple[AgentStatus, ...]


class Status(Summary):
    """It names variants and scores, so it is not for participants."""

    runs: tuple[RunStatus, ...]


def _counts(board: Board, runs: Sequence[str]) -> dict[str, Any]:
    states, progress = Counter(map(board.state, runs)), [board.runs[run] for run in runs]
    return {
        "planned": len(runs),
        "graded": sum(one.result is not None for one in progress),
        "states": {state: states[state] for state in get_args(State)},
        "usd": math.fsum(one.usd for one in progress),
        "tokens": sum(one.tokens for one in progress),
        "unpriced_tokens": sum(one.unpriced_tokens for one in progress),
    }


def summary(board: Board) -> Summary:
    campaign, by_agent = board.campaign, defaultdict(list)
    for run, slot in campaign.slots.items():
        by_agent[slot.agent.name].append(run)
    return Summary(
        campaign=campaign.id,
        name=campaign.plan.name,
        purpose=campaign.plan.purpose,
        registered_at=campaign.registered_at,
        deadline=campaign.deadline,
        campaign_usd=campaign.campaign_usd,
        closed=campaign.closed.cause if campaign.closed else None,
        agents=tuple(
            AgentStatus(name=agent.name, kind=agent.kind, **_counts(board, by_agent[agent.name]))
            for agent in campaign.plan.agents
        ),
        **_counts(board, list(board.runs)),
    )


def of_run(board: Board, run: str) -> RunStatus:
    slot, result = board.campaign.slots[run], board.runs[run].result
    return RunStatus(
        run=run,
        agent=slot.agent.name,
        task=slot.task.id,
        level=slot.level,
        repeat=slot.repeat,
        state=board.state(run),
        score=result.score if result else None,
        excluded=run in board.campaign.excluded,
    )


def of(board: Board) -> Status:
    return Status(**vars(summary(board)), runs=tuple(of_run(board, run) for run in board.runs))
