"""Verifying the ledger, re-executing a run, and downloading a bundle."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.http import FileResponse, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_POST

from fdeledger.accounts import STAFF, Principal
from fdeledger.accounts.pages import page
from fdeledger.api import limits
from fdeledger.api.failures import describe
from fdeledger.errors import Invalid
from grading import reexecute as reexecution
from ingest.runs import access

from ..bundles import verify as verification
from ..bundles.api import BundleWanted
from ..bundles.export import export
from ..source import LedgerSource
from .inputs import typed

_checks = limits.Share("verifications and re-executions", 8)


@contextmanager
def _taking_a_turn() -> Iterator[None]:
    release = _checks.take("all")
    try:
        yield
    finally:
        release()


@page(STAFF)
def verify(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    key, since = typed(request, "key").strip(), typed(request, "since").strip()
    context: dict[str, Any] = {"key": key, "since": since}
    status = 200
    if request.method == "POST":
        try:
            with _taking_a_turn():
                context["verdict"] = verdict = verification.verify(
                    key=key or None, org=principal.org, since=f"{since}\n" if since else None
                )
        except Invalid as error:
            status, _, context["error"] = describe(error, principal)
        else:
            context["run"] = next((r for r in verdict.runs if r.run == typed(request, "run")), None)
            context["findings"] = {
                "Contradictions": verdict.problems,
                "Not proved": verdict.unproved,
                "Checked": verdict.proved,
                "Bear in mind": verdict.notes,
            }
    context["checkpoint"] = LedgerSource(principal.org).checkpoint()
    return render(request, "console/verify.html", context, status=status)


@page(STAFF)
@require_POST
def reexecute(request: HttpRequest, principal: Principal, run: str) -> HttpResponseBase:
    started, source = access.require_visible(principal, run), LedgerSource(principal.org)
    with _taking_a_turn():
        found = reexecution.reexecute(source.read(run), source.fetch)
    context = {"run": run, "started": started, "found": found}
    return render(request, "console/reexecuted.html", context)


@page(STAFF)
@require_POST
def bundle(request: HttpRequest, principal: Principal, stream: str) -> HttpResponseBase:
    mode = BundleWanted.model_validate({"mode": request.POST.get("mode", "standard")}).mode
    with ExitStack() as unless_sent:
        file = unless_sent.enter_context(tempfile.TemporaryFile())
        export(principal.org, stream, file, mode, principal.actor, may_create_key=False)
        unless_sent.pop_all()
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{stream}.zip")
