"""Grading a run again, and erasing a blob. Each is a new event with a reason; the old ones stay."""

import re
from collections.abc import Iterator
from contextlib import suppress

from fdeledger.database import connection
from fdeledger.engagement.base import BlobKind, Blobs, Event, Frozen
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.amendment import BlobErased
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.run import RunStarted, Score, Scored
from fdeledger.engagement.record import decode
from fdeledger.engagement.run import Run
from fdeledger.engagement.terms import Policy
from fdeledger.errors import Conflict, HarnessFault, Invalid, NotFound
from fdeledger.ledger import blobs as blob_store
from fdeledger.ledger import store
from fdeledger.ledger.lease import lease
from grading.measure import measure, under
from grading.score import Tally
from sandboxes import gateway
from sandboxes.case import Case, manifest_digests

from .runs.session import Caller, Session, holding, reading, request_key

MAX_REASON_CHARACTERS = 2000
MIN_SOUGHT_BYTES = 4


class Regraded(Frozen):
    run: str
    seq: int
    first: Score  # which stays the headline
    result: Score


class Erased(Frozen):
    blob: str
    streams: list[str]  # those that refer to it, each of which now says so


def _reason(text: str, blobs: Blobs) -> str:
    if not 0 < len(text.strip()) <= MAX_REASON_CHARACTERS:
        raise Invalid(f"Give a reason, of up to {MAX_REASON_CHARACTERS} characters.")
    return blobs.add(text.strip())


def scored_runs(org: str, campaign_id: str, case: Case | None = None) -> list[str]:
    """A campaign's runs that have a score: all of them, or those of one case."""
    campaign, started = Campaign.fold(store.read(org, campaign_id)), store.streams(org, RunStarted)
    found = []
    for run_id in sorted(campaign.slots.keys() & started):
        if case is None or campaign.slots[run_id].task.case == case.id:
            with reading(org, run_id) as journal:
                found += [run_id] * bool(journal.run.gradings)
    return found


def _measure_again(session: Session, case: Case, blobs: Blobs) -> Event:
    instance = under(session, case)
    try:
        with session.faults_recorded("re-grading"):
            measured, texts = measure(session, instance=instance, doors=gateway.grading_doors)
    except HarnessFault as fault:  # whoever grades again may read what the case says
        raise HarnessFault(f"Run {session.run.id} keeps its score. {fault.__cause__}") from fault
    blobs.update(texts)
    blobs.update(case.blobs)
    return measured


def regrade(
    caller: Caller,
    run_id: str,
    reason: str,
    case: Case | None = None,
    policy: Policy | None = None,
    key: str | None = None,
) -> Regraded:
    """Grade by a later version of the case, under another policy, or both.

    What is not given stays as in the run's latest grading. Repeating that grading adds nothing,
    so a batch that was cut short can be run again.
    """
    if case is None and policy is None:
        raise Invalid("Give the fixed case, a new policy, or both.")
    blobs = Blobs()
    why = _reason(reason, blobs)
    request = request_key(key, "regrade", why, case and case.digest, policy and policy.digest)
    with holding(caller, run_id) as session:
        run = session.run
        if not run.gradings:
            raise Conflict(f"Run {run_id} has no score yet. Submit it first.")
        if case and case.id != run.started.task.case:
            raise Invalid(f"Run {run_id} is of the case {run.started.task.case}, not {case.id}.")
        _, measured, scored = run.gradings[-1]
        policy = policy or scored.policy
        wanted = why, policy, case.digest if case else measured.case_digest
        earlier = session.recall(request)
        if not earlier and wanted != (scored.reason, scored.policy, measured.case_digest):
            again = [_measure_again(session, case, blobs)] if case else []
            tally = Tally([run.started, *(one.event for one in run.contacts), measured, *again])
            graded = Scored(policy=policy, result=tally.score(policy), reason=why)
            session.record([*again, graded], blobs, request)
        grading = next(one for one in run.gradings[::-1] if not earlier or one.seq == earlier.seq)
        first = run.gradings[0].scored.result
        return Regraded(run=run_id, seq=grading.seq, first=first, result=grading.scored.result)


def blobs_holding(org: str, content: bytes) -> list[str]:
    """A pasted secret may be in a command, its output, a file and a model's prompt."""
    if len(content) < MIN_SOUGHT_BYTES:
        raise Invalid(f"Give at least {MIN_SOUGHT_BYTES} characters to look for.")
    rows = connection().execute(
        "SELECT digest FROM ledger_blob WHERE org = %s AND position(%b IN data) > 0 ORDER BY 1",
        [org, content],
    )
    return [name for (name,) in rows]


def _manifests(org: str, blob: str) -> Iterator[str]:
    """The cases that have this blob as one of their files."""
    for name, data in blob_store.each(org, blobs_holding(org, blob.encode())):
        with suppress(Invalid):
            if blob in manifest_digests(data):
                yield name


def _uses(org: str, blob: str) -> tuple[dict[str, set[BlobKind]], set[str]]:
    """How each stream uses a blob, and which of them already say that it has been erased."""
    manifests = set(_manifests(org, blob))
    rows = connection().execute(
        "SELECT body, link FROM ledger_event WHERE org = %s AND EXISTS"
        " (SELECT FROM unnest(%b::bytea[]) AS name WHERE position(name IN body) > 0)"
        " ORDER BY stream, seq",
        [org, [name.encode() for name in (blob, *manifests)]],
    )
    uses: dict[str, set[BlobKind]] = {}
    told = set()
    for record in (decode(*row) for row in rows):
        event = record.event
        if isinstance(event, BlobErased) and event.blob == blob:
            told.add(record.stream)
        for name, kind in event.blobs():
            if name == blob or (kind == "case" and name in manifests):
                uses.setdefault(record.stream, set()).add(kind)
                told.discard(record.stream)
    return uses, told


def _require_finished(org: str, stream: str) -> None:
    """Work in progress is rebuilt from its files, its case and its model's replies."""
    first = next(store.read(org, stream)).event
    if isinstance(first, RunStarted) and not Run.fold(store.read(org, stream)).gradings:
        raise Conflict(f"Run {stream} needs this blob until it is scored. Submit it first.")
    if isinstance(first, CampaignRegistered) and not Campaign.fold(store.read(org, stream)).closed:
        raise Conflict(f"Campaign {stream} needs this blob while it is open. Close it first.")


def erase(caller: Caller, blob: str, reason: str) -> Erased:
    """Record the act in every stream that refers to a blob, then remove the blob.

    If this is cut short, running it again completes it.
    """
    org, blob, blobs = caller.org, blob.strip().lower(), Blobs()
    if not re.fullmatch("[0-9a-f]{64}", blob):
        raise Invalid("A blob is named by its whole SHA-256: 64 hexadecimal digits.")
    erased = BlobErased(blob=blob, reason=_reason(reason, blobs))
    if erased.reason == blob:
        raise Invalid("The reason is the very text that is to be erased. Give another.")
    uses, told = _uses(org, blob)
    if not uses:
        raise NotFound(f"No event refers to the blob {blob}. `events RUN --text` shows digests.")
    blob_store.check_can_erase()
    for stream, kinds in uses.items():
        if kinds != {"text"}:
            _require_finished(org, stream)
    for stream in sorted(uses.keys() - told):
        with lease(stream) as database:
            store.append(store.head_at(org, stream), [erased], caller.actor, blobs, using=database)
    blob_store.erase(org, blob)
    return Erased(blob=blob, streams=sorted(uses))
