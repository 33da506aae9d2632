"""Registering a campaign, and the changes that may follow: each an event, with who and why."""

import secrets
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from fdeledger.engagement.base import Blobs
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.campaign import CampaignAmended, CampaignRegistered, RunsExcluded
from fdeledger.engagement.plan import Plan
from fdeledger.engagement.record import Head, Key
from fdeledger.errors import Conflict, Invalid, NotFound
from fdeledger.ledger import store
from fdeledger.ledger.lease import lease
from sandboxes import gateway, routers
from sandboxes.backends import backend
from sandboxes.case import Case
from sandboxes.world import draw

from .. import own_cases
from ..runs.session import Caller, request_key
from . import broker, steps
from . import status as statuses
from .board import Board, current
from .claims import claim

__all__ = [
    "amend",
    "cases_of",
    "check",
    "claim",
    "close",
    "exclude",
    "listing",
    "load",
    "register",
    "status",
    "unfinished",
]

MAX_REASON_CHARACTERS = 10_000
_KEYED = uuid.UUID("5d1c7a52-9b0e-4a7e-b6f3-83c2a4e0d917")


def cases_of(org: str, plan: Plan) -> Iterator[Case]:
    for case_id, digest in {task.case: task.case_digest for task in plan.tasks}.items():
        try:
            case = own_cases.pinned(org, case_id, digest)
        except NotFound:
            case = own_cases.find(org, case_id)
        if case.digest != digest:
            raise Conflict(f"The case {case_id} has changed since the plan was read. Try again.")
        yield case


def check(org: str, plan: Plan, cases: Mapping[str, Case] | None = None) -> Mapping[str, Case]:
    """Refuse a plan that this machine could not carry out. Gives the plan's cases."""
    from .. import agents

    cases = cases or {case.id: case for case in cases_of(org, plan)}
    backend()
    for task in {task.case: task for task in plan.tasks}.values():
        routers.check(plan.router(task), draw(cases[task.case], task.variant, "0"))
    for endpoint in filter(None, (plan.router_endpoint, plan.system_endpoint)):
        gateway.check_endpoint(endpoint)
    for agent in plan.agents:
        if not agent.remembers:
            agents.check(agent, list(cases.values()))
    return cases


def _require_future(deadline: datetime | None) -> None:
    if deadline and deadline <= datetime.now(UTC):
        raise Invalid(f"The deadline, {deadline.isoformat()}, has already passed.")


def register(
    caller: Caller, plan: Plan, key: str | None = None, cases: Mapping[str, Case] | None = None
) -> str:
    """Check a plan, write it to the ledger with its cases, and wake the workers."""
    request = request_key(key, "register", plan.model_dump(mode="json"))
    campaign_id = str(uuid.uuid4() if key is None else uuid.uuid5(_KEYED, ascii((*caller, key))))
    with lease(campaign_id, steps.STARTS_SECONDS):
        if request and store.recall(caller.org, campaign_id, request):
            return campaign_id
        _require_future(plan.deadline)
        blobs = Blobs()
        for case in check(caller.org, plan, cases).values():
            blobs.update(case.blobs)
        registered = CampaignRegistered(plan=plan, secret=secrets.token_hex(32))
        store.append(Head(caller.org, campaign_id), [registered], caller.actor, blobs, request)
    broker.wake(caller.org, campaign_id)
    return campaign_id


def load(org: str, campaign_id: str) -> Campaign:
    return Campaign.fold(store.read(org, campaign_id))


def listing(org: str) -> list[Campaign]:
    """The organisation's campaigns, oldest first."""
    campaigns = (load(org, stream) for stream in store.streams(org, CampaignRegistered))
    return sorted(campaigns, key=lambda campaign: campaign.registered_at)


def unfinished(org: str, name: str) -> list[Campaign]:
    """The campaigns of this name that are open, or have runs to grade, oldest first."""
    named = (campaign for campaign in listing(org) if campaign.plan.name == name)
    return [one for one in named if not (one.closed and Board(org, one.id).settled)]


def status(org: str, campaign_id: str) -> statuses.Status:
    return statuses.of(current(org, campaign_id))


@contextmanager
def _changing(
    caller: Caller, campaign_id: str, reason: str, key: Key | None
) -> Iterator[Board | None]:
    """The campaign under its lease, or None if this request has been carried out before."""
    if not reason.strip() or len(reason) > MAX_REASON_CHARACTERS:
        raise Invalid(f"Give a reason, in {MAX_REASON_CHARACTERS:,} characters at most.")
    board = current(caller.org, campaign_id)
    with lease(campaign_id, steps.STARTS_SECONDS):
        board.refresh()
        yield None if key and store.recall(caller.org, campaign_id, key) else board


def _require_open(board: Board) -> None:
    if closed := board.campaign.closed:
        raise steps.Over(f"This campaign is already closed. {steps.REASONS[closed.cause]}")


def close(caller: Caller, campaign_id: str, reason: str, key: str | None = None) -> None:
    """Runs that never started become no-shows. Those under way are graded as they stand."""
    request = request_key(key, "close", reason)
    with _changing(caller, campaign_id, reason, request) as board:
        if board:
            _require_open(board)
            steps.close(caller, board, "closed", reason, request)


def amend(
    caller: Caller,
    campaign_id: str,
    reason: str,
    deadline: datetime | None = None,
    campaign_usd: float | None = None,
    key: str | None = None,
) -> None:
    """Give an open campaign a new deadline or budget."""
    if deadline is None and campaign_usd is None:
        raise Invalid("Give a new deadline or a new budget. The planned runs cannot be changed.")
    request, blobs = request_key(key, "amend", reason, str(deadline), campaign_usd), Blobs()
    amended = CampaignAmended(
        reason=blobs.add(reason), deadline=deadline, campaign_usd=campaign_usd
    )
    with _changing(caller, campaign_id, reason, request) as board:
        if board:
            _require_open(board)
            _require_future(deadline)
            store.append(board.campaign.head, [amended], caller.actor, blobs, request)


def exclude(
    caller: Caller, campaign_id: str, runs: Sequence[str], reason: str, key: str | None = None
) -> None:
    """Set runs aside, by their ids or the starts of them. The headline still counts them."""
    if not runs:
        raise Invalid("Name at least one run to exclude.")
    request, blobs = request_key(key, "exclude", reason, list(runs)), Blobs()
    with _changing(caller, campaign_id, reason, request) as board:
        if board:
            chosen = tuple(dict.fromkeys(_planned(board, str(run)) for run in runs))
            excluded = RunsExcluded(reason=blobs.add(reason), runs=chosen)
            store.append(board.campaign.head, [excluded], caller.actor, blobs, request)


def _planned(board: Board, given: str) -> str:
    found = [given] if given in board.runs else [r for r in board.runs if r.startswith(given)]
    if not given or len(found) != 1:
        raise Invalid(
            f"{given[:100]!r} does not name one run of this campaign. "
            f"`fdeledger campaign status {board.id[:8]} --runs` lists them."
        )
    return found[0]
