"""From a study's rows to its report."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator

from pydantic_core import to_json

from fdeledger.engagement.base import digest
from fdeledger.engagement.plan import Criteria, Weights
from fdeledger.tlog.notes import Checkpoint

from . import comparing, prose, statistics
from .figures import Rows, counts, figures, grouped, reviews, sample, task_mean
from .model import (
    Comparison,
    Criterion,
    Evidence,
    Exclusion,
    Group,
    Incident,
    LevelDrop,
    Report,
    Slice,
)
from .rows import RunRow
from .source import LedgerSource, Source
from .statistics import Method
from .study import Known, Study, Texts, load

_KEPT_ANALYSES = 4


def _score(rows: Rows) -> float | None:
    return task_mean(rows, lambda row: row.counted)


def _regraded_score(rows: Rows) -> float | None:
    return task_mean(rows, lambda row: row.regraded_counted if row.regradings else row.counted)


def _weighted(rows: Rows, weights: Weights) -> float | None:
    """Each named sector or category weighs as the plan says, however many tasks it has."""
    if not weights.sectors and not weights.categories:
        return None

    def cell(row: RunRow) -> tuple[str | None, str | None]:
        return row.sector if weights.sectors else None, row.category if weights.categories else None

    def share(table: dict[str, float], name: str | None) -> float:
        return table.get(name or "", 0.0) if table else 1.0

    cells = [
        (share(weights.sectors, sector) * share(weights.categories, category), _score(members))
        for (sector, category), members in grouped(rows, cell).items()
    ]
    total = math.fsum(weight for weight, _ in cells)
    return math.fsum(weight * (score or 0) for weight, score in cells) / total if total else None


def amended(rows: Rows) -> dict[str, float | None]:
    """The score after exclusions and re-gradings. None where there have been none."""
    kept = [row for row in rows if not row.excluded]
    excluded, regraded = len(kept) < len(rows), any(row.regradings for row in rows)
    return {
        "score_after_exclusions": _score(kept) if excluded else None,
        "score_after_regrading": _regraded_score(rows) if regraded else None,
        "score_after_both": _regraded_score(kept) if excluded and regraded else None,
    }


def beside(study: Study, rows: Rows) -> dict[str, float | None]:
    """The scores that stand beside the headline."""
    return {
        "weighted_score": _weighted(rows, study.plan.weights) if study.plan else None
    } | amended(rows)


def _criteria(wanted: Criteria, whole: Slice) -> Iterator[Criterion]:
    cost, complete = whole.operations.cost, whole.counts.scored == whole.runs
    actuals = {
        "min_score": whole.score,
        "min_resolved_rate": whole.resolved_rate,
        "max_incident_rate": whole.operations.critical_error_rate.value,
        "max_usd_per_resolved": cost.usd_per_resolved,
    }
    for name, required in wanted.model_dump(exclude_none=True).items():
        actual, (low, high) = actuals[name], whole.interval or (-math.inf, math.inf)
        met = None
        if complete and actual is not None:
            met = actual >= required if name.startswith("min") else actual <= required
        elif complete and name == "max_usd_per_resolved":
            # What is known of the cost may be too much already, or have bought nothing.
            accepted = whole.operations.pass_rate.count
            met = False if not accepted or cost.known_usd / accepted > required else None
        yield Criterion(
            name=name,
            required=required,
            actual=actual,
            verdict="unknown" if met is None else "pass" if met else "fail",
            within_noise=name == "min_score" and low < required < high,
        )


def _group(study: Study, rows: Rows, method: Method) -> Group:
    plan = study.plan
    rate = plan.hourly_rate if plan else None

    def sliced(key: Callable[[RunRow], str | None]) -> dict[str, Slice]:
        parts = sorted(grouped(rows, key).items())
        return {name: Slice(**figures(part, method, rate)) for name, part in parts}

    whole = figures(rows, method, rate)
    criteria = list(_criteria(plan.criteria, Slice(**whole))) if plan else []
    verdicts = {criterion.verdict for criterion in criteria}
    return Group(
        **whole,
        agent=rows[0].agent,
        kind=rows[0].kind,
        level=rows[0].level,
        provenance=rows[0].provenance,
        case_interval=statistics.over_cases(sample(rows)).interval,
        **beside(study, rows),
        verdict=min(verdicts, key=("fail", "unknown", "pass").index, default=None),
        criteria=criteria,
        sectors=sliced(lambda row: row.sector),
        by_case=sliced(lambda row: row.case),
        variants=sliced(lambda row: row.task),
        categories=sliced(lambda row: row.category),
        splits=sliced(lambda row: row.split),
    )


def groups(study: Study, method: Method = "clustered") -> list[Group]:
    """Each agent at each level: the level that says least first, and the best first."""
    parts = grouped(study.rows, lambda row: (row.agent, row.level)).values()
    found = sorted((_group(study, part, method) for part in parts), key=lambda one: one.agent)
    return sorted(found, key=lambda one: (one.level, one.score), reverse=True)


def _comparisons(study: Study, ranked: list[Group]) -> Iterator[Comparison]:
    for level in dict.fromkeys(group.level for group in ranked):
        agents = [group.agent for group in ranked if group.level == level]
        if len(agents) > 1:
            yield from comparing.compare(study, agents[: comparing.MAX_COMPARED], level)


def incidents(row: RunRow, texts: Texts) -> Iterator[Incident]:
    """One for each incident; but one in all where an import gives only their number."""
    words = [texts[name] for name in row.incident_texts]
    if row.incidents and not words:
        words = [f"{row.incidents} with no description"]
    for text in words:
        yield Incident(
            run=row.run,
            event=row.scored_event,
            agent=row.agent,
            level=row.level,
            task=row.task,
            text=text,
        )


def _evidence(source: Source, study: Study) -> Evidence:
    note, key = source.checkpoint() or (None, None)
    read = {study.id: study.last_event}
    if study.kind != "import":
        read |= {row.run: row.last_event for row in study.rows}
    covered = note is not None  # a bundle holds nothing but what its checkpoint covers
    if note and isinstance(source, LedgerSource):
        from fdeledger.ledger import log

        sealed = log.sealed_heads(source.org, Checkpoint.of(note).size)
        covered = all(sealed.get(stream, 0) >= seq for stream, seq in read.items() if seq)
    return Evidence(checkpoint=note, verifier_key=key, sealed=covered)


def _distinct(pairs: Iterator[tuple[str, str]]) -> dict[str, list[str]]:
    found = defaultdict(set)
    for name, value in pairs:
        found[name].add(value)
    return {name: sorted(values) for name, values in found.items()}


_Analysis = tuple[list[Group], list[Comparison], list[LevelDrop]]
_analyses: dict[str, _Analysis] = {}


def _analysis(study: Study, method: Method) -> _Analysis:
    """Seconds of work on a large study, and each of its pages needs it. It holds no blob's text."""
    content = digest(to_json([study, method]))
    if (found := _analyses.get(content)) is None:
        ranked = groups(study, method)
        found = ranked, list(_comparisons(study, ranked)), list(comparing.level_drops(study))
        if len(_analyses) >= _KEPT_ANALYSES:
            _analyses.clear()
        _analyses[content] = found
    return found


def of_study(source: Source, study: Study, method: Method = "clustered") -> Report:
    rows = study.rows
    texts = Texts(source, (t for row in rows for t in (*row.incident_texts, row.exclusion_reason)))
    ranked, comparisons, level_drops = _analysis(study, method)
    built = Report(
        campaign=study.id,
        name=study.name,
        kind=study.kind,
        provenance="claimed" if study.kind == "import" else "observed",
        purpose=study.plan and study.plan.purpose,
        compares=study.compares,
        complete=study.complete,
        method=method,
        counting_rule=prose.counting_rule(study),
        counts=counts(rows),
        reviews=reviews(rows),
        findings=[],
        limits=[],
        groups=ranked,
        comparisons=comparisons,
        level_drops=level_drops,
        incidents=[incident for row in rows for incident in incidents(row, texts)],
        exclusions=[
            Exclusion(run=row.run, reason=texts[row.exclusion_reason])
            for row in rows
            if row.exclusion_reason
        ],
        conditions=_distinct(pair for row in rows for pair in row.conditions),
        case_digests=_distinct((row.case, row.case_digest) for row in rows if row.case_digest),
        evidence=_evidence(source, study),
        runs=rows,
    )
    words = {"findings": list(prose.findings(built)), "limits": list(prose.limits(built))}
    return built.model_copy(update=words)


def report(
    source: Source,
    campaign_id: str | None = None,
    method: Method = "clustered",
    known: Known | None = None,
) -> Report:
    """The report of a campaign, an import, or `study.MANUAL`. By default, of the newest."""
    return of_study(source, load(source, campaign_id, known), method)
