"""The report as one HTML page that needs no network and runs no script."""

from importlib.resources import files

import jinja2
from markupsafe import Markup

from ..model import DIMENSIONS, Report
from . import charts, tables
from .tables import Column, Table

_BOARD_ROWS = 16
_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("reports", "templates/report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(shown=tables.shown, zip=zip)


def table(one: Table, run_url: str = "#run-") -> Markup:
    """One table as HTML. A run's id links to `run_url` followed by that id."""
    return Markup(_templates.get_template("table.html").render(table=one, run_url=run_url))


def _runs(report: Report) -> Table:
    columns = (
        Column("Run", "anchor", "run"),
        Column("Agent", "text", "agent"),
        Column("Level", "text", "level"),
        Column("Task", "text", "task"),
        Column("Status", "text", "status"),
        Column("Uplift", "score", "uplift", ""),
        Column("Penalties", "score", "penalties", ""),
        Column("Counts as", "score", "counted"),
        Column("Event", "count", "scored_event", ""),
    )
    note = "The command fdeledger show RUN gives the event behind each line of a run's score."
    return tables.of_items("Runs", note, columns, report.runs)


def render(report: Report) -> str:
    slices = [tables.narrowed(tables.sliced(report, dimension), 8) for dimension in DIMENSIONS]
    board = tables.board(report)
    # So that the board's part stays one page, a long leaderboard's other levels follow it.
    first = sum(group.level == report.groups[0].level for group in report.groups)
    cut = first if len(board.rows) > _BOARD_ROWS else len(board.rows)
    return _templates.get_template("page.html").render(
        report=report,
        style=Markup((files("fdeledger") / "static/fdeledger/base.css").read_text("utf-8")),
        board=board._replace(rows=board.rows[:cut]),
        other_levels=board._replace(title="Other levels", rows=board.rows[cut:]),
        criteria=tables.criteria(report),
        sections=tables.sections(report),
        appendix=[one for one in (*slices, _runs(report)) if one.rows],
        charts=charts.of_report(report),
        table=table,
    )
