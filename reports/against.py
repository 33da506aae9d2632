"""Checking a published table against the evidence, cell by cell."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from fdeledger.errors import Invalid
from ingest.importers import numbers, sheets
from ingest.importers.tables import Row, read_table

from . import build
from .figures import figures, grouped
from .formats.flat import RUN_COLUMNS, slice_row
from .model import Slice
from .rows import RunRow
from .source import Source
from .study import Study, load

# The columns that say which runs a row is about.
_KEYS = ("level", "sector", "case", "variant", "category", "split", "run")
_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def _places(text: str) -> int:
    """The decimal places to which a number is written."""
    decimals = re.search(r"[.,](\d+)\D*$", text)
    return (len(decimals[1]) if decimals else 0) + 2 * text.endswith("%")


def _key(row: Row) -> dict[str, str]:
    given = {name: getattr(row, name, row.cells.get(name)) for name in _KEYS}
    return {name: value.removeprefix("'") for name, value in given.items() if value}


def _chosen(row: Row, own: Sequence[RunRow], place: int | None) -> list[RunRow]:
    """With no level, the one that says least. `place` is among rows that repeat one task."""
    key = _key(row)
    if own and "run" not in key:
        key.setdefault("level", max(run.level for run in own))
    runs = [run for run in own if all(getattr(run, name) == key[name] for name in key)]
    if row.rep is not None:
        return [run for run in runs if run.repeat == row.rep]
    return runs if place is None else runs[place : place + 1]


def _truths(study: Study, runs: Sequence[RunRow], headings: set[str]) -> dict[str, list[Any]]:
    """By column, the values that the evidence bears out. One run may be given as a run or as a
    mean of one, which differ by the floor."""
    if "runs" in headings or len(runs) > 1:
        truths: dict[str, list[Any]] = {}
    else:
        truths = {name: [getattr(runs[0], name)] for name in RUN_COLUMNS}
        truths["uplift"].append(runs[0].adjusted_uplift)  # as FDE-Gym names it
    rate = study.plan.hourly_rate if study.plan else None
    whole = slice_row(Slice(**figures(runs, "clustered", rate)))
    incidents = [run.incidents for run in runs if run.scored]
    whole["incidents"] = None if None in incidents else sum(filter(None, incidents))
    whole |= build.beside(study, runs) | {"complete": study.complete}
    for name, value in whole.items():
        truths.setdefault(name, []).append(value)
    return {
        name: values
        for name, values in truths.items()
        if not any(isinstance(value, str) for value in values) and name not in _KEYS
    }


def _differing(row: Row, truths: dict[str, list[Any]], places: dict[str, int]) -> Iterator[str]:
    for column, text in row.cells.items():
        if column not in truths or text.lower() in ("", "-", "n/a", "unknown"):
            continue
        stated = getattr(row, column, None)
        try:
            if stated is None:
                stated = _WORDS[text.lower()] if text.lower() in _WORDS else numbers.read(text)
        except ValueError:
            yield f"{column} is {text[:60]!r}, which is not a number"
            continue
        known = [value for value in truths[column] if value is not None]
        half_unit = 0.5 * 10 ** -min(6, max(1, places[column])) + 1e-6
        if not any(abs(value - stated) <= half_unit for value in known):
            found = f"gives {known[0]:g}" if known else "does not say"
            yield f"{column} is {text}, but the evidence {found}"


def differences(source: Source, table_path: Path) -> list[str]:
    """A line for each cell that the evidence does not bear out, to the places that its column
    is written to. A row may be about an agent, a sector, a case, a task or one run."""
    with Path(table_path).open("rb") as file:
        table = read_table(
            str(table_path), file.read(sheets.MAX_TABLE_BYTES + 1), required=("agent",)
        )
    if not any(row.score is not None for row in table):
        raise Invalid(f"{table_path} has no `score` column with a number in it to check.")
    places: dict[str, int] = Counter()
    for row in table:
        for column, text in row.cells.items():
            places[column] = max(places[column], _places(text))

    def identity(row: Row) -> object:
        return row.cells.get("campaign"), row.agent, *_key(row).items()

    repeated, seen = Counter(map(identity, table)), Counter[object]()
    studies = {c: load(source, c) for c in {row.cells.get("campaign") or None for row in table}}
    by_agent = {c: grouped(one.rows, lambda run: (run.agent, "")) for c, one in studies.items()}
    for campaign, one in studies.items():
        by_agent[campaign] |= grouped(one.rows, lambda run: (run.agent, run.case))
    lines = []
    for row in table:
        campaign, same = row.cells.get("campaign") or None, identity(row)
        own = by_agent[campaign].get((row.agent, row.case or "")) or by_agent[campaign].get(
            (row.agent.removeprefix("'"), row.case or ""), []
        )
        runs = _chosen(row, own, seen[same] if row.case and repeated[same] > 1 else None)
        seen[same] += 1
        where = f"Row {row.line} ({', '.join([row.agent, *_key(row).values()])})"
        if not runs:
            lines.append(f"{where}: the evidence has no such runs.")
            continue
        truths = _truths(studies[campaign], runs, set(row.cells))
        lines += [f"{where}: {line}." for line in _differing(row, truths, places)]
    return lines
