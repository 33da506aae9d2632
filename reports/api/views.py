"""Reports, comparisons, trajectories and flat exports over REST."""

import hashlib
import tempfile
from collections.abc import Iterable
from typing import Literal

from django.http import FileResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response
from pydantic import BaseModel, ConfigDict, Field

from fdeledger.accounts import REPORT_READERS, STAFF, record, stream_of
from fdeledger.api.base import ApiView, operation
from fdeledger.engagement.base import Level
from fdeledger.engagement.events.organisation import Exported
from fdeledger.engagement.events.run import RunStarted
from fdeledger.errors import Invalid
from fdeledger.ledger import store

from .. import comparing, exports, formats, projections
from ..formats import atif
from ..model import Comparison
from ..source import LedgerSource
from ..statistics import Method

_IN_MEMORY = 8 * 2**20
_FLAT_TYPES = {"csv": formats.MEDIA_TYPES["csv"], "jsonl": "application/x-ndjson"}


def _plain(media_types: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(one.partition(";")[0] for one in media_types))


class _Query(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Download(ApiView):
    def send(
        self, chunks: Iterable[bytes], media_type: str, name: str, stream: str, form: str
    ) -> HttpResponseBase:
        """Spool first, so that a failure is an error and never a file that ends early."""
        file, digest = tempfile.SpooledTemporaryFile(_IN_MEMORY), hashlib.sha256()  # noqa: SIM115
        for chunk in chunks:
            file.write(chunk)
            digest.update(chunk)
        file.seek(0)
        etag = f'"{digest.hexdigest()}"'
        response: HttpResponseBase | None = get_conditional_response(self.request._request, etag)
        if response is None:
            exported = Exported(stream=stream, form=form, sha256=digest.hexdigest())
            record(self.principal.org, exported, self.principal.actor)
            response = FileResponse(file, filename=name, content_type=media_type)
        else:
            file.close()
        response["ETag"] = etag
        response["Cache-Control"] = "private, no-cache"
        return response


class ReportQuery(_Query):
    format: Literal["json", "text", "csv", "runs.csv", "xlsx", "html"] = "json"
    intervals: Method = "clustered"


class CampaignReport(_Download):
    @operation(REPORT_READERS, produces=_plain(formats.MEDIA_TYPES.values()))
    def get(self, campaign: str, query: ReportQuery) -> HttpResponseBase:
        """The report of a campaign or an import, in any format."""
        report = projections.live_report(self.principal.org, campaign, query.intervals)
        data, form = formats.render(report, query.format), query.format
        name = f"report-{campaign[:8]}.{'txt' if form == 'text' else form}"
        response = self.send([data], formats.MEDIA_TYPES[form], name, campaign, f"report:{form}")
        response["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'"
        return response


class ComparisonQuery(_Query):
    a: str
    b: str
    level: Level | None = None


class CampaignComparison(ApiView):
    @operation(REPORT_READERS)
    def get(self, campaign: str, query: ComparisonQuery) -> Comparison:
        """Agent `a` less agent `b`, paired on the tasks and seeds that they share."""
        study = projections.live_study(self.principal.org, campaign)
        return comparing.compare(study, [query.a, query.b], query.level)[0]


class RunTrajectory(ApiView):
    @operation(STAFF, produces=("application/json",))
    def get(self, run: str) -> HttpResponseBase:
        """A run as an ATIF 1.8 trajectory."""
        org = self.principal.org
        trajectory = atif.trajectory(LedgerSource(org), store.resolve(org, "run", run, RunStarted))
        record(org, Exported(stream=run, form="atif"), self.principal.actor)
        return JsonResponse(trajectory)


class ExportQuery(_Query):
    since: int | None = Field(None, ge=0, lt=2**63, description="An earlier `Next-Cursor` header.")
    as_of: int | None = Field(None, ge=1, lt=2**31, description="The size of a checkpoint.")


class FlatExport(_Download):
    table = ""
    format = ""

    @operation(REPORT_READERS, produces=_plain(_FLAT_TYPES.values()))
    def get(self, query: ExportQuery) -> HttpResponseBase:
        """A flat table across all campaigns: now, since a cursor, or as of a checkpoint."""
        org, name, cursor = self.principal.org, f"{self.table}.{self.format}", None
        if query.as_of is None:
            chunks, cursor = exports.latest(org, self.table, self.format, query.since or 0)
        elif query.since is None:
            chunks = exports.as_of(org, self.table, self.format, query.as_of)
        else:
            raise Invalid("Give `since` or `as_of`, not both.")
        response = self.send(
            chunks, _FLAT_TYPES[self.format], name, stream_of(org), f"table:{name}"
        )
        if cursor is not None:
            response["Next-Cursor"] = str(cursor)
        return response


def flat_export(table: str, format: str) -> type[FlatExport]:
    """One view for each file, since a view's name is its operation's id."""
    name = f"{table.title()}{format.title()}Export"
    return type(name, (FlatExport,), {"table": table, "format": format})
