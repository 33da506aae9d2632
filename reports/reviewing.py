"""Handing delivery notes to reviewers, and recording their marks.

A reviewer knows a note only by a ticket. A run's id would lead to its agent in any report.
"""

import functools
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from django.utils.crypto import salted_hmac

from fdeledger.accounts import REVIEWERS, Principal
from fdeledger.database import connection
from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.review import Mark, NoteReviewed
from fdeledger.engagement.record import decode
from fdeledger.engagement.terms import Participant
from fdeledger.errors import Conflict, Invalid, NotFound
from fdeledger.ledger import blobs as blob_store
from grading import reviews
from grading.reviews import Panel
from ingest.campaigns import service as campaigns
from ingest.runs import access, view
from ingest.runs.session import holding, reading
from sandboxes.case import Case
from sandboxes.journal import Journal

from . import projections

MAX_COMMENT_CHARACTERS = 4000
MAX_NOTE_CHARACTERS = 100_000


class Waiting(NamedTuple):
    ticket: str
    run: str
    title: str
    rubric: tuple[str, ...]
    settling: bool


class Question(NamedTuple):
    place: int
    criterion: str
    disputed: reviews.Pair | None


class Assignment(NamedTuple):
    """All that a reviewer is shown: no agent, run, score or other reviewer's name."""

    title: str
    brief: str | None  # None at L0, where it states the hidden facts
    note: dict[str, str]
    questions: list[Question]
    settling: bool
    comments: list[str]  # the first two reviewers', for the one who settles


@functools.lru_cache(maxsize=256)
def _title_and_rubric(org: str, case_id: str, case_digest: str) -> tuple[str, tuple[str, ...]]:
    try:
        case = Case.from_blobs(case_id, case_digest, functools.partial(blob_store.each, org))
    except NotFound:
        return case_id, ()
    return case.settings.title or case_id, case.settings.rubric


def _panels(org: str, runs: list[str]) -> Mapping[str, Panel]:
    found: dict[str, Panel] = defaultdict(Panel)
    rows = connection().execute(
        "SELECT body, link FROM ledger_event"
        " WHERE org = %s AND stream = ANY(%s) AND type = %s ORDER BY stream, seq",
        [org, runs, NoteReviewed.model_fields["type"].default],
    )
    for record in (decode(*row) for row in rows):
        assert isinstance(record.event, NoteReviewed)
        found[record.stream].reviews.append(record.event)
    return found


def _notes(principal: Principal) -> list[tuple[Waiting, Panel, str]]:
    """Each scored note that has a rubric, with its reviews and its author's name."""
    principal.require(REVIEWERS)
    org, found = principal.org, []
    projections.catch_up(org)
    rows = [
        row
        for campaign in projections.changed(org)
        for row in projections.stored(org, campaign)
        if row.has_note and row.scored
    ]
    panels = _panels(org, [row.run for row in rows if row.reviews])
    for row in rows:
        title, rubric = _title_and_rubric(org, row.case, row.case_digest)
        # Each reviewer's tickets differ, and so does the order in which they meet the notes.
        ticket = salted_hmac("review", f"{row.run}\n{principal.account}", algorithm="sha256")
        panel = panels[row.run]
        if rubric:
            waiting = Waiting(ticket.hexdigest()[:32], row.run, title, rubric, panel.settling)
            found.append((waiting, panel, row.agent))
    return found


def queue(principal: Principal) -> list[Waiting]:
    """The notes that this person may review, those nearest to a result first."""
    me = principal.account
    open_to_me = [
        (-len(panel.reviews), waiting)
        for waiting, panel, author in _notes(principal)
        if not panel.bars(me, Participant(name=author))
    ]
    return [waiting for _, waiting in sorted(open_to_me)]


def _by_ticket(principal: Principal, ticket: str) -> tuple[Waiting, Panel]:
    for waiting, panel, _ in _notes(principal):
        if waiting.ticket == ticket:
            return waiting, panel
    raise NotFound("There is no such note for you to review. Take one from your list.")


def _refuse(cause: str | None) -> None:
    if cause:
        raise Conflict(f"You cannot review this note: {cause}.")


def _names(org: str, journal: Journal) -> set[str]:
    """Rivals' names too, or a common word that is struck out would give the author away."""
    run, started = journal.run, journal.run.started
    names = {run.id, started.participant.name, started.participant.account}
    names.update(call.model for call in run.model_calls if call.purpose == "agent")
    if started.campaign:
        names.update(agent.name for agent in campaigns.load(org, started.campaign).plan.agents)
    return set(filter(None, names))


def _cut(text: str) -> str:
    if len(text) <= MAX_NOTE_CHARACTERS:
        return text
    return f"{text[:MAX_NOTE_CHARACTERS]}\n[cut at {MAX_NOTE_CHARACTERS:,} characters]"


def assignment(principal: Principal, ticket: str) -> Assignment:
    waiting, panel = _by_ticket(principal, ticket)
    with reading(principal.org, waiting.run) as journal:
        run, names, pairs = journal.run, _names(principal.org, journal), panel.pairs
        _refuse(panel.bars(principal.account, run.started.participant))
        earlier = panel.reviews if panel.settling else []
        brief = view.overview(journal, score_is_visible=False).brief
        return Assignment(
            title=waiting.title,
            brief=None if run.started.level == "L0" else brief,
            note={
                heading: reviews.unsigned(_cut(journal.text(blob)), names)
                for heading, blob in reviews.note_parts(run).items()
            },
            questions=[
                Question(place, waiting.rubric[place], pairs[place] if panel.settling else None)
                for place in panel.wanted(len(waiting.rubric))
            ],
            settling=panel.settling,
            comments=[
                reviews.unsigned(journal.text(one.comment), names) for one in earlier if one.comment
            ],
        )


def review(
    principal: Principal,
    ticket: str,
    marks: Mapping[int, Mark],
    comment: str = "",
    settling: bool = False,
) -> None:
    """Record marks, by each criterion's place. Sending the same review again changes nothing."""
    if len(comment) > MAX_COMMENT_CHARACTERS:
        raise Invalid(f"A comment is {MAX_COMMENT_CHARACTERS:,} characters at most.")
    waiting, blobs = _by_ticket(principal, ticket)[0], Blobs()
    event = NoteReviewed(
        reviewer=principal.account,
        blind=not principal.is_staff,
        marks=tuple(map(marks.get, range(len(waiting.rubric)))),
        comment=blobs.add(comment) if comment else None,
    )
    with holding(access.caller(principal), waiting.run) as session:
        panel = _panels(principal.org, [waiting.run])[waiting.run]
        author = session.run.started.participant
        if event in panel.reviews:
            return
        _refuse(panel.bars(principal.account, author))
        if settling != panel.settling:
            raise Conflict("Others have reviewed this note meanwhile. Settle where they differ.")
        if panel.objection(event, author):
            raise Invalid("Give one mark for each of the criteria shown.")
        session.record([event], blobs)
