"""The report's tables and figures, in the console's templates."""

from datetime import datetime
from typing import Any

from django import template

from ...formats.tables import Column, Kind, Table, shown
from ..selection import Links

register = template.Library()
MOST_ROWS = 500


@register.filter
def figure(value: Any, kind: Kind = "score") -> str:
    return shown(value, Column("", kind))


@register.filter
def moment(at: str | datetime) -> str:
    return f"{datetime.fromisoformat(str(at)):%Y-%m-%d %H:%M} UTC"


@register.inclusion_tag("console/parts/table.html")
def table(one: Table, links: Links, heading: bool = True) -> dict[str, Any]:
    """A table whose every figure leads to the runs behind it."""
    rows = [
        [
            {"text": shown(value, column), "kind": column.kind, "value": value, "link": link}
            for column, value, link in zip(
                one.columns, row, links.of_row(one.columns, row), strict=True
            )
        ]
        for row in one.rows[:MOST_ROWS]
    ]
    return {"table": one, "rows": rows, "more": len(one.rows) - len(rows), "heading": heading}
