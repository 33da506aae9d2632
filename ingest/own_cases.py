"""An organisation's own cases: validated, versioned, and seen by no other organisation."""

import functools
import uuid
from collections.abc import Callable

from fdeledger.engagement.base import Frozen, Level
from fdeledger.engagement.events.cases import CaseAdded
from fdeledger.engagement.record import Record
from fdeledger.engagement.terms import RouterChoice
from fdeledger.errors import Invalid, unknown
from fdeledger.ledger import blobs, store
from fdeledger.ledger.lease import lease
from grading import admission
from sandboxes.case import Case, library_case, library_ids

from .runs.session import Caller, request_key

_STREAMS = uuid.UUID("0b8f3f0e-6d55-4c0b-8f5c-2f4f6f1de7a4")
_SEEDS = ("0", "1", "2")


class OwnCase(Frozen):
    id: str
    version: int
    digest: str
    title: str
    sector: str | None
    variants: tuple[str, ...]
    levels: tuple[Level, ...]
    added_at: str
    added_by: str


def _stream(org: str, case_id: str) -> str:
    return str(uuid.uuid5(_STREAMS, ascii((org, case_id))))


def _described(record: Record, version: int) -> OwnCase:
    added = record.event
    assert isinstance(added, CaseAdded)
    return OwnCase(
        id=added.case,
        version=version,
        digest=added.case_digest,
        added_at=record.at,
        added_by=record.actor,
        **added.model_dump(include={"title", "sector", "variants", "levels"}),
    )


def _versions(org: str, stream: str) -> list[OwnCase]:
    added = (record for record in store.read(org, stream) if isinstance(record.event, CaseAdded))
    return [_described(record, version) for version, record in enumerate(added, 1)]


def _admit(
    case: Case, router: RouterChoice | None, watch: Callable[[admission.Finding], object] | None
) -> None:
    failed = []
    for finding in admission.validate(case, seeds=_SEEDS, router=router):
        if watch:
            watch(finding)
        if finding.passed is False:
            value = "" if finding.value is None else f"{finding.value:+.4f}, and must be "
            failed.append(f"{finding.variant}, {finding.check}: {value}{finding.rule}")
    if failed:
        shown = "\n".join(list(dict.fromkeys(failed))[:5])
        raise Invalid(
            f"{case.id} was not added: it fails {len(failed)} of its checks. "
            f"`fdeledger cases validate` lists them all.\n{shown}"
        )


def add(
    caller: Caller,
    case: Case,
    key: str | None = None,
    router: RouterChoice | None = None,
    watch: Callable[[admission.Finding], object] | None = None,
) -> OwnCase:
    """Validate a case and store it as the next version. The same files again change nothing."""
    stream, request = _stream(caller.org, case.id), request_key(key, "add", case.digest)
    with lease(stream) as database:
        versions = _versions(caller.org, stream)
        if request and (earlier := store.recall(caller.org, stream, request)):
            return next(one for one in versions if one.added_at == earlier.at)
        if versions and versions[-1].digest == case.digest:
            return versions[-1]
        _admit(case, router, watch)
        added = CaseAdded(
            case=case.id,
            case_digest=case.digest,
            title=case.settings.title,
            sector=case.settings.sector,
            variants=tuple(case.variants),
            levels=tuple(case.levels),
        )
        head = store.head_at(caller.org, stream)
        [record] = store.append(head, [added], caller.actor, case.blobs, request, database)
        return _described(record, len(versions) + 1)


def listing(org: str) -> list[OwnCase]:
    """The latest version of each of the organisation's own cases."""
    latest = (_versions(org, stream)[-1] for stream in store.streams(org, CaseAdded))
    return sorted(latest, key=lambda case: case.id)


def pinned(org: str, case_id: str, case_digest: str) -> Case:
    """A case whose files are in the ledger."""
    return Case.from_blobs(case_id, case_digest, functools.partial(blobs.each, org))


def find(org: str, case_id: str) -> Case:
    """The organisation's own case, else the library's. `id@2` names a version of one's own."""
    name, at, version = case_id.partition("@")
    versions = {str(one.version): one for one in _versions(org, _stream(org, name))}
    if versions:
        chosen = versions.get(version if at else str(len(versions)))
        if chosen is None:
            raise unknown(f"version of {name}", version, versions)
        return pinned(org, name, chosen.digest)
    if case_id not in library_ids():
        raise unknown("case", case_id, [case.id for case in listing(org)] + library_ids())
    return library_case(case_id)
