"""The reviewer's pages."""

from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from fdeledger.accounts import REVIEWERS, Principal
from fdeledger.accounts.pages import page
from fdeledger.api.failures import describe
from fdeledger.errors import Conflict, Invalid
from grading.reviews import MARKS
from ingest.workbench import prose

from .. import reviewing
from .inputs import paged, typed

NOTES_A_PAGE = 50
_SENT = {str(mark): mark for mark in MARKS}


@page(REVIEWERS)
def queue(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    context = {"page": paged(request, reviewing.queue(principal), NOTES_A_PAGE)}
    return render(request, "console/queue.html", context)


@page(REVIEWERS)
def note(request: HttpRequest, principal: Principal, ticket: str) -> HttpResponseBase:
    comment = typed(request, "comment").strip()
    marks = {
        int(name): _SENT[value]
        for name in request.POST
        if name.isdecimal() and len(name) < 6 and (value := typed(request, name)) in _SENT
    }
    context: dict[str, Any] = {"comment": comment, "most": reviewing.MAX_COMMENT_CHARACTERS}
    status = 200
    if request.method == "POST":
        try:
            reviewing.review(principal, ticket, marks, comment, "settling" in request.POST)
            return redirect("/console/reviews/?recorded")
        except (Invalid, Conflict) as error:
            status, _, context["error"] = describe(error, principal)
    assigned = reviewing.assignment(principal, ticket)
    context |= {
        "assigned": assigned,
        "brief": assigned.brief and prose.render(assigned.brief),
        "marks": MARKS,
        "questions": [
            (one, marks.get(one.place), [MARKS[mark] for mark in sorted(one.disputed or ())])
            for one in assigned.questions
        ],
    }
    return render(request, "console/review.html", context, status=status)
