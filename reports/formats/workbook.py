"""The report as a workbook. Numbers are numbers, text is never a formula, unknown is empty."""

import io
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import xlsxwriter

from ..model import DIMENSIONS, Report
from . import tables
from .flat import RUN_COLUMNS
from .tables import Column, Table

_NUMBER_FORMATS = {
    "score": "0.000",
    "count": "#,##0",
    "share": "0%",
    "usd": '[>=0.1]"$"#,##0.00;"$"0.0000',
    "p": "0.0000",
}
_BOARD_WIDTH = 9


def _numeric(table: Table) -> Table:
    """Intervals and rates as columns of plain numbers."""

    def split(column: Column, value: Any) -> Iterator[tuple[Column, Any]]:
        if column.kind == "interval":
            titles = ("95% low", "95% high")
            yield from zip((Column(t, "score") for t in titles), value or (None, None), strict=True)
        elif column.kind == "rate":
            yield Column(column.title, "share"), value and value.value
        else:
            yield column, value

    rows = [
        [cell for pair in zip(table.columns, row, strict=True) for _, cell in split(*pair)]
        for row in table.rows
    ]
    return table._replace(
        columns=[c for one in table.columns for c, _ in split(one, None)], rows=rows
    )


class _Book:
    def __init__(self, file: io.BytesIO, report: Report) -> None:
        self.book = xlsxwriter.Workbook(file, {"in_memory": True})
        # A fixed date, so that the same report gives the same bytes.
        self.book.set_properties({"title": report.name, "created": datetime(2000, 1, 1)})
        style = self.book.add_format
        self.numbers = {kind: style({"num_format": code}) for kind, code in _NUMBER_FORMATS.items()}
        self.title = style({"bold": True, "font_size": 14})
        self.words = style({"indent": 1})
        self.bold = style({"bold": True})
        self.wrapped = style({"text_wrap": True, "valign": "top"})
        head = {"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#E8EDF4"}
        self.heads = {False: style(head | {"indent": 1}), True: style(head | {"align": "right"})}

    def sheet(self, name: str) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def table(self, sheet: Any, top: int, table: Table) -> int:
        """Write a table, and give the first free row."""
        table = _numeric(table)
        sheet.set_row(top, 32)
        for place, column in enumerate(table.columns):
            style = self.numbers.get(column.kind)
            sheet.write_string(top, place, column.title, self.heads[style is not None])
            width = 12.0
            for line, row in enumerate(table.rows, top + 1):
                if isinstance(value := row[place], str):
                    sheet.write_string(line, place, value, self.words)
                    width = max(width, len(value) * 1.15 + 3)
                elif isinstance(value, bool):
                    sheet.write_boolean(line, place, value)
                elif value is not None:
                    sheet.write_number(line, place, value, style)
            sheet.set_column(place, place, min(width, 70))
        return top + len(table.rows) + 2

    def paragraph(self, sheet: Any, line: int, text: str) -> int:
        sheet.merge_range(line, 0, line, _BOARD_WIDTH - 1, "", self.wrapped)
        sheet.write_string(line, 0, text, self.wrapped)
        sheet.set_row(line, 16 * (1 + len(text) // 100))
        return line + 1

    def board(self, report: Report) -> None:
        sheet = self.sheet("Board")
        sheet.hide_gridlines(2)
        sheet.set_row(0, 24)
        sheet.write_string(0, 0, report.name, self.title)
        line = 1
        for text in report.findings:
            line = self.paragraph(sheet, line, text)
        line = self.table(sheet, line + 1, tables.board(report))
        counts = ", ".join(f"{count:,} {name}" for name, count in report.counts)
        accounting = [
            f"Runs: {counts}. Complete: {'yes' if report.complete else 'no'}.",
            report.counting_rule,
            "An empty cell is unknown or does not apply. It is never zero.",
        ]
        for heading, texts in (("Limits of the evidence", report.limits), ("Counting", accounting)):
            sheet.write_string(line, 0, heading, self.bold)
            line += 1
            for text in texts:
                line = self.paragraph(sheet, line, text)
            line += 1

    def data(self, table: Table) -> None:
        sheet = self.sheet(table.title)
        end = self.table(sheet, 0, table)
        sheet.freeze_panes(1, 1)
        sheet.repeat_rows(0)
        sheet.autofilter(0, 0, len(table.rows), sheet.dim_colmax)
        if table.note:
            self.paragraph(sheet, end, table.note)


def render(report: Report) -> bytes:
    file = io.BytesIO()
    book = _Book(file, report)
    book.board(report)
    runs = [[getattr(row, name) for name in RUN_COLUMNS] for row in report.runs]
    for table in (
        tables.criteria(report),
        *(table for section in tables.sections(report).values() for table in section),
        *(tables.sliced(report, dimension) for dimension in DIMENSIONS),
        Table("Runs", "", [Column(name) for name in RUN_COLUMNS], runs),
    ):
        if table.rows:
            book.data(table)
    book.book.close()
    return file.getvalue()
