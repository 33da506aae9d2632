"""The report for a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from fdeledger import terminal

from ..model import Report
from ..prose import plural
from . import tables
from .tables import Table

WIDTH = 100
MOST_ROWS = 40


def _line(text: str) -> str:
    return terminal.inert(" ".join(text.split()))


def grid(table: Table, most: int | None = None) -> str:
    cells = [
        [_line(tables.shown(*cell)) for cell in zip(row, table.columns, strict=True)]
        for row in table.rows[:most]
    ]
    text = terminal.table([column.title for column in table.columns], cells)
    if more := len(table.rows) - len(cells):
        text += f"\n... and {more:,} more; the other formats have them all."
    return text


def titled(table: Table, most: int | None = MOST_ROWS) -> str:
    heading = f"{table.title}\n{'-' * len(table.title)}"
    return "\n".join(filter(None, [heading, grid(table, most), textwrap.fill(table.note, WIDTH)]))


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(textwrap.fill(f"- {line}", WIDTH, subsequent_indent="  ") for line in lines)


def leaderboard(report: Report) -> str:
    """One line for each agent and level, best first."""
    notes = []
    if not report.complete:
        counts = report.counts
        notes.append(f"Incomplete: {counts.scored} of {plural(counts.planned, 'run')} scored.")
    if any(group.interval_basis == "seeds" for group in report.groups):
        notes.append("Intervals are over seeds, and hold for these cases only.")
    return "\n".join([grid(tables.board(report)), *notes])


def render(report: Report, by: Sequence[str] = ()) -> str:
    """Long tables are cut short, but for the slices that `by` asks for."""
    parts = [
        f"{report.name} ({report.campaign})",
        _bullets(report.findings),
        leaderboard(report),
        "Limits of the evidence\n" + _bullets(report.limits),
    ]
    detail = [table for section in tables.sections(report).values() for table in section]
    parts += [titled(table) for table in (tables.criteria(report), *detail) if table.rows]
    slices = (
        tables.narrowed(tables.sliced(report, dimension), 8) for dimension in by or ["sector"]
    )
    parts += [titled(table, None if by else MOST_ROWS) for table in slices if table.rows]
    return terminal.inert("\n\n".join(parts)) + "\n"
