"""Members, invitations and tokens."""

from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from fdeledger.accounts import EVERYONE, STAFF, Principal, grants
from fdeledger.accounts.pages import page
from fdeledger.api.failures import describe
from fdeledger.errors import Conflict, FdeError
from ingest.runs import access

from .inputs import new_key, paged

TOKENS_A_PAGE = 100


def _issue(request: HttpRequest, principal: Principal) -> grants.Granted:
    given = {name: request.POST.get(name, "").strip() for name in grants.Wanted.model_fields}
    wanted = grants.Wanted.model_validate({name: text for name, text in given.items() if text})
    granted = access.issue(principal, wanted, request.POST.get("key"))
    if granted.secret is None:
        raise Conflict("That was issued already, and is shown only once. If it is lost, revoke it.")
    return granted


@page(STAFF)
def members(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    context: dict[str, Any] = {}
    status = 200
    if request.method == "POST":
        try:
            context["granted"] = _issue(request, principal)
        except (FdeError, ValidationError) as error:
            status, _, context["error"] = describe(error, principal)
            context["given"] = request.POST
    now = datetime.now(UTC)
    live = [
        grant
        for grant in reversed(grants.listing(principal.org))
        if not grant.revoked and (grant.expires is None or grant.expires > now)
    ]
    context |= {
        "people": [grant for grant in live if grant.credential != "token"],
        "page": paged(request, [g for g in live if g.credential == "token"], TOKENS_A_PAGE),
        "roles": sorted(EVERYONE) if principal.role == "administrator" else ["participant"],
        "origin": settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"),
        "most_days": grants.MAX_DAYS,
        "key": new_key(),
    }
    return render(request, "console/access.html", context, status=status)


@page(STAFF)
@require_POST
def revoke(request: HttpRequest, principal: Principal, token: str) -> HttpResponseBase:
    grants.revoke(principal, token)
    return redirect("/console/access/")
