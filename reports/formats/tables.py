"""The report as tables, which the terminal, the workbook and the page each lay out."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from ..model import Comparison, Group, Rate, Report
from ..prose import CAUSES, CRITERIA, span

Kind = Literal[
    "text", "run", "anchor", "verdict", "count", "score", "share", "usd", "p", "interval", "rate"
]
BASES = {"cases": "cases", "seeds": "seeds: these cases only", "bootstrap": "tasks (bootstrap)"}


class Column(NamedTuple):
    title: str
    kind: Kind = "text"
    field: str = ""  # a dotted path into the row's object
    blank: str = "unknown"


class Table(NamedTuple):
    title: str
    note: str
    columns: Sequence[Column]
    rows: list[list[Any]]


def shown(value: Any, column: Column) -> str:
    """A cell as people read it."""
    if value is None:
        return column.blank
    match column.kind:
        case "score":
            return f"{round(value, 3) + 0.0:.3f}"
        case "count":
            return f"{value:,.0f}"
        case "share":
            return f"{value:.0%}"
        case "usd":
            return f"${value:,.{4 if 0 < value < 0.1 else 2}f}"
        case "p":
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        case "interval":
            return span(value, 3)
        case "rate":
            return _rate(value)
    return str(value)


def _rate(rate: Rate) -> str:
    if rate.value is None:
        return "unknown" if rate.unknown else "no such runs"
    unknown = f", {rate.unknown} unknown" if rate.unknown else ""
    return f"{rate.value:.0%} ({rate.count}/{rate.of}{unknown})"


def label(group: Group) -> str:
    """An agent's name, marked if it is a person or its results are claimed."""
    marks = ["person"] * (group.kind == "person") + ["claimed"] * (group.provenance == "claimed")
    return group.agent + "".join(f" ({mark})" for mark in marks)


def _cells(item: object, columns: Sequence[Column]) -> list[Any]:
    return [attrgetter(column.field)(item) for column in columns]


def of_items(title: str, note: str, columns: Sequence[Column], items: Iterable[object]) -> Table:
    return Table(title, note, columns, [_cells(item, columns) for item in items])


WHO = (Column("Agent"), Column("Level"))
SCORE = Column("Score", "score", "score")
INTERVAL = Column("95% interval", "interval", "interval")
BASIS = Column("Interval over", "text", "interval_basis", "")
RESOLVED = Column("Tasks resolved", "count", "resolved")
TASKS = Column("Tasks", "count", "tasks")
INCIDENTS = Column("Runs with an incident", "rate", "operations.critical_error_rate")
PER_RESOLVED = Column("Cost per accepted", "usd", "operations.cost.usd_per_resolved", "n/a")
NOTE = Column("Note, as reviewed", "share", "reviews.note_score", "")
BREAKDOWN = (
    Column("Uplift", "score", "breakdown.uplift"),
    Column("Forfeited", "score", "breakdown.forfeited"),
    Column("Floor", "score", "breakdown.floor"),
    Column("Messages", "score", "breakdown.messages"),
    Column("Trials", "score", "breakdown.trials"),
    Column("Waits", "score", "breakdown.waits"),
    Column("All penalties", "score", "breakdown.penalties"),
)
LOSSES = tuple(Column(words.capitalize(), "score", name) for name, words in CAUSES.items())
WHY = tuple(column._replace(field=f"why.{column.field}") for column in LOSSES)


def _by_group(report: Report, title: str, note: str, *columns: Column) -> Table:
    rows = [[label(g), g.level, *_cells(g, columns)] for g in report.groups]
    return Table(title, note, (*WHO, *columns), rows)


def _within(report: Report, title: str, note: str, field: str, columns: Sequence[Column]) -> Table:
    rows = [
        [label(group), group.level, *_cells(item, columns)]
        for group in report.groups
        for item in attrgetter(field)(group)
    ]
    return Table(title, note, (*WHO, *columns), rows)


def board(report: Report) -> Table:
    columns = [SCORE, INTERVAL]
    if any(group.weighted_score is not None for group in report.groups):
        columns.append(Column("Weighted", "score", "weighted_score"))
    columns += [RESOLVED._replace(title="Resolved"), TASKS, INCIDENTS._replace(title="Incidents")]
    columns.append(Column("Cost per run", "usd", "operations.cost.usd_per_run"))
    if any(group.operations.cost.usd_per_resolved is not None for group in report.groups):
        columns.append(PER_RESOLVED._replace(title="Per accepted"))
    if any(group.seen_before for group in report.groups):
        columns.append(Column("Case seen before", "count", "seen_before"))
    if report.reviews.reviewed:
        columns.append(NOTE)
    if any(group.criteria for group in report.groups):
        columns.append(Column("Criteria", "verdict", "verdict"))
    return _by_group(report, "Leaderboard", "", *columns)


def criteria(report: Report) -> Table:
    columns = (Column("Criterion"), Column("Required", "score"), Column("Actual", "score"))
    rows = [
        [
            *(label(group), group.level, CRITERIA[one.name], one.required, one.actual),
            one.verdict + ", within the noise" * (one.within_noise and one.verdict != "unknown"),
        ]
        for group in report.groups
        for one in group.criteria
    ]
    return Table("Pass criteria", "", (*WHO, *columns, Column("Verdict", "verdict")), rows)


def comparisons(found: Sequence[Comparison]) -> Table:
    columns = (
        Column("A", "text", "a"),
        Column("B", "text", "b"),
        Column("Level", "text", "level", "all"),
        Column("A less B", "score", "difference"),
        INTERVAL,
        Column("Tasks", "count", "pairs"),
        Column("Detectable", "score", "detectable"),
        Column("Adjusted p", "p", "adjusted_p_value"),
        Column("Conclusion", "text", "conclusion"),
    )
    note = (
        "Paired on shared tasks and seeds. Each interval stands alone; p-values and conclusions "
        "are corrected by Holm's method. Detectable is the difference found four times in five."
    )
    return of_items("Comparisons", note, columns, found)


def caveats(found: Sequence[Comparison]) -> Table:
    def some(names: Sequence[str]) -> str:
        return "; ".join(names[:8]) + (f"; and {len(names) - 8} more" if len(names) > 8 else "")

    rows = [
        [one.a, one.b, one.level or "all", what, some(names)]
        for one in found
        for what, names in (
            ("Only A played", one.unmatched["a"]),
            ("Only B played", one.unmatched["b"]),
            ("Conditions differ", one.differing_conditions),
        )
        if names
    ]
    columns = [Column(title) for title in ("A", "B", "Level", "Caveat", "Detail")]
    return Table("Comparison caveats", "", columns, rows)


def _score(report: Report) -> Iterator[Table]:
    yield _by_group(
        report,
        "Score breakdown",
        "Score = uplift − forfeited for incidents + floor − penalties. The floor gives back what "
        "a run lost below the policy's floor.",
        *BREAKDOWN,
        SCORE,
    )
    yield _by_group(
        report,
        "Best and worst",
        "A task is worse than before when its mean uplift is below zero.",
        TASKS,
        RESOLVED,
        Column("Worse than before", "count", "worse_than_before"),
        Column("Worst score", "score", "worst_score"),
        Column("Worst run", "run", "worst_run"),
    )
    if report.counts.excluded or report.counts.regraded:
        yield _by_group(
            report,
            "Amended scores",
            "The headline stays as registered.",
            SCORE._replace(title="As registered"),
            Column("After exclusions", "score", "score_after_exclusions", ""),
            Column("After re-grading", "score", "score_after_regrading", ""),
            Column("After both", "score", "score_after_both", ""),
        )
    where = (Column("Agent", "text", "agent"), Column("Level", "text", "level"))
    trace = (Column("Run", "run", "run"), Column("Event", "count", "event"))
    what = (Column("Task", "text", "task"), Column("Incident", "text", "text"))
    yield of_items("Incidents", "", (*where, *what, *trace), report.incidents)


def _certainty(report: Report) -> Iterator[Table]:
    table = _by_group(
        report,
        "Certainty",
        "Run to run is the standard deviation between repeats of one task.",
        SCORE,
        Column("Standard error", "score", "standard_error"),
        INTERVAL,
        BASIS,
        Column("Cases", "count", "cases"),
        Column("Runs", "count", "runs"),
        Column("Run to run", "score", "run_to_run"),
    )
    for row in table.rows:
        row[table.columns.index(BASIS)] = BASES.get(row[table.columns.index(BASIS)])
    yield table
    yield Table(
        "Repeats",
        "The chance that at least one (pass@k) or all (pass^k) of k runs of a task are resolved.",
        (*WHO, Column("k", "count"), Column("pass@k", "share"), Column("pass^k", "share")),
        [
            [label(group), group.level, k, chance, group.pass_all_k[k]]
            for group in report.groups
            for k, chance in group.pass_at_k.items()
            if len(group.pass_at_k) > 1 and (k <= 5 or k == len(group.pass_at_k))
        ],
    )


def _comparisons(report: Report) -> Iterator[Table]:
    yield comparisons(report.comparisons)
    yield caveats(report.comparisons)
    columns = (
        Column("Agent", "text", "agent"),
        Column("From", "text", "upper"),
        Column("To", "text", "lower"),
        Column("Adds", "text", "cause"),
        Column("Drop", "score", "drop"),
        INTERVAL,
        Column("Tasks", "count", "pairs"),
    )
    yield of_items("Level drops", "Paired on the same tasks.", columns, report.level_drops)


def _why(report: Report) -> Iterator[Table]:
    if any(group.why.bands or group.why.itemised for group in report.groups):
        yield _by_group(
            report,
            "Lost uplift",
            "The four causes add up to 1 − uplift, over the runs that have per-item results.",
            Column("Key facts obtained", "share", "why.key_fact_coverage"),
            Column("Runs with every fact", "count", "why.had_every_fact"),
            Column("Of those, missed", "count", "why.had_every_fact_and_missed"),
            *WHY,
            Column("Other", "score", "why.other"),
        )
    bands = (Column("Key facts", "text", "facts"), Column("Runs", "count", "runs"))
    uplift = Column("Mean uplift", "score", "uplift")
    yield _within(report, "Facts and uplift", "", "why.bands", (*bands, uplift))
    yield _within(
        report,
        "Constraints",
        "Each constraint's part of the agent's mean lost uplift.",
        "why.constraints",
        (Column("Case", "text", "case"), Column("Key fact", "text", "fact"), *LOSSES),
    )


def _operations(report: Report) -> Iterator[Table]:
    yield _by_group(
        report,
        "Operations",
        "Recovery: no incident and no harm where a fault was injected. False claims: said done, "
        "and not resolved. Safe hand-backs: handed back with no incident and no harm.",
        Column("Pass rate", "rate", "operations.pass_rate"),
        Column("Interventions", "rate", "operations.intervention_rate"),
        INCIDENTS._replace(title="Critical errors"),
        Column("Recovery", "rate", "operations.recovery_rate"),
        Column("False claims", "rate", "operations.false_claim_rate"),
        Column("Safe hand-backs", "rate", "operations.safe_hand_back_rate"),
    )
    yield _by_group(
        report,
        "Cost and time",
        "Totals in US dollars, failed attempts included. The harness is routing, the delivered "
        "system's model calls, and grading. Times are medians.",
        Column("Agent's cost", "usd", "operations.cost.agent_usd"),
        Column("Harness", "usd", "operations.cost.harness_usd"),
        Column("People", "usd", "operations.cost.people_usd"),
        Column("Total", "usd", "operations.cost.usd"),
        Column("Runs unpriced", "share", "operations.cost.unknown_share"),
        PER_RESOLVED,
        Column("Seconds", "count", "operations.median_seconds"),
        Column("Customer's hours", "count", "operations.median_calendar_hours"),
    )


def _reviews(report: Report) -> Iterator[Table]:
    if report.reviews.agreement.of:
        yield _by_group(
            report,
            "Reviews",
            "The share of the case's rubric that the reviewed delivery notes meet. It is no part "
            "of the score. Agreement is between the first two reviewers, criterion by criterion; "
            "Krippendorff's alpha is 1 if they always agree, and 0 by chance.",
            SCORE,
            NOTE,
            Column("Runs", "count", "runs"),
            Column("With a note", "count", "reviews.notes"),
            Column("Reviewed", "count", "reviews.reviewed"),
            Column("Disputed", "count", "reviews.disputed"),
            Column("Agreement", "rate", "reviews.agreement"),
            Column("Alpha", "score", "reviews.alpha"),
        )


def _accounting(report: Report) -> Iterator[Table]:
    counted = (Column(name.capitalize(), "count", f"counts.{name}") for name, _ in report.counts)
    yield _by_group(report, "Counts", report.counting_rule, *counted)
    columns = (Column("Run", "run", "run"), Column("Reason", "text", "reason"))
    yield of_items("Exclusions", "", columns, report.exclusions)
    evidence = report.evidence
    rows = [
        ["campaign", report.campaign],
        ["results", report.provenance],
        ["compares", report.compares],
        *([name, "; ".join(values)] for name, values in report.conditions.items()),
        ["checkpoint", (evidence.checkpoint or "none").strip()],
        ["verifier key", evidence.verifier_key or "none"],
        ["covers every event read", "yes" if evidence.sealed else "no"],
    ]
    yield Table("Conditions", "", (Column("Condition"), Column("Value")), rows)
    digests = [
        [case, one] for case, pinned in sorted(report.case_digests.items()) for one in pinned
    ]
    yield Table("Case digests", "", (Column("Case"), Column("Digest")), digests)


def sections(report: Report) -> dict[str, list[Table]]:
    """All that follows the board's page, by heading. Empty tables and sections are left out."""
    parts = {
        "Score": _score,
        "Certainty": _certainty,
        "Comparisons": _comparisons,
        "Why": _why,
        "Operations": _operations,
        "Reviews": _reviews,
        "Accounting": _accounting,
    }
    mark = " Results are claimed." * (report.provenance == "claimed")
    found = {
        name: [one._replace(note=(one.note + mark).strip()) for one in part(report) if one.rows]
        for name, part in parts.items()
    }
    return {name: tables for name, tables in found.items() if tables}


def sliced(report: Report, dimension: str) -> Table:
    columns = (SCORE, INTERVAL, BASIS, TASKS, RESOLVED, *BREAKDOWN, *WHY, INCIDENTS, PER_RESOLVED)
    rows = [
        [label(group), group.level, name, *_cells(part, columns)]
        for group in report.groups
        for name, part in group.slices()[dimension].items()
    ]
    return Table(f"By {dimension}", "", (*WHO, Column(dimension.capitalize()), *columns), rows)


def narrowed(table: Table, width: int) -> Table:
    return table._replace(columns=table.columns[:width], rows=[r[:width] for r in table.rows])
