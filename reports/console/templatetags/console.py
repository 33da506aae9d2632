"""The report's tables and figures, in the console's templates."""

import re
from datetime import datetime
from typing import Any

from django import template
from django.utils.html import escape
from django.utils.safestring import mark_safe

from ...formats.tables import INCIDENTS, SCORE, Column, Kind, Table, shown
from ..selection import Links, is_blank

register = template.Library()
MOST_ROWS = 500


@register.filter
def figure(value: Any, kind: Kind = "score") -> str:
    return shown(value, Column("", kind))


@register.filter
def moment(at: str | datetime) -> str:
    return f"{datetime.fromisoformat(str(at)):%Y-%m-%d %H:%M} UTC"


@register.filter
def with_code(text: str) -> str:
    """Our own sentences mark commands with backticks, as in a terminal."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


def _cell(column: Column, value: Any, link: str | None) -> dict[str, Any]:
    text = shown(value, column)
    styles = {
        "number": column.kind not in ("text", "run"),
        "long": column.kind == "text" and len(text) > 40,
        "muted": is_blank(value),
        "lead": column.field == SCORE.field,
        "bad": column.field == INCIDENTS.field and value.count > 0,
    }
    style = " ".join(name for name, applies in styles.items() if applies)
    return {"text": text, "kind": column.kind, "value": value, "link": link, "style": style}


@register.inclusion_tag("console/parts/table.html")
def table(one: Table, links: Links, heading: bool = True) -> dict[str, Any]:
    """A table whose every figure leads to the runs behind it."""
    rows = [
        [
            _cell(*cell)
            for cell in zip(one.columns, row, links.of_row(one.columns, row), strict=True)
        ]
        for row in one.rows[:MOST_ROWS]
    ]
    return {"table": one, "rows": rows, "more": len(one.rows) - len(rows), "heading": heading}
