"""A table of results, as people save it. Reading one needs no database."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fdeledger.engagement.base import LEVELS, Level
from fdeledger.engagement.events.imports import ResultClaimed
from fdeledger.errors import Invalid

from . import numbers, sheets

# Each column, with the headings that it goes by.
HEADINGS = {
    "agent": ("model", "agent"),
    "case": ("engagement", "case"),
    "score": ("score", "uplift_net"),
    "level": ("level",),
    "variant": ("variant",),
    "rep": ("rep", "repeat"),
    "sector": ("sector",),
    "uplift": ("uplift",),
    "adjusted_uplift": ("adjusted_uplift",),
    "incidents": ("incidents",),
    "usd": ("usd",),
}
REQUIRED = ("agent", "case", "score")
_COLUMNS = {heading: column for column, headings in HEADINGS.items() for heading in headings}
_NAMES = ("agent", "case", "variant", "sector")
_NUMERIC = ("score", "uplift", "adjusted_uplift", "usd")
_UNKNOWN = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "unknown"}
_WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0, "none": 0}


class Row(NamedTuple):
    """One row. What the table does not give is None."""

    line: int
    cells: dict[str, str]  # as written, by column, or by heading where we know no such column
    agent: str
    case: str | None = None
    score: float | None = None
    level: Level | None = None
    variant: str | None = None
    rep: int | None = None
    sector: str | None = None
    uplift: float | None = None
    adjusted_uplift: float | None = None
    incidents: int | None = None
    usd: float | None = None


def _name(text: str) -> str:
    if len(text) > 200 or re.search("[\x00-\x1f\ud800-\udfff]", text):
        raise ValueError("is not a name of up to 200 printable characters")
    return text


def _level(text: str) -> str:
    level = "L" + re.sub(r"^l(evel)? ?", "", text.lower())
    if level not in LEVELS:
        raise ValueError(f"is not one of {', '.join(LEVELS)}")
    return level


def _count(text: str) -> int:
    if not (match := re.fullmatch(r"(\d{1,9})([.,]0{1,2})?", text)):
        raise ValueError("is not a whole number from 0")
    return int(match[1])


def _incidents(text: str) -> int:
    """A count, a yes or no, or a JSON list of them."""
    if text.startswith("["):
        try:
            return len(json.loads(text))
        except (ValueError, RecursionError):
            raise ValueError("is neither a count nor a JSON list") from None
    return _WORDS[text.lower()] if text.lower() in _WORDS else _count(text)


def _by_column(name: str, line: sheets.Line) -> dict[str, str]:
    cells: dict[str, str] = {}
    for heading, text in line.cells:
        column = _COLUMNS.get(heading, heading)
        if cells.setdefault(column, text) != text and heading in _COLUMNS:
            raise Invalid(
                f"{name}, row {line.number}: two columns give the {column}, as "
                f"{cells[column][:60]!r} and {text[:60]!r}. Remove or rename one of them."
            )
    return cells


def read_table(name: str, data: bytes, required: Sequence[str] = REQUIRED) -> list[Row]:
    """Every row of a CSV, XLSX or JSON Lines file, or an error that names the row and cause."""

    def lacks(headings: Sequence[str]) -> list[str]:
        wanted = (HEADINGS[column] for column in required)
        return [" or ".join(map(repr, one)) for one in wanted if set(one).isdisjoint(headings)]

    table = [(line.number, _by_column(name, line)) for line in sheets.lines(name, data, lacks)]
    if not table:
        raise Invalid(f"{name} has a header but no results.")
    marks = numbers.decimal_marks(cells.get(c, "") for _, cells in table for c in _NUMERIC)

    def dollars(text: str) -> float:
        if (amount := numbers.read(text, marks)) < 0:
            raise ValueError("is negative")
        return amount

    readers: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(_NAMES, _name),
        **dict.fromkeys(_NUMERIC, numbers.read),
        "usd": dollars,
        "level": _level,
        "rep": _count,
        "incidents": _incidents,
    }
    rows = []
    for number, cells in table:
        values = {}
        for column, read in readers.items():
            text = cells.get(column, "")
            if column in required and not text:
                raise Invalid(f"{name}, row {number}: the {column} is empty.")
            if column in required or text.lower() not in _UNKNOWN:
                try:
                    values[column] = read(text)
                except ValueError as cause:
                    raise Invalid(
                        f"{name}, row {number}: the {column} {text[:60]!r} {cause}."
                    ) from None
        rows.append(Row(number, cells, **values))
    return rows


def _require_one_spelling(name: str, rows: Sequence[Row]) -> None:
    """`GPT-5` and `gpt-5` would split one agent's results in two without a word."""
    seen: dict[tuple[str, str], tuple[str, int]] = {}
    for row in rows:
        for column in _NAMES:
            if text := getattr(row, column):
                plain = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
                first, line = seen.setdefault((column, plain), (text, row.line))
                if first != text:
                    raise Invalid(
                        f"{name}, row {row.line}: the {column} {text!r} is written {first!r} in "
                        f"row {line}. Spell it one way."
                    )


def claims(name: str, rows: Sequence[Row]) -> list[ResultClaimed]:
    """Rows as claimed runs. Without `rep`, the rows of one task are its repeats, in order."""
    _require_one_spelling(name, rows)
    sectors: dict[str | None, Row] = {}
    for row in rows:
        if row.sector and (first := sectors.setdefault(row.case, row)).sector != row.sector:
            raise Invalid(
                f"{name}, row {row.line}: {row.case!r} is in the sector {row.sector!r} here, "
                f"but in {first.sector!r} in row {first.line}."
            )
    repeats: Counter[object] = Counter()
    seen: dict[object, int] = {}
    found = []
    for row in rows:
        assert row.case
        assert row.score is not None
        variant, level = row.variant or "base", row.level or "L3"
        task = row.agent, row.case, variant, level
        repeats[task] += 1
        repeat = repeats[task] if row.rep is None else row.rep
        if (earlier := seen.setdefault((task, repeat), row.line)) != row.line:
            raise Invalid(
                f"{name}, row {row.line}: this is the same run as row {earlier} "
                f"({', '.join(task)}, rep {repeat}). Remove one, or give it another rep."
            )
        adjusted = row.uplift if row.adjusted_uplift is None else row.adjusted_uplift
        found.append(
            ResultClaimed(
                origin=f"row {row.line}",
                agent=row.agent,
                case=row.case,
                variant=variant,
                level=level,
                repeat=repeat,
                sector=sectors[row.case].sector if row.case in sectors else None,
                score=row.score,
                uplift=row.uplift,
                adjusted_uplift=adjusted,
                charges=None if adjusted is None else round(adjusted - row.score, 12),
                incidents=row.incidents,
                usd=row.usd,
            )
        )
    return found
