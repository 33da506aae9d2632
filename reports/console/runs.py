"""One run: its timeline, and its state and files as of any event."""

import functools
import math
from contextlib import suppress
from itertools import islice
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from fdeledger.accounts import STAFF, Principal
from fdeledger.accounts.pages import page
from fdeledger.engagement import calendar
from fdeledger.engagement.events.imports import ImportRegistered
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.events.system import Entry
from fdeledger.engagement.imports import Import, import_prefix
from fdeledger.engagement.script import Script
from fdeledger.errors import NotFound, unknown
from fdeledger.ledger import blobs, store
from grading import explain
from ingest.campaigns import service as campaigns
from ingest.importers import explain as explain_claim
from sandboxes.journal import Journal

from .. import rows
from ..debrief.facts import facts
from . import diffs, timeline
from .inputs import paged
from .selection import address
from .timeline import History, Teller

EVENTS_A_PAGE = 50
FILES_A_PAGE = 100
MAX_FILE_BYTES = 2**18
MAX_RECORD_CHARACTERS = 50_000


def _history(org: str, run: str, until: int | None = None) -> History | None:
    records = list(islice(store.read(org, run), until))
    return History(records) if records and isinstance(records[0].event, RunStarted) else None


def _journal(history: History) -> Journal:
    return Journal(history.run, functools.partial(blobs.each, history.run.head.org))


def _heading(history: History) -> dict[str, Any]:
    run, started = history.run, history.run.started
    campaign = started.campaign and campaigns.load(run.head.org, started.campaign)
    return {
        "run": run.id,
        "started": started,
        "parent": campaign.plan.name if campaign else "Runs outside any campaign",
        "base": None if started.practice else address(started.campaign),
        "excluded": bool(campaign and run.id in campaign.excluded),
    }


def _without_a_stream(request: HttpRequest, org: str, run: str) -> HttpResponseBase:
    """An imported result, or a planned run that has not started."""
    for stream in store.streams(org, ImportRegistered):
        if import_prefix(stream) == import_prefix(run):
            imported = Import.fold(store.read(org, stream))
            lines = explain_claim.lines(imported, run, functools.partial(blobs.each, org))
            context = {"parent": imported.registered.name, "claim": "\n".join(lines[2:])}
            context |= {"base": address(stream), "title": lines[1]}
            return render(request, "console/unobserved.html", context)
    for campaign in campaigns.listing(org):
        if slot := campaign.slots.get(run):
            causes = (n for one in campaign.start_faults.get(run, ()) for n, _ in one.event.blobs())
            planned = {
                "parent": campaign.plan.name,
                "base": address(campaign.id),
                "title": f"{slot.agent.name} on {slot.task.id} at {slot.level}",
                "closed": campaign.closed,
                "faults": [blobs.text(org, cause) for cause in causes],
            }
            return render(request, "console/unobserved.html", planned)
    raise NotFound(f"There is no run {run} that you may see.")


@page(STAFF)
def timeline_page(request: HttpRequest, principal: Principal, run: str) -> HttpResponseBase:
    kinds = request.GET.getlist("kind")
    if strange := set(kinds).difference(timeline.FILTERS):
        raise unknown("kind of event", min(strange), timeline.FILTERS)
    if (history := _history(principal.org, run)) is None:
        return _without_a_stream(request, principal.org, run)
    events = paged(request, history.of_kinds(kinds), EVENTS_A_PAGE)
    result = explain.result(_journal(history))
    context = _heading(history) | {
        "result": result,
        "measured_at": result.get("scored_at_event", 1) - 1,
        "row": rows.observed(history.records),
        "page": events,
        "told": list(Teller(history, list(events), timeline.GLANCE)),
        "filters": [(k, len(history.of_kinds([k])), k in kinds) for k in timeline.FILTERS],
        "live": not history.run.gradings,
    }
    return render(request, "console/run.html", context)


def _state(history: History) -> dict[str, Any]:
    run, clock, script = history.run, None, Script(npcs=())
    with suppress(NotFound):  # the case's script was erased
        script = _journal(history).script
        clock = calendar.label(script, run.engagement)
    return {
        "status": run.status,
        "clock": clock,
        "asked": sorted(run.engagement.asked.items()),
        "trials": run.engagement.trials,
        "charges": math.fsum(history.charges.values()),
        "facts": facts(run, script, ()),
        "others": sorted(run.engagement.facts.difference(run.started.task.key_facts)),
    }


def _file(org: str, path: str, entry: Entry | None) -> dict[str, Any]:
    if entry is None or entry.kind == "folder":
        return {"path": path, "remark": "There was no such file as of this event."}
    found = {"path": path, "entry": entry}
    if entry.size > MAX_FILE_BYTES:
        return found | {"remark": "It is too large to show here."}
    data = dict(blobs.each(org, [entry.digest])).get(entry.digest)
    if data is None:
        return {"path": path, "remark": "It has been erased."}
    text = diffs.text_of(data)
    return found | {"text": text, "remark": "It is empty." if text == "" else "It is binary."}


@page(STAFF)
def event_page(request: HttpRequest, principal: Principal, run: str, seq: int) -> HttpResponseBase:
    org, find, path = principal.org, request.GET.get("find", ""), request.GET.get("path")
    last = store.head_at(org, run).seq
    if last and not 1 <= seq <= last:
        raise NotFound(f"This run's events go from 1 to {last:,}.")
    if (history := _history(org, run, min(seq, last))) is None:
        _without_a_stream(request, org, run)  # refuses a run that is not this organisation's
        return redirect(f"/console/runs/{run}/")
    record, tree, first = history.records[-1], history.run.files, history.run.first_files
    files = [
        (name, entry, entry != first.get(name))
        for name, entry in tree.items()
        if entry.kind != "folder" and find.casefold() in name.casefold()
    ]
    body = record.event.model_dump_json(indent=2)
    context = _heading(history) | {
        "one": next(iter(Teller(history, [record], timeline.CLOSE_UP))),
        "last": last,
        "timeline_page": (seq - 1) // EVENTS_A_PAGE + 1,
        "state": _state(history),
        "page": paged(request, sorted(files, key=lambda one: (not one[2], one[0])), FILES_A_PAGE),
        "file": path and _file(org, path, tree.get(path)),
        "body": body[:MAX_RECORD_CHARACTERS] + "\n…" * (len(body) > MAX_RECORD_CHARACTERS),
    }
    return render(request, "console/event.html", context)
