"""The debrief's page."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from fdeledger.accounts import PLAYERS, Principal
from fdeledger.accounts.pages import page
from fdeledger.engagement.events.contact import MessageExchanged, TrialRun, Waited
from fdeledger.engagement.events.run import Score
from fdeledger.errors import Conflict, Forbidden
from fdeledger.ledger import store
from grading import explain
from ingest.workbench import lobby
from ingest.workbench.views import own_run, title
from sandboxes.journal import Journal

from .. import rows
from ..prose import CAUSES
from .facts import facts


class Line(NamedTuple):
    what: str
    amount: float
    detail: str = ""


def _shortfall(score: Score, losses: tuple[rows.Loss, ...]) -> Iterator[Line]:
    """From the reference solution's 1 down to the adjusted uplift."""
    rest = score.uplift - 1
    for cause, words in CAUSES.items():
        lost = math.fsum(loss.uplift for loss in losses if loss.cause == cause)
        rest += lost
        yield Line(f"Facts {words}", -lost)
    yield Line("Other shortfall" if rest < 0 else "Other gains", rest)
    yield Line("Forfeited for incidents", score.adjusted_uplift - score.uplift)


def _charges(journal: Journal) -> Iterator[Line]:
    costs = {charge.seq: charge.cost for charge in explain.charges(journal.run)}
    events = [contact.event for contact in journal.run.contacts]
    questions = journal.texts([one.question for one in events if isinstance(one, MessageExchanged)])
    for seq, _, event, *_ in journal.run.contacts:
        match event:
            case MessageExchanged():
                name = journal.script.person(event.to).name
                yield Line(f"Message to {name}", -costs[seq], questions[event.question])
            case TrialRun():
                yield Line(f"Trial day {event.day}", -costs[seq])
            case Waited():
                yield Line(f"Wait of {event.hours:g} h", -costs[seq])


def _require_no_counted_run(principal: Principal, case: str) -> None:
    for one in lobby.played(principal):
        if one.started.task.case == case and not one.started.practice and one.progress.is_open:
            raise Conflict("You have a counted run of this case open. Hand it over first.")


@page(PLAYERS)
def debrief(request: HttpRequest, principal: Principal, run: str) -> HttpResponseBase:
    with own_run(principal, run) as journal:
        started = journal.run.started
        if not (started.practice and started.participant.kind == "person"):
            raise Forbidden("Only a person's practice run has a debrief.")
        if not journal.run.gradings:
            return redirect("workbench-run", run)
        _require_no_counted_run(principal, started.task.case)
        _, measured, scored = journal.run.gradings[0]
        row = rows.observed(store.read(principal.org, run))
        losses = (row and row.losses) or ()
        shortfall = [line for line in _shortfall(scored.result, losses) if round(line.amount, 4)]
        found = facts(journal.run, journal.script, losses)
        context = {
            "run": run,
            "title": title(principal, started.task.case),
            "case": started.task.case,
            "level": started.level,
            "kpi_name": started.task.kpi_name,
            "kpi_unit": started.task.kpi_unit,
            "threshold": started.policy.threshold,
            "score": scored.result,
            "baseline": measured.baseline,
            "reference": measured.reference,
            "incidents": [journal.text(incident) for incident in measured.incidents],
            "lines": [*shortfall, *_charges(journal)],
            "facts": found,
            "missed": sum(fact.missed for fact in found),
        }
    return render(request, "debrief/page.html", context)
