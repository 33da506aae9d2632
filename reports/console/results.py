"""The report of a campaign, an import or the runs played by hand, as pages."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render

from fdeledger.accounts import REPORT_READERS, Principal
from fdeledger.accounts.pages import page
from fdeledger.errors import unknown
from ingest.campaigns import status
from ingest.campaigns.board import current

from .. import build, comparing, projections
from ..formats import charts, tables
from ..formats.tables import Column, Table
from ..model import DIMENSIONS, Group, Report
from ..source import LedgerSource
from ..study import Study
from . import selection
from .inputs import paged
from .selection import Links

RUNS_A_PAGE = 100
TABS = {
    "": "Leaderboard",
    "sectors/": "Sectors",
    "levels/": "Levels",
    "why/": "Why it lost",
    "compare/": "Compare",
    "details/": "Details",
    "runs/": "Runs",
}
_SIDE_BY_SIDE = (
    *(tables.SCORE, tables.INTERVAL, tables.RESOLVED, tables.INCIDENTS),
    Column("Key facts obtained", "share", "why.key_fact_coverage"),
    Column("Penalties", "score", "breakdown.penalties"),
    Column("Cost per run", "usd", "operations.cost.usd_per_run"),
)


def show(
    request: HttpRequest, template: str, study: Study, tab: str, **context: Any
) -> HttpResponseBase:
    """A page under the study's heading and tabs."""
    frame = {
        "study": study,
        "scored": sum(row.scored for row in study.rows),
        "base": selection.address(study.id),
        "tabs": TABS,
        "tab": tab,
    }
    return render(request, f"console/{template}.html", frame | context)


class _Results(NamedTuple):
    study: Study
    report: Report
    links: Links

    def tables(self, *titles: str) -> list[Table]:
        found = {t.title: t for part in tables.sections(self.report).values() for t in part}
        return [found[title] for title in titles if title in found]


def _results(principal: Principal, campaign: str) -> _Results:
    study = projections.live_study(principal.org, campaign)
    report = build.of_study(LedgerSource(principal.org), study)
    return _Results(study, report, Links(study.id, report.groups, principal.is_staff))


@page(REPORT_READERS)
def leaderboard(request: HttpRequest, principal: Principal, campaign: str) -> HttpResponseBase:
    study, report, links = found = _results(principal, campaign)
    progress = None
    if study.kind == "campaign" and not study.complete:
        board = current(principal.org, study.id)
        progress = None if board.settled else status.summary(board)
    return show(
        request,
        "leaderboard",
        study,
        "",
        report=report,
        links=links,
        progress=progress,
        board=tables.board(report),
        charts=charts.of_report(report, links.of_group)["Board"],
        tables=[tables.criteria(report), *found.tables("Amended scores", "Reviews", "Incidents")],
    )


@page(REPORT_READERS)
def sectors(request: HttpRequest, principal: Principal, campaign: str) -> HttpResponseBase:
    if (by := request.GET.get("by", "sector")) not in DIMENSIONS:
        raise unknown("slice", by, DIMENSIONS)
    study, report, links = _results(principal, campaign)
    columns = (tables.SCORE, tables.INTERVAL, tables.TASKS, tables.RESOLVED, tables.INCIDENTS)
    whole = tables.sliced(report, by)
    kept = [0, 1, 2, *map(whole.columns.index, columns)]
    table = whole._replace(
        columns=[whole.columns[place] for place in kept],
        rows=[[row[place] for place in kept] for row in sorted(whole.rows, key=lambda r: r[2])],
    )
    mapped = by == "sector" and table.rows
    return show(
        request,
        "view",
        study,
        "sectors/",
        links=links,
        by=by,
        dimensions=DIMENSIONS,
        charts=charts.of_report(report, links.of_group)["Score"][-1:] if mapped else [],
        tables=[table],
        remark=None if table.rows else f"None of these tasks names a {by}.",
    )


@page(REPORT_READERS)
def levels(request: HttpRequest, principal: Principal, campaign: str) -> HttpResponseBase:
    study, report, links = found = _results(principal, campaign)
    drawn = charts.of_report(report, links.of_group)["Comparisons"]
    remark = (
        f"Every run here is at {report.groups[0].level}. A plan with more levels, such as "
        '`levels = ["L3", "L0"]`, shows how much each agent loses when the brief says less.'
    )
    return show(
        request,
        "view",
        study,
        "levels/",
        links=links,
        charts=drawn,
        tables=found.tables("Level drops", "Certainty"),
        remark=None if drawn else remark,
    )


@page(REPORT_READERS)
def why(request: HttpRequest, principal: Principal, campaign: str) -> HttpResponseBase:
    study, report, links = found = _results(principal, campaign)
    drawn = charts.of_report(report, links.of_group)["Why"]
    gains = charts.breakdown(report.groups, links.of_group)
    return show(
        request,
        "view",
        study,
        "why/",
        links=links,
        charts=[*drawn, (gains, "What was gained, and taken off it.")],
        tables=found.tables("Lost uplift", "Score breakdown", "Constraints", "Facts and uplift"),
        remark=None if drawn else "No run has per-item results yet, which the causes come from.",
    )


@page(REPORT_READERS)
def details(request: HttpRequest, principal: Principal, campaign: str) -> HttpResponseBase:
    study, report, links = found = _results(principal, campaign)
    titles = ("Operations", "Cost and time", "Best and worst", "Repeats", "Comparisons")
    rest = ("Comparison caveats", "Counts", "Exclusions", "Conditions", "Case digests")
    drawn = charts.of_report(report, links.of_group)["Operations"]
    shown = found.tables(*titles, *rest)
    return show(request, "view", study, "details/", links=links, charts=drawn, tables=shown)


def _by_task(a: Group, b: Group, links: Links) -> list[dict[str, Any]]:
    def side(group: Group, task: str) -> dict[str, Any] | None:
        terms = [("agent", group.agent), ("level", group.level), ("variant", task)]
        part = group.variants.get(task)
        return {"score": part.score, "link": links.runs(terms)} if part else None

    rows: list[dict[str, Any]] = []
    for task in sorted(a.variants.keys() | b.variants.keys()):
        ours, theirs = side(a, task), side(b, task)
        both = [("agent", a.agent), ("agent", b.agent), ("level", a.level), ("variant", task)]
        gap = ours and theirs and {"score": ours["score"] - theirs["score"]}
        rows.append(
            {"task": task, "cells": [ours, theirs, gap and gap | {"link": links.runs(both)}]}
        )
    return rows


def _side_by_side(study: Study, pair: Sequence[Group], links: Links) -> dict[str, Any]:
    compared = comparing.compare(study, [group.agent for group in pair], pair[0].level)
    who = (Column("Agent", "text", "agent"), Column("Level", "text", "level"))
    return {
        "comparison": compared[0],
        "charts": [
            (charts.intervals(pair, links.of_group), "Scores, with 95% intervals."),
            (charts.losses(pair, links.of_group), "Uplift lost against the reference, by cause."),
        ],
        "tables": [
            tables.of_items("Side by side", "", (*who, *_SIDE_BY_SIDE), pair),
            tables.comparisons(compared)._replace(title="Paired difference"),
            tables.caveats(compared),
        ],
        "tasks": _by_task(pair[0], pair[1], links),
    }


@page(REPORT_READERS)
def compare(request: HttpRequest, principal: Principal, campaign: str) -> HttpResponseBase:
    study = projections.live_study(principal.org, campaign)
    groups = build.groups(study)
    agents = list(dict.fromkeys(group.agent for group in groups))
    a, b = request.GET.get("a", agents[0]), request.GET.get("b", agents[:2][-1])
    level = request.GET.get("level", groups[0].level)
    pair = [g for name in (a, b) for g in groups if (g.agent, g.level) == (name, level)]
    links = Links(study.id, groups, principal.is_staff)
    if len(agents) < 2:
        found: dict[str, Any] = {"remark": "There is only one agent here."}
    elif a == b or len(pair) < 2:
        found = {"remark": "Choose two different agents, and a level that both played."}
    else:
        found = _side_by_side(study, pair, links)
    choices = {"agents": agents, "levels": sorted({group.level for group in groups})}
    return show(
        request,
        "compare",
        study,
        "compare/",
        links=links,
        a=a,
        b=b,
        level=level,
        **choices,
        **found,
    )


@page(REPORT_READERS)
def runs(request: HttpRequest, principal: Principal, campaign: str) -> HttpResponseBase:
    study, query = projections.live_study(principal.org, campaign), request.GET
    rows = selection.chosen(study.rows, query)
    if order := {"worst": 1, "best": -1}.get(query.get("order", "")):
        rows.sort(key=lambda row: (not row.scored, order * row.counted))
    filters = []
    for name, field in selection.FIELDS.items():
        given = list(filter(None, query.getlist(name)))
        options = sorted({getattr(row, field) for row in study.rows} - {None})
        if given or (len(options) > 1 and name in ("agent", "level", "sector", "case")):
            filters.append({"name": name, "given": given, "options": sorted({*options, *given})})
    listed = paged(request, rows, RUNS_A_PAGE)
    return show(request, "runs", study, "runs/", page=listed, filters=filters, only=selection.ONLY)
