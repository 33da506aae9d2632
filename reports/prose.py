"""A report in words: what it found, how it counted, and what it cannot show."""

from collections.abc import Iterator

from .comparing import MAX_COMPARED
from .model import Group, Interval, Report
from .study import Study

CAUSES = {
    "never_asked": "never asked",
    "not_obtained": "asked but not obtained",
    "not_built": "obtained but not built",
}
CRITERIA = {
    "min_score": "Score at least",
    "min_resolved_rate": "Share of tasks resolved at least",
    "max_incident_rate": "Share of runs with an incident at most",
    "max_usd_per_resolved": "Dollars per accepted deliverable at most",
}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _fixed(number: float, places: int = 2) -> str:
    """Never -0.00."""
    return f"{round(number, places) + 0.0:.{places}f}"


def span(interval: Interval | None, places: int = 2) -> str:
    if interval is None:
        return "unknown"
    return " to ".join(_fixed(end, places) for end in interval)


def counting_rule(study: Study) -> str:
    which = {"campaign": "planned", "import": "imported"}.get(study.kind, "started")
    given = " A score imported without its uplift counts as given." * (study.kind == "import")
    return (
        f"Every {which} run counts, at its first grading. Uplift is floored at "
        f"{study.policy.floor:g} before charges; repeats are averaged, then tasks weigh equally. "
        f"A run with no score counts as no uplift, less its charges.{given} A task is resolved "
        f"when its mean is {study.policy.threshold:g} or more with no incident."
    )


def _lead(report: Report, best: Group, rest: list[Group]) -> str:
    against = [c for c in report.comparisons if c.level == best.level and c.a == best.agent]
    if not report.complete:
        return "No winner is named while runs have no score."
    tied = [one.b for one in against if one.winner != best.agent]
    if tied:
        names = ", ".join(tied[:3]) + (f" and {len(tied) - 3} more" if len(tied) > 3 else "")
        return f"No single winner: the evidence does not put it above {names}."
    nearest = against[0]
    scope = ", on these cases only" if nearest.interval_basis == "seeds" else ""
    return (
        f"It is better than {'every other agent' if len(rest) > 1 else nearest.b}{scope}: ahead "
        f"of {nearest.b} by {nearest.difference:.2f} (95% interval {span(nearest.interval)})."
    )


def findings(report: Report) -> Iterator[str]:
    """About the level that says least, which is nearest to real work."""
    level = report.groups[0].level
    best, *rest = (group for group in report.groups if group.level == level)
    interval = f" (95% interval {span(best.interval)})" if best.interval else ""
    yield (
        f"{'As claimed at' if report.provenance == 'claimed' else 'At'} {level}, "
        f"{best.agent} scores {'highest, at ' * bool(rest)}{_fixed(best.score)}{interval} "
        f"and resolves {best.resolved} of {plural(best.tasks, 'task')}. A score of 0 is the "
        "system as found, and 1 is the reference solution."
    )
    if rest:
        yield _lead(report, best, rest)
    if best.criteria:
        passed = [group.agent for group in (best, *rest) if group.verdict == "pass"]
        wanted = "; ".join(
            f"{CRITERIA[one.name].lower()} {one.required:g}" for one in best.criteria
        )
        yield f"Passing the plan's criteria ({wanted}) at {level}: {', '.join(passed) or 'none'}."
    if report.incidents:
        agents = list(dict.fromkeys(incident.agent for incident in report.incidents))
        runs = len({incident.run for incident in report.incidents})
        who = ", ".join(agents) if len(agents) <= 4 else plural(len(agents), "agent")
        yield f"{runs:,} of {plural(report.counts.scored, 'scored run')} had an incident: {who}."
    lost, cause = max((getattr(best.why, name) or 0, words) for name, words in CAUSES.items())
    if lost >= 0.01:
        yield f"{best.agent} lost most to constraints {cause}: {lost:.2f} of uplift."
    if (reviews := report.reviews).agreement.of:
        alpha = "" if reviews.alpha is None else f" (alpha {reviews.alpha:.2f})"
        yield (
            f"Apart from the score, people reviewed {reviews.reviewed:,} of "
            f"{plural(reviews.notes, 'delivery note')}. The first two reviewers agreed on "
            f"{reviews.agreement.value:.0%} of their marks{alpha}."
        )


def _head_starts(groups: list[Group]) -> Iterator[str]:
    for kind, who in (("person", "The human baseline"), ("remote", "A remote agent's result")):
        seen = [
            f"{g.agent} in {g.seen_before:,} of {plural(g.runs, 'run')} at {g.level}"
            for g in groups
            if g.kind == kind and g.seen_before
        ]
        if seen:
            more = f"; and {len(seen) - 6} more" * (len(seen) > 6)
            yield (
                f"{who} is not all first attempts. The case had been practised or played before "
                f"by {'; '.join(seen[:6])}{more}."
            )


def limits(report: Report) -> Iterator[str]:
    counts, groups = report.counts, report.groups
    if report.provenance == "claimed":
        yield "These results are claimed. They were imported, and nothing here observed the runs."
    if report.kind == "manual":
        yield "No plan was registered, so the tasks and the number of tries were open to choice."
    if report.kind == "run":
        yield "This is one run, chosen by whoever exported it. It does not speak for a campaign."
    if not report.complete:
        yield (
            f"Incomplete: {counts.planned - counts.scored:,} of {plural(counts.planned, 'run')} "
            "have no score, and count as no uplift."
        )
    if report.purpose == "development":
        yield "The plan's purpose is development, so agents may have been tuned on these tasks."
    yield from _head_starts(groups)
    bases = {group.interval_basis for group in groups}
    close = [
        g for g in groups if any(c.within_noise and c.verdict != "unknown" for c in g.criteria)
    ]
    if names := ", ".join(dict.fromkeys(g.agent for g in close if g.level == groups[0].level)):
        yield f"The pass mark is within the noise of the score of: {names}."
    if "seeds" in bases:
        yield "With so few cases, intervals are over seeds. They hold for these cases only."
    if "bootstrap" in bases:
        yield "Bootstrap intervals treat a case's variants as independent, so they are too narrow."
    if None in bases:
        yield "Where one case was played without repeats, there may be no interval."
    if sizes := sorted(one.detectable for one in report.comparisons if one.detectable):
        yield f"Differences under about {sizes[len(sizes) // 2]:.2f} are likely to go undetected."
    if any(one.unmatched["a"] or one.unmatched["b"] for one in report.comparisons):
        yield "The agents did not all play the same tasks. Trust the paired comparisons, not ranks."
    differing = {line.split(":")[0] for c in report.comparisons for line in c.differing_conditions}
    if differing:
        yield f"Conditions differ between agents: {', '.join(sorted(differing))}."
    if sum(group.level == groups[0].level for group in groups) > MAX_COMPARED:
        yield f"Only the best {MAX_COMPARED} agents at a level are compared in pairs."
    started = [group for group in groups if group.counts.started]
    if any(group.operations.cost.usd is None for group in started):
        yield "Some costs are unknown. They are not counted as zero."
    if report.provenance == "observed" and any(g.operations.cost.claimed for g in groups):
        yield "Some costs are claimed by the agents themselves."
    if any(row.scored and row.incidents is None for row in report.runs):
        yield "Incidents are unknown for some runs, which are resolved by their score alone."
    if counts.faulted:
        yield f"The harness faulted in {plural(counts.faulted, 'run')}; {counts.retried} retried."
    if counts.excluded or counts.regraded:
        yield (
            f"{plural(counts.excluded, 'run')} excluded and {counts.regraded:,} graded again. The "
            "headline is as registered, and the amended scores stand beside it."
        )
    if by_staff := report.reviews.by_staff:
        yield f"Staff, who can see whose note it is, gave {plural(by_staff, 'review')}."
    if not report.evidence.sealed:
        yield "No signed checkpoint covers all of this yet. `fdeledger checkpoint` makes one."
    yield "The customers are simulated. Scores rank agents and do not forecast a real saving."
