"""Choosing runs by a query string, and the query string behind each figure of a table."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.http import QueryDict

from fdeledger.errors import Invalid

from ..formats.tables import Column, label
from ..model import Group, Rate
from ..prose import CAUSES
from ..rows import RunRow
from ..study import MANUAL

# By a query's name for it, which is also the title of a table's column, the row's field.
FIELDS = {name: name for name in ("agent", "level", "sector", "case", "category", "split")}
FIELDS["variant"] = "task"


class Only(NamedTuple):
    words: str
    holds: Callable[[RunRow], object]
    figures: tuple[str, ...] = ()  # the columns that count such runs, by the end of their field


def _lost_to(cause: str) -> Callable[[RunRow], bool]:
    return lambda row: any(loss.cause == cause for loss in row.losses or ())


ONLY = {
    "incident": Only(
        "with an incident", lambda r: r.incidents, ("critical_error_rate", "forfeited")
    ),
    "resolved": Only("resolved", lambda r: r.resolved, ("pass_rate",)),
    "unresolved": Only("not resolved", lambda r: not r.resolved),
    "started": Only("started", lambda r: r.started, ("started",)),
    "scored": Only("scored", lambda r: r.scored, ("scored",)),
    "unscored": Only("with no score", lambda r: not r.scored),
    "faulted": Only(
        "with a harness fault", lambda r: r.faults + r.start_faults, ("faulted", "retried")
    ),
    "excluded": Only("excluded", lambda r: r.excluded, ("excluded",)),
    "regraded": Only("graded again", lambda r: r.regradings, ("regraded",)),
    "helped": Only("helped by a person", lambda r: r.interventions, ("intervention_rate",)),
    "done": Only("claimed as done", lambda r: r.claim == "done", ("false_claim_rate",)),
    "handed_back": Only(
        "handed back", lambda r: r.claim == "handed_back", ("safe_hand_back_rate",)
    ),
    "injected": Only("with an injected fault", lambda r: r.injects_fault, ("recovery_rate",)),
    "seen": Only("of a case seen before", lambda r: r.seen_before, ("seen_before",)),
    "note": Only("with a delivery note", lambda r: r.has_note, ("notes",)),
    "reviewed": Only("reviewed", lambda r: r.note_score is not None, ("note_score", "reviewed")),
    **{
        cause: Only(f"lost to a fact {words}", _lost_to(cause), (cause,))
        for cause, words in CAUSES.items()
    },
}
_BY_FIGURE = {figure: name for name, only in ONLY.items() for figure in only.figures}
_ALIASES = {"a": "agent", "b": "agent", "from": "level", "to": "level", "task": "variant"}
_ALIASES["key fact"] = "fact"


def address(campaign: str | None) -> str:
    return "/console/manual/" if campaign in (None, MANUAL) else f"/console/campaigns/{campaign}/"


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, Rate) and value.value is None)


def chosen(rows: Iterable[RunRow], query: QueryDict) -> list[RunRow]:
    """The rows that have one of the values given for each field."""
    for name, field in FIELDS.items():
        if values := set(filter(None, query.getlist(name))):
            rows = [row for row in rows if getattr(row, field) in values]
    if fact := query.get("fact"):
        rows = [row for row in rows if any(loss.fact == fact for loss in row.losses or ())]
    if only := query.get("only"):
        if only not in ONLY:
            raise Invalid(f"`only` is one of: {', '.join(ONLY)}.")
        rows = filter(ONLY[only].holds, rows)
    return list(rows)


class Links:
    """Where the cells of one report's tables lead."""

    def __init__(self, campaign: str, groups: Sequence[Group], opens_runs: bool) -> None:
        self._base, self._opens_runs = address(campaign), opens_runs
        self._agents = {label(group): group.agent for group in groups}

    def runs(self, terms: Iterable[tuple[str, str]]) -> str:
        return f"{self._base}runs/?{urlencode(list(terms))}"

    def of_group(self, group: Group, sector: str | None = None) -> str:
        within = [("sector", sector)] if sector else []
        return self.runs([("agent", group.agent), ("level", group.level), *within])

    def run(self, run: str) -> str | None:
        return f"/console/runs/{run}/" if self._opens_runs else None

    def of_row(self, columns: Sequence[Column], row: Sequence[Any]) -> list[str | None]:
        cells = list(zip(columns, row, strict=True))
        terms = list(self._terms(cells))
        run = next((value for column, value in cells if column.field == "run"), None)

        def target(column: Column, value: Any) -> str | None:
            if is_blank(value) or column.kind == "text":
                return None
            if column.kind == "run" or run:
                page = self.run(run or value)
                return f"{page}events/{value}/" if page and column.field == "event" else page
            only = _BY_FIGURE.get(column.field.rpartition(".")[2])
            return self.runs([*terms, ("only", only)] if only else terms)

        return [target(*cell) for cell in cells]

    def _terms(self, cells: Iterable[tuple[Column, Any]]) -> Iterable[tuple[str, str]]:
        for column, value in cells:
            name = _ALIASES.get(column.title.lower(), column.title.lower())
            if column.kind == "text" and value and name in (*FIELDS, "fact"):
                labelled = name == "agent" and not column.field
                yield name, self._agents.get(value, value) if labelled else value
