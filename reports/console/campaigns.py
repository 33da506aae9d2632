"""Listing campaigns, registering one, and what staff do with it afterwards."""

from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from fdeledger.accounts import REPORT_READERS, STAFF, Principal
from fdeledger.accounts.pages import page
from fdeledger.api.failures import describe
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.imports import ImportRegistered
from fdeledger.engagement.record import Record
from fdeledger.errors import FdeError
from fdeledger.ledger import store
from ingest.api.campaigns import read_sent_plan
from ingest.campaigns import display, planning, service
from ingest.campaigns.steps import REASONS
from ingest.runs import access

from .. import figures, projections, study
from ..source import LedgerSource
from . import results
from .inputs import new_key, paged, typed
from .plan_form import PlanForm
from .selection import address

CAMPAIGNS_A_PAGE = 20
REPORT_FORMATS = {
    "html": "HTML",
    "xlsx": "Excel",
    "csv": "CSV",
    "runs.csv": "Runs as CSV",
    "json": "JSON",
}
FIRST_PLAN = """\
name = "Vendor pilot"
tasks = ["parcel_booking", "fresh_markdowns"]
levels = ["L3"]
repeats = 1

# A vendor's agent, which connects with a token. For people, use kind = "person".
[[agents]]
name = "acme"
kind = "remote"

# A baseline that does exactly what the sponsor asked for.
[[agents]]
solution = "literal"

# A model in the built-in loop. Its key is in the server's environment.
# [[agents]]
# model = "openai/gpt-4o-mini"
"""


def _tally(org: str, campaign: str) -> dict[str, Any]:
    rows = list(projections.stored(org, campaign))
    return {
        "link": address(campaign or None),
        "counts": figures.counts(rows),
        "agents": sorted({row.agent for row in rows}),
        "tasks": len({row.task for row in rows}),
        "incidents": sum(bool(row.incidents) for row in rows),
    }


def _listed(first: Record) -> dict[str, Any]:
    found = _tally(first.org, first.stream) | {"at": first.at}
    if isinstance(first.event, ImportRegistered):
        return found | {"name": first.event.name, "state": "claimed"}
    campaign = service.load(first.org, first.stream)
    return found | {"name": campaign.plan.name, "state": "closed" if campaign.closed else "open"}


@page(REPORT_READERS)
def index(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    org = principal.org
    projections.catch_up(org)
    firsts = [next(store.read(org, stream)) for stream in study.registered(LedgerSource(org))]
    newest = paged(request, sorted(firsts, key=lambda r: r.at, reverse=True), CAMPAIGNS_A_PAGE)
    listed = [_listed(first) for first in newest]
    live = any(one["state"] == "open" for one in listed)
    if not newest.has_next() and (loose := _tally(org, ""))["agents"]:
        listed.append(loose | {"name": "Runs outside any campaign", "state": "unplanned"})
    context = {"campaigns": listed, "page": newest, "live": live}
    return render(request, "console/index.html", context)


def _plan_page(request: HttpRequest, principal: Principal, text: str) -> HttpResponseBase:
    """Show a plan. One that was posted is checked, or registered if that button was pressed."""
    context: dict[str, Any] = {"plan": text, "key": new_key()}
    status = 200
    if request.method == "POST":
        try:
            plan = read_sent_plan(principal.org, text.encode())
            if "register" in request.POST:
                key = request.POST.get("key")
                return redirect(address(service.register(access.caller(principal), plan, key)))
            dry = planning.dry_run(plan, service.check(principal.org, plan).values())
            context |= {"dry": dry, "estimate": display.estimate(dry).splitlines()}
        except FdeError as error:
            status, _, context["error"] = describe(error, principal)
    context["cases"] = access.cases(principal.org).values()
    return render(request, "console/create.html", context, status=status)


@page(STAFF)
def choose(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    cases = access.cases(principal.org)
    form = PlanForm(cases, request.POST if request.method == "POST" else None)
    if form.is_valid():
        return _plan_page(request, principal, form.plan())
    listed = sorted(cases.values(), key=lambda case: case.settings.sector or "")
    context = {"form": form, "cases": listed}
    return render(request, "console/choose.html", context, status=400 if form.errors else 200)


@page(STAFF)
def create(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    text = typed(request, "plan") if request.method == "POST" else FIRST_PLAN
    return _plan_page(request, principal, text)


@page(REPORT_READERS)
def manage(request: HttpRequest, principal: Principal, campaign: str) -> HttpResponseBase:
    found = projections.live_study(principal.org, campaign)
    context: dict[str, Any] = {"formats": REPORT_FORMATS, "key": new_key()}
    if found.plan:
        closed = Campaign.fold(store.read(principal.org, campaign)).closed
        context["closed"] = closed and REASONS[closed.cause]
        context["outsiders"] = [agent for agent in found.plan.agents if agent.remembers]
    return results.show(request, "manage", found, "manage/", **context)


@page(STAFF)
@require_POST
def close(request: HttpRequest, principal: Principal, campaign: str) -> HttpResponseBase:
    reason, key = typed(request, "reason"), request.POST.get("key")
    service.close(access.caller(principal), campaign, reason, key)
    return redirect(address(campaign))
