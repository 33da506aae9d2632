"""REST: importing outside results, and grading a run again."""

import io
from typing import Any

from pydantic import Field, RootModel

from fdeledger.accounts import STAFF
from fdeledger.api.base import ApiView, operation
from fdeledger.api.paging import Page, Paging, paginate
from fdeledger.engagement.base import Frozen, Name
from fdeledger.engagement.events.imports import ImportRegistered
from fdeledger.engagement.imports import Import
from fdeledger.engagement.terms import Policy
from fdeledger.ledger import blobs, store

from .. import amendments, own_cases
from ..runs import access
from . import explain, service

MAX_UPLOAD_BYTES = 64 * 2**20


class Upload(Frozen):
    name: Name = Field("upload", description="The file's name, which titles the import.")
    case: Name | None = Field(None, description="A stored case's id: grade its run folders here.")
    agent: Name | None = Field(None, description="Whose run folders these are.")


class ClaimedResult(RootModel[dict[str, Any]]):
    """As `fdeledger show --json` gives it. What the source did not say is null."""


class Regrading(Frozen):
    reason: str
    case: Name | None = Field(None, description="The fixed case's id. Its latest version is used.")
    policy: Policy | None = None


class Imports(ApiView):
    @operation(STAFF)
    def get(self, query: Paging) -> Page[str]:
        """The ids of the organisation's imports."""
        return paginate(store.streams(self.principal.org, ImportRegistered), query, str)

    @operation(STAFF, status=201, max_bytes=MAX_UPLOAD_BYTES)
    def post(self, body: bytes, query: Upload) -> service.Imported:
        """Import a CSV, XLSX or JSON Lines table, or a ZIP of FDE-Gym run folders.

        The body is the file. Sending the same results again changes nothing.
        """
        caller = access.caller(self.principal)
        cases = [own_cases.find(caller.org, query.case)] if query.case else []
        return service.import_file(caller, query.name, io.BytesIO(body), cases, agent=query.agent)


class ImportDetail(ApiView):
    @operation(STAFF)
    def get(self, import_id: str) -> service.Imported:
        """An import's runs, and what was found of each run folder."""
        return service.summary(self.principal.org, import_id)


class ImportedRun(ApiView):
    @operation(STAFF)
    def get(self, import_id: str, run: str) -> ClaimedResult:
        """One claimed run."""
        org = self.principal.org
        folded = Import.fold(store.read(org, import_id))
        return ClaimedResult(explain.result(folded, run, lambda names: blobs.each(org, names)))


class Regradings(ApiView):
    @operation(STAFF, status=201)
    def post(self, run: str, body: Regrading) -> amendments.Regraded:
        """Grade a run again, by a fixed case or under a new policy. Its first score stays."""
        access.require_visible(self.principal, run)
        caller = access.caller(self.principal)
        case = own_cases.find(caller.org, body.case) if body.case else None
        return amendments.regrade(caller, run, body.reason, case, body.policy, self.key)
