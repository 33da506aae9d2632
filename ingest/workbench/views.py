"""A run's page, and what it fetches. All of it is drawn from the participant's view."""

from collections import defaultdict
from contextlib import AbstractContextManager
from datetime import UTC, datetime

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render

from fdeledger.accounts import PLAYERS, Principal
from fdeledger.accounts.pages import page
from fdeledger.api import limits
from fdeledger.api.base import download
from fdeledger.engagement import rules
from fdeledger.errors import Forbidden
from sandboxes import paths
from sandboxes.journal import Journal

from ..runs import access, view, workspace
from . import files, prose, transcript, viewers

CONTACTS_SHOWN = 500
DELIVERY_NOTE = "deliverables/delivery_note.md"


def own_run(principal: Principal, run: str) -> AbstractContextManager[Journal]:
    if not access.owns(principal, run, access.require_visible(principal, run)):
        raise Forbidden("This is someone else's run. Read it in the console.")
    return access.observing(principal, run)


def title(principal: Principal, case_id: str) -> str:
    case = access.cases(principal.org).get(case_id)
    return (case and case.settings.title) or case_id


@page(PLAYERS)
def bench(request: HttpRequest, principal: Principal, run: str) -> HttpResponseBase:
    """The page fetches this again after each action, and takes the parts that have changed."""
    with own_run(principal, run) as journal:
        state = journal.run
        overview = view.overview(journal, access.score_is_visible(principal, state))
        directory = view.directory(journal)
        steps = list(view.history(journal, max(0, len(state.contacts) - CONTACTS_SHOWN)))
        threads = defaultdict(list)
        for step in steps:
            threads[step.to].append(step)
        names = {person.id: person.name for person in directory.stakeholders}
        overdue = overview.deadline is not None and overview.deadline <= datetime.now(UTC)
        context = {
            "run": overview,
            "title": title(principal, overview.case),
            "is_open": overview.status == "running" and not overdue,
            "exposure": state.started.participant.exposure,
            "brief": prose.render(overview.brief),
            "questions_left": directory.total_questions_left,
            "people": [(person, threads[person.id]) for person in directory.stakeholders],
            "letters": view.inbox(journal).messages[::-1],
            "diary": [(step, names.get(step.to or "")) for step in reversed(steps)],
            "has_trials": paths.WORKSPACE + "bin/pilot" in state.first_files,
            "trials": [step for step in steps if step.kind == "trial"],
            "tree": files.tree(state.files, state.first_files, request.GET.get("find", "")),
            "changes": files.changes(state.files, state.first_files),
            "commands": transcript.latest(journal),
            "note": DELIVERY_NOTE,
            "has_note": paths.WORKSPACE + DELIVERY_NOTE in state.files,
            "max_question": rules.MAX_QUESTION_CHARACTERS,
            "max_wait": rules.MAX_WAIT_HOURS,
        }
    return render(request, "workbench/run.html", context)


@page(PLAYERS)
def file(request: HttpRequest, principal: Principal, run: str) -> HttpResponseBase:
    with own_run(principal, run) as journal:
        wanted = viewers.Wanted.model_validate(request.GET.dict())
        release = limits.in_flight.take(f"{principal.org}/{principal.account}")
        try:
            shown = viewers.show(journal, wanted)
        finally:
            release()
    return render(request, "workbench/file.html", {"file": shown, "wanted": wanted})


@page(PLAYERS)
def original(request: HttpRequest, principal: Principal, run: str) -> HttpResponseBase:
    """A file as it was at the start."""
    with own_run(principal, run) as journal:
        path = request.GET.get("path", "")
        return download(workspace.read_file(journal, path, journal.run.first_files))


@page(PLAYERS)
def output(request: HttpRequest, principal: Principal, run: str, seq: int) -> HttpResponseBase:
    with own_run(principal, run) as journal:
        return download(transcript.whole_output(journal, seq))
