"""How a remote participant comes by a run, once for REST and MCP."""

from datetime import datetime

from pydantic import Field

from fdeledger.accounts import Principal
from fdeledger.api.paging import Page, Paging, paginate
from fdeledger.engagement.base import Frozen, Level
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.terms import Split

from . import access, actions, view


class CaseOffer(Frozen):
    id: str
    title: str
    sector: str | None
    levels: list[Level]
    practice: bool  # whether it can be rehearsed
    variants: list[str] | None = Field(description="Shown to auditors and administrators.")


class CampaignOffer(Frozen):
    campaign: str
    name: str
    purpose: Split
    deadline: datetime | None
    closed: bool


class Rehearsal(Frozen):
    case: str = Field(max_length=80)
    level: Level = "L3"


class Claimed(Frozen):
    run: view.Overview | None = Field(description="Null when you have no runs left.")


def list_cases(principal: Principal, given: Paging) -> Page[CaseOffer]:
    """The cases that you may rehearse on. Auditors and administrators get every case."""
    under_test, offers = access.tasks_under_test(principal.org), []
    for case in access.cases(principal.org).values():
        practice = bool(access.practice_variants(case, under_test))
        if practice or principal.is_staff:
            offer = CaseOffer(
                id=case.id,
                title=case.settings.title,
                sector=case.settings.sector,
                levels=case.levels,
                practice=practice,
                variants=list(case.variants) if principal.is_staff else None,
            )
            offers.append(offer)
    return paginate(offers, given, lambda offer: offer.id)


def campaign_offer(campaign: Campaign) -> CampaignOffer:
    return CampaignOffer(
        campaign=campaign.id,
        name=campaign.plan.name,
        purpose=campaign.plan.purpose,
        deadline=campaign.deadline,
        closed=campaign.closed is not None,
    )


def list_campaigns(principal: Principal, given: Paging) -> Page[CampaignOffer]:
    """The campaigns that you take part in. Roles that read reports get every campaign."""
    offers = map(campaign_offer, access.visible_campaigns(principal))
    return paginate(offers, given, lambda offer: offer.campaign)


def rehearse(principal: Principal, given: Rehearsal, key: str | None) -> view.Overview:
    """Start a practice run on a development variant. It counts towards no result."""
    run = access.start_practice(principal, given.case, given.level, key=key)
    return actions.show_run(actions.Call(principal, run, None))


def claim(principal: Principal, campaign: str, key: str | None) -> Claimed:
    """Get your open run in a campaign, or else start the next. Its deadline starts now."""
    run = access.claim(principal, campaign, key)
    return Claimed(run=actions.show_run(actions.Call(principal, run, None)) if run else None)
