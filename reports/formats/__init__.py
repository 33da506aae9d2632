"""One report, in each of its formats."""

from fdeledger.errors import unknown

from ..model import Report
from . import flat, text
from .text import leaderboard

__all__ = ["MEDIA_TYPES", "leaderboard", "render"]

MEDIA_TYPES = {
    "text": "text/plain; charset=utf-8",
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "runs.csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html; charset=utf-8",
}


def render(report: Report, format: str) -> bytes:
    match format:
        case "text":
            return text.render(report).encode()
        case "json":
            return report.model_dump_json().encode() + b"\n"
        case "csv":
            return flat.summary(report)
        case "runs.csv":
            return flat.runs(report)
        case "xlsx":
            from . import workbook

            return workbook.render(report)
        case "html":
            from . import page

            return page.render(report).encode()
    raise unknown("format", format, MEDIA_TYPES)
