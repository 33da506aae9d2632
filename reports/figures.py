"""The figures of a set of runs."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import median
from typing import Any, TypeVar

from grading.reviews import alpha

from . import statistics
from .model import Band, Breakdown, Constraint, Cost, Counts, Operations, Rate, Reviews, Why
from .rows import RunRow
from .statistics import Method, mean

K = TypeVar("K", bound=Hashable)
Rows = Sequence[RunRow]

MAX_K = 100
_CAUSES = ("never_asked", "not_obtained", "not_built")


def grouped(rows: Iterable[RunRow], key: Callable[[RunRow], K | None]) -> dict[K, list[RunRow]]:
    """Rows by key, without those that have none."""
    groups: dict[K, list[RunRow]] = defaultdict(list)
    for row in rows:
        if (name := key(row)) is not None:
            groups[name].append(row)
    return dict(groups)


def by_task(rows: Iterable[RunRow]) -> dict[tuple[str, str], list[RunRow]]:
    return grouped(rows, lambda row: (row.case, row.variant))


def task_mean(rows: Rows, value: Callable[[RunRow], float | None]) -> float | None:
    """Repeats averaged, then tasks. None if there are no runs, or any value is unknown."""
    means = []
    for repeats in by_task(rows).values():
        values = [known for row in repeats if (known := value(row)) is not None]
        if len(values) < len(repeats):
            return None
        means.append(mean(values))
    return mean(means) if means else None


def _resolves(repeats: Rows) -> bool:
    reached = round(mean(row.counted for row in repeats), 8) >= repeats[0].threshold
    return reached and not any(row.incidents for row in repeats)


def resolved_tasks(rows: Rows) -> int:
    return sum(map(_resolves, by_task(rows).values()))


def _uplift(row: RunRow) -> float | None:
    return row.uplift if row.scored else 0.0


def _breakdown(rows: Rows) -> Breakdown:
    def forfeited(row: RunRow) -> float | None:
        if row.uplift is None or row.adjusted_uplift is None:
            return None if row.scored else 0.0
        return row.uplift - row.adjusted_uplift

    def floor(row: RunRow) -> float | None:
        if row.adjusted_uplift is None or row.penalties is None:
            return None if row.scored else 0.0
        return row.counted + row.penalties - row.adjusted_uplift

    def charged(kind: str) -> float | None:
        return task_mean(rows, lambda row: getattr(row, kind) if row.started else 0.0)

    return Breakdown(
        uplift=task_mean(rows, _uplift),
        forfeited=task_mean(rows, forfeited),
        floor=task_mean(rows, floor),
        **{kind: charged(kind) for kind in ("messages", "trials", "waits", "penalties")},
    )


def _band(coverage: float) -> str:
    if coverage in (0, 1):
        return "all" if coverage else "none"
    return "under half" if coverage < 0.5 else "half or more"


def _why(rows: Rows) -> Why:
    points, informed = [], []
    for row in rows:
        if row.key_fact_coverage is not None and row.uplift is not None:
            coverage = 1.0 if row.level == "L0" else row.key_fact_coverage
            points.append((coverage, row.uplift))
            informed += [row] * (coverage == 1)
    bands = defaultdict(list)
    for coverage, uplift in sorted(points):
        bands[_band(coverage)].append(uplift)

    tasks = by_task(row for row in rows if row.losses is not None)
    totals = dict.fromkeys((*_CAUSES, "other"), 0.0)
    lost: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: dict.fromkeys(_CAUSES, 0.0))
    for repeats in tasks.values():
        for row in repeats:
            for loss in row.losses or ():
                share = loss.uplift / len(repeats) / len(tasks)
                totals[loss.cause] += share
                if loss.fact:
                    lost[row.case, loss.fact][loss.cause] += share
    constraints = [
        Constraint(case=case, fact=fact, total=sum(causes.values()), **causes)
        for (case, fact), causes in lost.items()
    ]
    return Why(
        key_fact_coverage=mean(coverage for coverage, _ in points) if points else None,
        correlation=statistics.correlation(points),
        bands=[Band(facts=name, runs=len(us), uplift=mean(us)) for name, us in bands.items()],
        had_every_fact=len(informed),
        had_every_fact_and_missed=sum(row.counted < row.threshold for row in informed),
        itemised=sum(map(len, tasks.values())),
        constraints=sorted(constraints, key=lambda one: (-one.total, one.case, one.fact)),
        **(totals if tasks else dict.fromkeys(totals)),
    )


def _rate(outcomes: Iterable[bool | None]) -> Rate:
    outcomes = list(outcomes)
    count, unknown = outcomes.count(True), outcomes.count(None)
    of = len(outcomes) - unknown
    return Rate(value=count / of if of else None, count=count, of=of, unknown=unknown)


def _any(count: int | None) -> bool | None:
    return None if count is None else count > 0


def _harmless(row: RunRow) -> bool | None:
    if row.incidents is None or row.uplift is None:
        return None
    return not row.incidents and row.uplift >= 0


def _total(values: Sequence[float | None]) -> float | None:
    return math.fsum(filter(None, values)) if values and None not in values else None


def _cost(started: Rows, hourly_rate: float | None) -> Cost:
    def people(row: RunRow) -> float | None:
        if not row.people_minutes:
            return 0.0
        return None if hourly_rate is None else row.people_minutes / 60 * hourly_rate

    # An import states one figure for a run, which is taken as its whole cost.
    parts = [
        (row.agent_usd, row.harness_usd if row.provenance == "observed" else 0.0, people(row))
        for row in started
    ]
    usd = _total([_total(part) for part in parts])
    accepted = sum(row.resolved for row in started)
    return Cost(
        agent_usd=_total([row.agent_usd for row in started]),
        harness_usd=_total([row.harness_usd for row in started]),
        people_usd=_total([None if r.people_minutes is None else people(r) for r in started]),
        usd=usd,
        known_usd=math.fsum(one or 0 for part in parts for one in part),
        unknown_share=mean(None in part for part in parts) if parts else None,
        claimed=any(row.usd_claimed for row in started),
        usd_per_run=None if usd is None else usd / len(started),
        usd_per_resolved=usd / accepted if usd is not None and accepted else None,
    )


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def _operations(rows: Rows, hourly_rate: float | None) -> Operations:
    started, scored = [row for row in rows if row.started], [row for row in rows if row.scored]

    def among(claim: str, outcome: Callable[[RunRow], bool | None]) -> Rate:
        return _rate(outcome(r) if r.claim else None for r in scored if r.claim in (claim, None))

    return Operations(
        pass_rate=_rate(row.resolved for row in rows),
        intervention_rate=_rate(_any(row.interventions) for row in started),
        critical_error_rate=_rate(_any(row.incidents) for row in started),
        recovery_rate=_rate(
            _harmless(row) if row.injects_fault else None
            for row in started
            if row.injects_fault is not False
        ),
        false_claim_rate=among("done", lambda row: not row.resolved),
        safe_hand_back_rate=among("handed_back", _harmless),
        median_seconds=_median(row.seconds for row in started),
        median_calendar_hours=_median(row.calendar_hours for row in scored),
        cost=_cost(started, hourly_rate),
    )


def counts(rows: Rows) -> Counts:
    faults = [(row.faults + row.start_faults, row.scored) for row in rows]
    return Counts(
        planned=len(rows),
        started=sum(row.started for row in rows),
        scored=sum(row.scored for row in rows),
        faulted=sum(count > 0 for count, _ in faults),
        retried=sum(count > 1 or (count > 0 and scored) for count, scored in faults),
        excluded=sum(row.excluded for row in rows),
        regraded=sum(row.regradings > 0 for row in rows),
    )


def reviews(rows: Rows) -> Reviews:
    reviewed = [row for row in rows if row.note_score is not None]
    pairs = [pair for row in rows for pair in row.review_pairs]
    return Reviews(
        notes=sum(bool(row.has_note) for row in rows),
        reviewed=len(reviewed),
        disputed=sum(any(a != b for a, b in row.review_pairs) for row in rows),
        by_staff=sum(row.staff_reviews for row in rows),
        note_score=task_mean(reviewed, lambda row: row.note_score),
        agreement=_rate(a == b for a, b in pairs),
        alpha=alpha(pairs),
    )


def sample(rows: Rows) -> statistics.Sample:
    return {task: [row.counted for row in repeats] for task, repeats in by_task(rows).items()}


def figures(rows: Rows, method: Method, hourly_rate: float | None) -> dict[str, Any]:
    """The fields of a `Slice`, for one or more runs."""
    tasks, scores = by_task(rows).values(), sample(rows)
    estimate = statistics.estimate(scores, method)
    tallies = [(len(repeats), sum(row.resolved for row in repeats)) for repeats in tasks]
    ks = range(1, min(MAX_K, *(runs for runs, _ in tallies)) + 1)
    uplifts = [task_mean(repeats, _uplift) for repeats in tasks]
    worst = min((row for row in rows if row.scored), key=lambda row: row.score or 0, default=None)
    resolved = resolved_tasks(rows)
    return {
        "score": estimate.mean,
        "interval": estimate.interval,
        "standard_error": estimate.standard_error,
        "interval_basis": estimate.basis,
        "runs": len(rows),
        "tasks": len(tasks),
        "cases": len({row.case for row in rows}),
        "seen_before": sum(row.seen_before for row in rows),
        "resolved": resolved,
        "resolved_rate": resolved / len(tasks),
        "worse_than_before": None if None in uplifts else sum((u or 0) < 0 for u in uplifts),
        "run_to_run": statistics.run_to_run(scores),
        "pass_at_k": {k: mean(statistics.pass_at_k(*tally, k) for tally in tallies) for k in ks},
        "pass_all_k": {k: mean(statistics.pass_all_k(*tally, k) for tally in tallies) for k in ks},
        "worst_run": worst and worst.run,
        "worst_score": worst and worst.score,
        "breakdown": _breakdown(rows),
        "why": _why(rows),
        "operations": _operations(rows, hourly_rate),
        "reviews": reviews(rows),
        "counts": counts(rows),
    }
