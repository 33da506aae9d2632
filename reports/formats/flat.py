"""Flat tables as CSV and JSON Lines, a few rows at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..model import Group, Report, Slice
from ..rows import RunRow

Flat = Mapping[str, Any]

_FIELDS = list(RunRow.model_fields)
RUN_COLUMNS = _FIELDS[: _FIELDS.index("practice")]
_CHUNK = 2**16


def _cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value


def as_csv(columns: Sequence[str], rows: Iterable[Flat]) -> Iterator[bytes]:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in rows:
        writer.writerow([_cell(row[column]) for column in columns])
        if text.tell() > _CHUNK:
            yield text.getvalue().encode()
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode()


def as_jsonl(columns: Sequence[str], rows: Iterable[Flat]) -> Iterator[bytes]:
    for row in rows:
        yield json.dumps({name: row[name] for name in columns}, allow_nan=False).encode() + b"\n"


def slice_row(part: Slice) -> dict[str, Any]:
    low, high = part.interval or (None, None)
    operations = part.operations
    return {
        "score": part.score,
        "interval_low": low,
        "interval_high": high,
        **{
            name: value
            for name, value in part
            if not name.endswith("interval") and isinstance(value, str | int | float | None)
        },
        **dict(part.breakdown),
        **{name: value for name, value in part.why if not isinstance(value, list)},
        **{name: rate.value for name, rate in operations if name.endswith("_rate")},
        "median_seconds": operations.median_seconds,
        **{name: value for name, value in operations.cost if "usd" in name},
        "usd_unknown_share": operations.cost.unknown_share,
        "notes": part.reviews.notes,
        "notes_reviewed": part.reviews.reviewed,
        "note_score": part.reviews.note_score,
        "review_agreement": part.reviews.agreement.value,
        "review_alpha": part.reviews.alpha,
        **dict(part.counts),
    }


def group_row(report: Report, group: Group) -> dict[str, Any]:
    """A group's own figures. Each row says how it was counted, so that it can travel alone."""
    return {
        "campaign": report.campaign,
        "agent": group.agent,
        "level": group.level,
        **slice_row(group),
        "complete": report.complete,
        "counting_rule": report.counting_rule,
    }


def summary(report: Report) -> bytes:
    rows = [group_row(report, group) for group in report.groups]
    return b"".join(as_csv(list(rows[0]), rows))


def runs(report: Report) -> bytes:
    return b"".join(as_csv(RUN_COLUMNS, map(vars, report.runs)))
