"""Coming by a run: the catalogue, a person's seats in campaigns, and their earlier runs."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from fdeledger.accounts import EVERYONE, PLAYERS, Principal
from fdeledger.accounts.pages import page
from fdeledger.engagement.base import Frozen, Level
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.imports import ImportRegistered
from fdeledger.engagement.events.run import RunStarted
from fdeledger.ledger import store

from ..campaigns.board import Progress, catch_up
from ..runs import access, offers

LEVELS: dict[Level, str] = {
    "L3": "The sponsor's own request",
    "L2": "A vague request",
    "L1": "The problem",
    "L0": "Everything",
}
FINISHED_SHOWN = 20


class Filter(Frozen):
    sector: str = ""
    level: Level = "L3"


class Played(NamedTuple):
    run: str
    at: datetime
    started: RunStarted
    progress: Progress


class Seat(NamedTuple):
    campaign: Campaign
    planned: int
    finished: int
    is_open: bool


def played(principal: Principal) -> list[Played]:
    """The runs that this account has played as a person, latest first."""
    runs = [
        Played(record.stream, datetime.fromisoformat(record.at), record.event, Progress())
        for record in access.visible_runs(principal._replace(role="participant"))
        if isinstance(record.event, RunStarted) and record.event.participant.kind == "person"
    ]
    catch_up(principal.org, {one.run: one.progress for one in runs})
    return sorted(runs, key=lambda one: one.at, reverse=True)


def _seats(principal: Principal, runs: list[Played]) -> list[Seat]:
    seats = []
    for campaign in access.own_campaigns(principal):
        agents = (slot.agent for slot in campaign.slots.values())
        planned = sum((one.name, one.kind) == (principal.account, "person") for one in agents)
        own = [one.progress.is_open for one in runs if one.started.campaign == campaign.id]
        if planned:
            seats.append(Seat(campaign, planned, own.count(False), any(own)))
    return seats


@page(EVERYONE)
def home(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    """Send each role to its work. With no results to look at, staff start with practice."""
    if principal.role == "reviewer":
        return redirect("/console/reviews/")
    has_results = store.streams(principal.org, CampaignRegistered, ImportRegistered)
    if principal.role == "participant" or (principal.is_staff and not has_results):
        return redirect("workbench")
    return redirect("/console/")


@page(PLAYERS)
def catalogue(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    wanted = Filter.model_validate(
        {key: request.GET[key] for key in request.GET.keys() & {"sector", "level"}}
    )
    cases, under_test = access.cases(principal.org), access.tasks_under_test(principal.org)
    offered = [case for case in cases.values() if access.practice_variants(case, under_test)]
    offered.sort(key=lambda case: case.settings.sector or "")
    runs = played(principal)
    practised = Counter(one.started.task.case for one in runs if one.started.practice)
    finished = [one for one in runs if not one.progress.is_open]
    shown = [one for one in runs if one.progress.is_open] + finished[:FINISHED_SHOWN]
    titles = {case.id: case.settings.title for case in cases.values()}
    context = {
        "wanted": wanted,
        "levels": LEVELS,
        "sectors": sorted({case.settings.sector for case in offered if case.settings.sector}),
        "cases": [
            (case, practised[case.id])
            for case in offered
            if wanted.level in case.levels and wanted.sector in ("", case.settings.sector)
        ],
        "seats": _seats(principal, runs),
        "runs": [(one, titles.get(one.started.task.case)) for one in shown],
        "older": len(runs) - len(shown),
    }
    return render(request, "workbench/catalogue.html", context)


@page(PLAYERS)
@require_POST
def practise(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    given = {name: request.POST[name] for name in ("case", "level") if name in request.POST}
    wanted = offers.Rehearsal.model_validate(given)
    run = access.start_practice(principal, wanted.case, wanted.level, "person")
    return redirect("workbench-run", run)


@page(PLAYERS)
@require_POST
def claim(request: HttpRequest, principal: Principal, campaign: str) -> HttpResponseBase:
    run = access.claim(principal, campaign)
    return redirect("workbench-run", run) if run else redirect("workbench")
