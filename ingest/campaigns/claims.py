"""Runs for those who come for them, and who can remember: remote agents and people."""

from datetime import UTC, datetime, timedelta

from pydantic_core import to_json

from fdeledger.database import connection
from fdeledger.engagement.base import digest
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.record import decode
from fdeledger.engagement.terms import Participant
from fdeledger.errors import Conflict, unknown
from fdeledger.ledger.lease import lease

from ..runs.session import Caller
from . import steps
from .board import current

# The searches for bytes only narrow down what has to be decoded.
_STARTS = """
SELECT body, link FROM ledger_event
WHERE seq = 1 AND org = %s AND type = %s AND position(%b IN body) > 0
AND (position(%b IN body) > 0 OR position(%b IN body) > 0)
"""
_KEYED = "SELECT stream FROM ledger_event WHERE stream = ANY(%s::text[]) AND key = %s::text"


def exposed(org: str, case_id: str, participant: Participant) -> Participant:
    """The participant, with its earlier runs of this case counted: by its name or its account."""
    kind = RunStarted.model_fields["type"].default
    words = map(to_json, (case_id, participant.name, participant.account or participant.name))
    count = 0
    for row in connection().execute(_STARTS, [org, kind, *words], binary=True):
        started = decode(*row).event
        assert isinstance(started, RunStarted)
        earlier = started.participant
        same_account = earlier.account is not None and earlier.account == participant.account
        count += started.task.case == case_id and (earlier.name == participant.name or same_account)
    return participant.model_copy(update={"exposure": count})


def claim(
    caller: Caller, campaign_id: str, agent_name: str, account: str | None, key: str | None = None
) -> str | None:
    """The account's open run, else the agent's next, newly started. None when there are no more.

    The levels that say least come first, and a run must end before a fuller brief is given.
    """
    board = current(caller.org, campaign_id)
    campaign = board.campaign
    claimants = {agent.name: agent for agent in campaign.plan.agents if agent.remembers}
    if agent_name not in claimants:
        raise unknown("remote agent or person", agent_name, claimants)
    slots = [slot for slot in campaign.slots.values() if slot.agent.name == agent_name]
    if key is not None:
        key = f"claim-{digest(ascii(key).encode())}"  # apart from the keys of the run's actions
    with lease(f"claim\n{campaign_id}\n{agent_name}", steps.STARTS_SECONDS):
        board.refresh(slot.run for slot in slots)
        own = {
            slot.run: progress
            for slot in slots
            if (progress := board.runs[slot.run]).started
            and progress.started.participant.account == account
        }
        if earlier := connection().execute(_KEYED, [list(own), key]).fetchone():
            return str(earlier[0])
        if board.cause_to_close():
            return None
        for run, progress in own.items():
            if progress.overdue:
                steps.leave(caller, run)
            elif progress.is_open:
                return run
        following = next((slot for slot in slots if not board.runs[slot.run].started), None)
        if following is None:
            return None
        for slot in slots:
            progress = board.runs[slot.run]
            vaguer = slot.task.case == following.task.case and slot.level > following.level
            if vaguer and progress.is_open and not progress.overdue:
                raise Conflict(f"Another account has a run of {agent_name} open. Let it end first.")
        participant = Participant(name=agent_name, kind=following.agent.kind, account=account)
        participant = exposed(caller.org, following.task.case, participant)
        deadline = datetime.now(UTC) + timedelta(minutes=campaign.plan.limits.minutes)
        deadline = min(deadline, campaign.deadline or deadline)
        try:
            steps.start(caller, board, following, participant, deadline, key)
        except steps.Over:
            return None
        return following.run
