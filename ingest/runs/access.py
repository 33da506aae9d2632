"""Who may see and do what with runs. REST, MCP and the pages all ask here.

Staff read every run in their organisation. A run is played only by its own participant.
"""

import functools
import logging
import secrets
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime, timedelta

from fdeledger.accounts import PLAYERS, REPORT_READERS, Principal, grants
from fdeledger.api import limits
from fdeledger.database import connection
from fdeledger.engagement.base import Level
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.record import Record, decode
from fdeledger.engagement.run import Run
from fdeledger.engagement.terms import AgentKind, Limits, Participant
from fdeledger.errors import Conflict, Forbidden, HarnessFault, Invalid, NotFound, unknown
from fdeledger.ledger import store
from sandboxes import gateway
from sandboxes.case import Case, library_case, library_ids
from sandboxes.journal import Journal
from sandboxes.opening import Terms

from .. import own_cases
from ..campaigns import service as campaigns
from ..campaigns.claims import exposed
from . import lifecycle
from .session import Caller, Session, holding, reading

log = logging.getLogger(__name__)

_REHEARSAL = timedelta(minutes=Limits().minutes)
_STARTS = (
    "SELECT body, link FROM ledger_event"
    " WHERE seq = 1 AND org = %s AND type = 'run.started.v1' AND stream {} %s"
    " ORDER BY stream LIMIT 500"
)


def caller(principal: Principal) -> Caller:
    return Caller(principal.org, principal.actor)


def _no_such(what: str, name: str) -> NotFound:
    """The same words whether it is missing or someone else's."""
    return NotFound(f"There is no {what} {name} that you may see.")


@functools.lru_cache(maxsize=1024)
def _started(org: str, run_id: str) -> RunStarted:
    for row in connection().execute(_STARTS.format("="), [org, run_id]):
        started = decode(*row).event
        assert isinstance(started, RunStarted)
        return started
    raise _no_such("run", run_id)


def owns(principal: Principal, run_id: str, started: RunStarted) -> bool:
    participant = started.participant
    if principal.role not in PLAYERS:
        return False
    if principal.run:
        # A run begun at the command line has no account. Its token stands in for one.
        handed_over = participant.kind == "manual" and participant.account is None
        return principal.run == run_id and (handed_over or participant.account == principal.account)
    in_scope = started.practice or principal.campaign in (None, started.campaign)
    return in_scope and participant.account == principal.account


def require_visible(principal: Principal, run_id: str) -> RunStarted:
    started = _started(principal.org, run_id)
    if not (principal.is_staff or owns(principal, run_id, started)):
        raise _no_such("run", run_id)
    return started


def observing(principal: Principal, run_id: str) -> AbstractContextManager[Journal]:
    """Open a run to read it. Show a participant only what `view` makes of it."""
    require_visible(principal, run_id)
    return reading(principal.org, run_id)


def acting(principal: Principal, run_id: str) -> AbstractContextManager[Session]:
    """Take a run's lease, as its participant."""
    if not owns(principal, run_id, require_visible(principal, run_id)):
        raise Forbidden("Only a run's own participant can act in it.")
    return holding(caller(principal), run_id)


def visible_runs(principal: Principal, after: str = "") -> Iterator[Record]:
    """The first record of each run that the caller may see, in order of id."""
    while rows := connection().execute(_STARTS.format(">"), [principal.org, after]).fetchall():
        for record in (decode(*row) for row in rows):
            assert isinstance(record.event, RunStarted)
            if principal.is_staff or owns(principal, record.stream, record.event):
                yield record
            after = record.stream


def score_is_visible(principal: Principal, run: Run) -> bool:
    """An acceptance campaign keeps its scores from participants until it closes."""
    if principal.is_staff or run.started.campaign is None:
        return True
    campaign = campaigns.load(principal.org, run.started.campaign)
    return campaign.plan.purpose != "acceptance" or campaign.closed is not None


def _campaigns(org: str) -> Iterator[Campaign]:
    return (campaigns.load(org, one) for one in store.streams(org, CampaignRegistered))


def _takes_part(principal: Principal, campaign: Campaign) -> bool:
    named = any(one.name == principal.account and one.remembers for one in campaign.plan.agents)
    in_scope = principal.run is None and principal.campaign in (None, campaign.id)
    return named and in_scope and principal.role in PLAYERS


def own_campaigns(principal: Principal) -> list[Campaign]:
    """The campaigns whose plans name the caller's account as a remote agent or a person."""
    return [campaign for campaign in _campaigns(principal.org) if _takes_part(principal, campaign)]


@contextmanager
def _discreetly(principal: Principal) -> Iterator[None]:
    """Why a run cannot start may quote the case or name the variant."""
    try:
        yield
    except (Invalid, HarnessFault) as error:
        if principal.is_staff:
            raise
        log.error("a run could not start", exc_info=error)
        raise HarnessFault(
            "The run could not be started. Try again, or ask the auditor to read the service's log."
        ) from None


def claim(principal: Principal, campaign_id: str, key: str | None = None) -> str | None:
    """The caller's open run in a campaign, else its next. None when all are done."""
    try:
        allowed = _takes_part(principal, campaigns.load(principal.org, campaign_id))
    except NotFound:
        allowed = False
    if not allowed:
        raise NotFound(f"There is no campaign {campaign_id} with runs for {principal.account!r}.")
    with _discreetly(principal):
        account = principal.account
        return campaigns.claim(caller(principal), campaign_id, account, account, key)


def visible_campaigns(principal: Principal) -> Iterable[Campaign]:
    if principal.role in REPORT_READERS:
        return _campaigns(principal.org)
    return own_campaigns(principal)


_library_case = functools.cache(library_case)
_own_case = functools.lru_cache(maxsize=64)(own_cases.pinned)


def cases(org: str) -> dict[str, Case]:
    """The library and the organisation's own cases, in order of id."""
    found = {case_id: _library_case(case_id) for case_id in library_ids()}
    for own in own_cases.listing(org):
        with suppress(NotFound):  # its files were erased
            found[own.id] = _own_case(org, own.id, own.digest)
    return dict(sorted(found.items()))


def tasks_under_test(org: str) -> set[str]:
    """The tasks of open acceptance campaigns."""
    plans = (campaign.plan for campaign in _campaigns(org) if not campaign.closed)
    return {task.id for plan in plans if plan.purpose == "acceptance" for task in plan.tasks}


def practice_variants(case: Case, under_test: set[str]) -> list[str]:
    return [
        name
        for name, variant in case.variants.items()
        if variant.split == "development" and f"{case.id}/{name}" not in under_test
    ]


def _require_no_head_start(principal: Principal, case_id: str, level: Level) -> None:
    """Practice must not tell more than a counted run's brief does, or escape its exposure count."""
    for campaign in own_campaigns(principal._replace(campaign=None)):
        for slot in () if campaign.closed else campaign.slots.values():
            if (slot.agent.name, slot.task.case) != (principal.account, case_id):
                continue
            if store.head_at(principal.org, slot.run).seq:
                with reading(principal.org, slot.run) as journal:
                    is_open = journal.run.status == "running"
                if is_open:
                    raise Conflict(f"You have a counted run of {case_id} open. Submit it first.")
            elif level < slot.level:
                raise Conflict(
                    f"You have yet to play {case_id} at {slot.level}, so you cannot practise it "
                    "with a fuller brief."
                )


def start_practice(
    principal: Principal,
    case_id: str,
    level: Level = "L3",
    kind: AgentKind = "remote",
    key: str | None = None,
) -> str:
    """Start an uncounted run, on a development variant that the caller does not get to choose."""
    principal.require(PLAYERS)
    principal.require_beyond_one_run()
    case = cases(principal.org).get(case_id)
    variants = practice_variants(case, tasks_under_test(principal.org)) if case else []
    if not case or not variants:
        raise NotFound(f"There is no case {case_id!r} that is open for practice. List the cases.")
    if level not in case.levels:
        raise unknown(f"level of {case.id}", level, case.levels)
    _require_no_head_start(principal, case.id, level)
    limits.practice_runs.spend(f"{principal.org}/{principal.account}")
    with _discreetly(principal):
        participant = Participant(name=principal.account, kind=kind, account=principal.account)
        terms = Terms(
            exposed(principal.org, case.id, participant),
            level=level,
            seed=str(secrets.randbits(128)),
            practice=True,
            deadline=None if kind == "person" else datetime.now(UTC) + _REHEARSAL,
            system_endpoint=gateway.configured("system") if case.settings.llm else None,
        )
        start = functools.partial(lifecycle.start, caller(principal), case, key=key)
        *others, last = secrets.SystemRandom().sample(variants, len(variants))
        for variant in others:
            with suppress(Conflict):  # a retry's key fits only the variant that it first drew
                return start(terms._replace(variant=variant))
        return start(terms._replace(variant=last))


def issue(by: Principal, wanted: grants.Wanted, key: str | None = None) -> grants.Granted:
    """Issue a token or an invitation, unless its limits would make it useless."""
    holder = Principal(by.org, wanted.account, "participant", "", wanted.campaign, wanted.run)
    if wanted.run and not owns(holder, wanted.run, _started(by.org, wanted.run)):
        raise Invalid(f"Run {wanted.run} is not {wanted.account!r}'s to play.")
    if wanted.campaign and not wanted.run:
        campaign = campaigns.load(by.org, wanted.campaign)
        if not _takes_part(holder, campaign):
            names = (agent.name for agent in campaign.plan.agents if agent.remembers)
            raise unknown("remote agent or person", wanted.account, names)
    return grants.issue(by, wanted, key)
