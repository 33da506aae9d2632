"""Recording outside results: all or nothing, and once."""

import hashlib
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

from fdeledger.engagement.base import Blobs, Event, Frozen
from fdeledger.engagement.events.imports import (
    Chain,
    ImportCompleted,
    ImportRegistered,
    ResultClaimed,
)
from fdeledger.engagement.imports import Import, run_id
from fdeledger.engagement.record import Head
from fdeledger.errors import Invalid
from fdeledger.ledger import blobs as blob_store
from fdeledger.ledger import store
from fdeledger.ledger.lease import lease
from ingest.runs.session import Caller
from sandboxes.case import Case

from . import archives, explain, run_folders, sheets, tables

_IMPORTS = uuid.UUID("3f1d5b52-8a0e-4c0b-b7f4-6e2a9c41d7a3")
_FIRST_RUN = 2  # the event that holds it


class Checked(Frozen):
    """What was found of one run folder."""

    run: str
    folder: str
    claimed_score: float | None
    chain: Chain
    findings: list[str]
    regraded_score: float | None
    difference: float | None


class Imported(Frozen):
    campaign: str
    runs: list[str]
    claimed: bool = True
    new: bool  # whether this call recorded anything
    checked: list[Checked]


def _id(org: str, claims: Sequence[ResultClaimed]) -> str:
    """From what is claimed, so that neither a file's name nor its form makes a second import."""
    content = hashlib.sha256(org.encode())
    for claim in claims:
        content.update(claim.model_dump_json(exclude=None if claim.chain else {"origin"}).encode())
    return str(uuid.uuid5(_IMPORTS, content.hexdigest()))


def summary(org: str, import_id: str, new: bool = False) -> Imported:
    folded = Import.fold(store.read(org, import_id))
    checked = [
        Checked(
            run=run.id,
            folder=run.claim.origin,
            claimed_score=run.claim.score,
            chain=run.claim.chain,
            findings=[blob_store.text(org, name) for name in run.claim.findings],
            regraded_score=latest and latest.result.score,
            difference=latest and explain.difference(run.claim, latest),
        )
        for run in folded.runs.values()
        for latest in [run.regradings[-1][1] if run.regradings else None]
        if run.claim.chain
    ]
    return Imported(campaign=import_id, runs=list(folded.runs), new=new, checked=checked)


def _record(
    caller: Caller,
    registered: ImportRegistered,
    claims: Sequence[ResultClaimed],
    blobs: Blobs,
    regradings: Callable[[str, Import | None], list[Event]] = lambda *_: [],
) -> Imported:
    import_id = _id(caller.org, claims)
    with lease(import_id) as database:
        head, earlier = Head(caller.org, import_id), None
        events: list[Event] = [registered, *claims, ImportCompleted()]
        if store.head_at(*head[:2]).seq:
            earlier = Import.fold(store.read_after(head))
            head, events = earlier.head, []
            blobs.clear()  # so that importing again does not bring back what was erased
        events += regradings(import_id, earlier)
        if events:
            store.append(head, events, caller.actor, blobs, using=database)
    return summary(caller.org, import_id, new=bool(events))


def _title(name: str) -> str:
    return "".join(filter(str.isprintable, name))[:200] or "import"


def import_folder(
    caller: Caller,
    path: Path,
    cases: Sequence[Case] = (),
    keys: Path | None = None,
    agent: str | None = None,
    name: str | None = None,
) -> Imported:
    """Import run folders, and grade here those whose case is given."""
    blobs = Blobs()
    folders = run_folders.read(path, blobs, keys, agent)
    by_id, played = {case.id: case for case in cases}, {one.claim.case for one in folders}
    if unused := sorted(by_id.keys() - played):
        raise Invalid(
            f"No run here is of the case {unused[0]}. They are of {', '.join(sorted(played))}: "
            "a case's folder must have that name."
        )

    def regradings(import_id: str, earlier: Import | None) -> list[Event]:
        from .regrading import Delivery, regrade

        events: list[Event] = []
        for seq, folder in enumerate(folders, _FIRST_RUN):
            if case := by_id.get(folder.claim.case):
                run, delivery = run_id(import_id, seq), Delivery(folder.path, case)
                done = earlier.runs[run].regradings if earlier else []
                graded = [(one.measured.case_digest, one.workspace) for _, one in done[-1:]]
                if (case.digest, delivery.digest) not in graded:
                    events.append(regrade(run, folder, delivery, case, blobs))
        return events

    registered = ImportRegistered(name=_title(name or path.resolve().name), source="run_folders")
    return _record(caller, registered, [folder.claim for folder in folders], blobs, regradings)


def import_file(
    caller: Caller,
    name: str,
    file: IO[bytes],
    cases: Sequence[Case] = (),
    keys: Path | None = None,
    agent: str | None = None,
) -> Imported:
    """Import a table of results, or a ZIP of run folders."""
    name = _title(name)
    if archives.holds_runs(file):
        with archives.unpacked(name, file) as folder:
            return import_folder(caller, folder, cases, keys, agent, name)
    if cases or keys or agent:
        raise Invalid(f"{name} is a table. A case, keys and an agent's name go with run folders.")
    claims = tables.claims(name, tables.read_table(name, file.read(sheets.MAX_TABLE_BYTES + 1)))
    return _record(caller, ImportRegistered(name=name, source="table"), claims, Blobs())
