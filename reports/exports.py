"""Flat tables across an organisation's campaigns. docs/exports.md describes their columns."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fdeledger.engagement.base import digest

from . import build, projections, study
from .figures import Rows, counts, grouped, resolved_tasks, sample
from .formats import flat
from .formats.flat import Flat
from .rows import RunRow
from .source import LedgerSource, Source
from .statistics import estimate
from .study import Texts

_WHOSE = ("run", "campaign", "provenance", "agent", "level", "case", "variant", "sector")
_AMENDED = ("score_after_exclusions", "score_after_regrading", "score_after_both")


def _whose(row: RunRow) -> Flat:
    return {name: getattr(row, name) for name in (*_WHOSE, "excluded")}


def _runs(source: Source, rows: Rows) -> Iterator[Flat]:
    return map(vars, rows)


def _penalties(source: Source, rows: Rows) -> Iterator[Flat]:
    for row in rows:
        for seq, kind, what, cost in row.charges:
            charge = {"event": seq, "kind": kind, "what": what, "cost": cost}
            yield {"key": f"{row.run}:{seq}", **_whose(row), **charge}
        if row.provenance == "claimed" and row.penalties is not None:
            total = {"event": row.scored_event, "kind": "total", "what": None}
            yield {"key": f"{row.run}:total", **_whose(row), **total, "cost": row.penalties}


def _incidents(source: Source, rows: Rows) -> Iterator[Flat]:
    later = (name for row in rows for _, names in row.later_incidents for name in names)
    texts = Texts(source, [*later, *(name for row in rows for name in row.incident_texts)])
    for row in rows:
        gradings = [(row.scored_event, [one.text for one in build.incidents(row, texts)])]
        gradings += [(seq, [texts[name] for name in names]) for seq, names in row.later_incidents]
        for grading, (seq, words) in enumerate(gradings, 1):
            for place, text in enumerate(words, 1):
                incident = {"event": seq, "grading": grading, "text": text}
                incident["superseded"] = grading < len(gradings)
                yield {"key": f"{row.run}:{grading}:{place}", **_whose(row), **incident}


def _sectors(source: Source, rows: Rows) -> Iterator[Flat]:
    cells = grouped(rows, lambda row: (row.level, row.sector, row.agent) if row.sector else None)
    for (level, sector, agent), runs in sorted(cells.items()):
        found, campaign = estimate(sample(runs)), runs[0].campaign
        low, high = found.interval or (None, None)
        figures = {"score": found.mean, "interval_low": low, "interval_high": high}
        yield {
            # A name holds no control character, so no two cells share a key.
            "key": digest(f"{campaign}\n{agent}\n{level}\n{sector}".encode())[:32],
            "campaign": campaign,
            "provenance": runs[0].provenance,
            "agent": agent,
            "level": level,
            "sector": sector,
            **{
                name: None if value is None else round(value, 6) + 0.0
                for name, value in (figures | build.amended(runs)).items()
            },
            "interval_basis": found.basis,
            "tasks": len(sample(runs)),
            "resolved": resolved_tasks(runs),
            **dict(counts(runs)),
            "complete": all(run.scored for run in runs),
        }


class Export(NamedTuple):
    columns: tuple[str, ...]
    rows: Callable[[Source, Rows], Iterator[Flat]]
    aggregates: bool = False  # so that a change to one run takes its whole campaign to recompute


TABLES = {
    "runs": Export(tuple(flat.RUN_COLUMNS), _runs),
    "penalties": Export(("key", *_WHOSE, "excluded", "event", "kind", "what", "cost"), _penalties),
    "incidents": Export(
        ("key", *_WHOSE, "excluded", "event", "grading", "superseded", "text"), _incidents
    ),
    "sectors": Export(
        (
            *("key", "campaign", "provenance", "agent", "level", "sector", "score"),
            *("interval_low", "interval_high", "interval_basis", *_AMENDED, "tasks", "resolved"),
            *("planned", "started", "scored", "faulted", "retried", "excluded", "regraded"),
            "complete",
        ),
        _sectors,
        aggregates=True,
    ),
}
WRITERS = {"csv": flat.as_csv, "jsonl": flat.as_jsonl}


def _write(table: str, format: str, source: Source, campaigns: Iterable[Rows]) -> Iterator[bytes]:
    export = TABLES[table]
    rows = (row for runs in campaigns for row in export.rows(source, runs))
    return WRITERS[format](export.columns, rows)


def latest(org: str, table: str, format: str, since: int = 0) -> tuple[Iterator[bytes], int]:
    """The rows that are new or changed since a cursor, and the cursor to give next time."""
    cursor, after = projections.catch_up(org), 0 if TABLES[table].aggregates else since
    campaigns = (list(projections.stored(org, c, after)) for c in projections.changed(org, since))
    return _write(table, format, LedgerSource(org), campaigns), cursor


def as_of(org: str, table: str, format: str, size: int) -> Iterator[bytes]:
    """The rows as the checkpoint of this size sealed them, from the ledger itself."""
    source = LedgerSource(org, size)

    def campaigns() -> Iterator[Rows]:
        yield study.manual_rows(source, {})
        yield from (study.load(source, one).rows for one in sorted(study.registered(source)))

    return _write(table, format, source, (sorted(c, key=lambda row: row.run) for c in campaigns()))
