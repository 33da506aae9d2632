"""Starting a run, ending it, and having it graded."""

import uuid
from contextlib import suppress

from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.run import Claim, Ending, Scored, Submitted
from fdeledger.engagement.record import Head
from fdeledger.errors import Conflict, HarnessFault
from fdeledger.ledger import store
from grading.measure import measure
from grading.score import Tally
from sandboxes import gateway
from sandboxes.case import Case
from sandboxes.opening import Terms, opening
from sandboxes.site import Site

from .session import Caller, Session, request_key

GRADING_TRIES = 3
_KEYED_RUNS = uuid.UUID("7c0e6f0a-52c4-4f57-9a55-0f6a3c1b9d21")


def start(
    caller: Caller, case: Case, terms: Terms, run_id: str | None = None, key: str | None = None
) -> str:
    """Start a run. With `run_id` (a campaign's slot) or `key`, a second call starts no other."""
    request = request_key(key, "start", case.digest, terms.participant.name, *terms[1:3])
    if run_id is None:
        keyed = f"{caller.org}\n{caller.actor}\n{key!r}"
        run_id = str(uuid.uuid4() if key is None else uuid.uuid5(_KEYED_RUNS, keyed))
    head = Head(caller.org, run_id)
    if (request and store.recall(caller.org, run_id, request)) or store.head_at(*head[:2]).seq:
        return run_id
    if terms.campaign is None and terms.system_endpoint is None:
        terms = terms._replace(system_endpoint=gateway.configured("system"))
        if terms.system_endpoint and case.settings.llm:
            gateway.check_endpoint(terms.system_endpoint)
    events, blobs = opening(case, terms)
    with suppress(store.Overtaken):  # a racing call for the same run has started it
        store.append(head, events, caller.actor, blobs, request)
    return run_id


def end(
    session: Session,
    ending: Ending = "submitted",
    claim: Claim | None = None,
    note: str | None = None,
    key: str | None = None,
) -> None:
    """Close the work. What is graded is the last recorded state of the files."""
    request = request_key(key, "submit", claim, note)
    if session.recall(request):
        return
    if session.run.submitted:
        raise Conflict("This run has already been submitted.")
    if ending == "submitted" and session.overdue:
        ending = "left"
    blobs = Blobs()
    submitted = Submitted(ending=ending, claim=claim, note=blobs.add(note) if note else None)
    session.record([submitted], blobs, request)
    Site.discard(session.run.id)


def grade(session: Session, tries: int = GRADING_TRIES) -> None:
    """Give an ended run its first grading, if it has none. Each failed try is an event."""
    run = session.run
    assert run.submitted
    while not run.gradings:
        try:
            with session.faults_recorded("grading"):
                measured, blobs = measure(session, doors=gateway.grading_doors)
        except HarnessFault:
            tries -= 1
            if tries <= 0:
                raise
        else:
            tally = Tally([run.started, *(contact.event for contact in run.contacts), measured])
            policy = run.started.policy
            session.record([measured, Scored(policy=policy, result=tally.score(policy))], blobs)


def submit(
    session: Session, claim: Claim | None = None, note: str | None = None, key: str | None = None
) -> None:
    """Hand over and grade. If an earlier try was cut short before the score, this completes it."""
    if session.run.status not in ("grading", "fault"):
        end(session, "submitted", claim, note, key)
    grade(session)
