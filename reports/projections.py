"""The table of run rows: a cache that follows the `project` outbox and can be rebuilt.

A row stands as of its run's last milestone, so it does not depend on when it was made. A change
gives it a new revision. One writer at a time works on an organisation, so revisions are committed
in order, and a reader who has seen one has missed none before it.
"""

import functools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from fdeledger.database import connection
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.imports import ImportRegistered
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.imports import Import
from fdeledger.engagement.record import Record
from fdeledger.ledger import outbox, store

from . import build, study
from . import rows as run_rows
from .model import Report
from .rows import RunRow
from .source import LedgerSource
from .statistics import Method

_LOCK = 0x72_6F_77_73
_BATCH = 1000
_SAVE = """
INSERT INTO report_row (org, run, campaign, last_event, data) VALUES (%s, %s, %s, %s, %b)
ON CONFLICT (org, run) DO UPDATE
SET last_event = excluded.last_event, data = excluded.data, revision = excluded.revision
WHERE report_row.data <> excluded.data
"""


@contextmanager
def _writing(org: str) -> Iterator[None]:
    with connection().transaction():
        connection().execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [_LOCK, org])
        yield


def _to_last_milestone(records: Iterable[Record]) -> Iterator[Record]:
    held = []
    for record in records:
        held.append(record)
        if record.event.milestone:
            yield from held
            held.clear()


def _save(org: str, rows: Iterable[RunRow]) -> None:
    values = [
        (org, row.run, row.campaign or "", row.last_event, row.model_dump_json().encode())
        for row in rows
        if not row.practice
    ]
    connection().cursor().executemany(_SAVE, values)


def _project(org: str, streams: list[str]) -> None:
    @functools.cache
    def campaign(stream: str) -> Campaign:
        return Campaign.fold(store.read(org, stream))

    found = connection().execute(
        "SELECT stream, type FROM ledger_event WHERE seq = 1 AND org = %s AND stream = ANY(%s)",
        [org, streams],
    )
    first: dict[str, str] = dict(found)

    def starting(kind: type[RunStarted | CampaignRegistered | ImportRegistered]) -> list[str]:
        return [one for one in streams if first.get(one) == kind.model_fields["type"].default]

    for stream in starting(RunStarted):
        if row := run_rows.observed(_to_last_milestone(store.read(org, stream))):
            _save(org, [run_rows.in_campaign(campaign(row.campaign), row) if row.campaign else row])
    for one in map(campaign, starting(CampaignRegistered)):
        started = {row.run: row for row in stored(org, one.id) if row.started}
        rows = (started.get(run) or run_rows.planned(one, slot) for run, slot in one.slots.items())
        _save(org, [run_rows.in_campaign(one, row) for row in rows])
    for stream in starting(ImportRegistered):
        _save(org, study.claimed_rows(Import.fold(store.read(org, stream))))


def catch_up(org: str) -> int:
    """Fold the streams that have had a milestone since last time. Gives the latest revision."""
    while True:
        with _writing(org):
            due = outbox.take("project", org, _BATCH)
            _project(org, list(dict.fromkeys(milestone.stream for milestone in due)))
            if len(due) < _BATCH:
                query = "SELECT coalesce(max(revision), 0) FROM report_row WHERE org = %s"
                [(latest,)] = connection().execute(query, [org])
                return int(latest)


def rebuild(org: str) -> None:
    """Drop the rows and fold every stream again. All get new revisions, so cursors stay good."""
    with _writing(org):
        connection().execute("DELETE FROM report_row WHERE org = %s", [org])
        _project(org, store.streams(org))


def stored(org: str, campaign: str, since: int = 0) -> Iterator[RunRow]:
    """A campaign's rows by run, or with "" those outside any."""
    after = ""
    while page := (
        connection()
        .execute(
            "SELECT run, data FROM report_row WHERE org = %s AND campaign = %s AND run > %s"
            " AND revision > %s ORDER BY run LIMIT %s",
            [org, campaign, after, since, _BATCH],
            binary=True,
        )
        .fetchall()
    ):
        yield from (RunRow.model_validate_json(data) for _, data in page)
        after = page[-1][0]


def changed(org: str, since: int = 0) -> list[str]:
    """The campaigns that have a row newer than this revision."""
    rows = connection().execute(
        "SELECT DISTINCT campaign FROM report_row WHERE org = %s AND revision > %s ORDER BY 1",
        [org, since],
    )
    return [campaign for (campaign,) in rows]


def current(org: str, campaign: str) -> study.Known:
    """Those of a campaign's observed runs that have had no event since their row was made."""
    catch_up(org)
    rows = connection().execute(
        "SELECT run, data FROM report_row WHERE org = %s AND campaign = %s"
        " AND last_event = (SELECT max(seq) FROM ledger_event WHERE stream = run)",
        [org, "" if campaign == study.MANUAL else campaign],
        binary=True,
    )
    return {run: RunRow.model_validate_json(data) for run, data in rows}


def live_study(org: str, campaign: str) -> study.Study:
    """`study.load` on the live ledger by a whole id, folding only the runs that have changed."""
    return study.load(LedgerSource(org), campaign, current(org, campaign))


def live_report(org: str, campaign: str, method: Method = "clustered") -> Report:
    return build.of_study(LedgerSource(org), live_study(org, campaign), method)
