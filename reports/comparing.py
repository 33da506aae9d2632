"""Paired differences: between agents, between levels, and against an earlier campaign."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

from fdeledger.engagement.base import Frozen
from fdeledger.errors import Invalid, unknown

from . import statistics
from .figures import Rows, grouped
from .model import Comparison, LevelDrop
from .rows import RunRow
from .statistics import ALPHA, mean
from .study import Study

MAX_COMPARED = 30
LEVEL_STEPS = (
    ("L0", "L1", "hidden constraints"),
    ("L1", "L2", "vagueness"),
    ("L2", "L3", "misdirection"),
)


class Pairing(NamedTuple):
    differences: dict[tuple[str, str], list[float]]
    matched: list[tuple[list[RunRow], list[RunRow]]]  # by task
    other_seeds: int  # tasks that both played, but on no shared seed


def _pair(first: Rows, second: Rows, across_levels: bool = False) -> Pairing:
    """Match runs by task and seed. A task with no seed in common is matched by its mean."""

    def task(row: RunRow) -> tuple[str, str]:
        return row.case, row.variant if across_levels else f"{row.variant} {row.level}"

    def score(rows: Rows) -> float:
        return mean(row.counted for row in rows)

    ours, theirs = grouped(first, task), grouped(second, task)
    differences, matched, other_seeds = {}, [], 0
    for key in sorted(ours.keys() & theirs.keys()):
        seeded = all(row.seed_digest for row in (*ours[key], *theirs[key]))
        instance = attrgetter("seed_digest" if seeded else "repeat")
        a, b = grouped(ours[key], instance), grouped(theirs[key], instance)
        if shared := sorted(a.keys() & b.keys()):
            pairs = [(a[seed], b[seed]) for seed in shared]
        else:
            other_seeds += seeded
            pairs = [(ours[key], theirs[key])]
            if len(a) == len(b):  # independent draws, so any fixed matching is a fair one
                pairs = list(zip(a.values(), b.values(), strict=True))
        differences[key] = [score(one) - score(other) for one, other in pairs]
        matched.append(([r for p, _ in pairs for r in p], [r for _, p in pairs for r in p]))
    return Pairing(differences, matched, other_seeds)


def _unmatched(rows: Rows, matched: Sequence[Rows]) -> list[str]:
    used = {row.run for side in matched for row in side}
    tasks = {(side[0].task, side[0].level) for side in matched}
    return sorted(
        {
            f"{row.task} at {row.level}"
            + (f", repeat {row.repeat}" if (row.task, row.level) in tasks else "")
            for row in rows
            if row.run not in used
        }
    )


def _differing(pairing: Pairing) -> list[str]:
    def conditions(rows: Rows) -> set[tuple[str, str]]:
        return {
            condition
            for row in rows
            if row.started
            for condition in (
                *row.conditions,
                ("provenance", row.provenance),
                ("earlier sight of the case", "yes" if row.exposure else "no"),
                *([(f"case {row.case}", row.case_digest[:12])] if row.case_digest else []),
            )
        }

    found: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for first, second in pairing.matched:
        a, b = conditions(first), conditions(second)
        for name in {name for name, _ in a ^ b}:
            for side, values in zip(found[name], (a, b), strict=True):
                side.update(value for key, value in values if key == name)
    lines = [
        f"{name}: {' / '.join(sorted(a))} against {' / '.join(sorted(b))}"
        for name, (a, b) in sorted(found.items())
        if a and b
    ]
    if pairing.other_seeds:
        lines.append(f"seeds: none in common on {pairing.other_seeds} of the shared tasks")
    return lines


def _conclude(one: Comparison, adjusted: float | None) -> Comparison:
    winner = None
    if one.difference is None:
        conclusion = "No winner: they share no task."
    elif not one.complete:
        conclusion = "No winner: some runs have no score."
    elif adjusted is None:
        conclusion = "No winner: too few runs to tell a difference from noise."
    elif adjusted >= ALPHA:
        conclusion = "No winner: the difference is within the noise."
    else:
        winner = one.a if one.difference > 0 else one.b
        scope = ", on these cases only" if one.interval_basis == "seeds" else ""
        conclusion = f"{winner} is better{scope}."
    update = {"adjusted_p_value": adjusted, "winner": winner, "conclusion": conclusion}
    return one.model_copy(update=update)


def _corrected(family: Sequence[Comparison]) -> list[Comparison]:
    adjusted = iter(statistics.holm([one.p_value for one in family if one.p_value is not None]))
    return [_conclude(one, None if one.p_value is None else next(adjusted)) for one in family]


def _measure(study: Study, first: Rows, second: Rows, complete: bool) -> Comparison:
    pairing = _pair(first, second)
    found = statistics.estimate(pairing.differences) if pairing.differences else None
    both = [*first, *second]
    levels = {row.level for row in both}
    same_loop = {row.kind for row in both} == {"model"}
    return Comparison(
        a=first[0].agent,
        b=second[0].agent,
        level=min(levels) if len(levels) == 1 else None,
        provenance="claimed" if any(r.provenance == "claimed" for r in both) else "observed",
        compares=study.compares if same_loop else "systems",
        difference=found and found.mean,
        interval=found and found.interval,
        standard_error=found and found.standard_error,
        interval_basis=found and found.basis,
        pairs=len(pairing.differences),
        paired_runs=sum(map(len, pairing.differences.values())),
        cases=len({case for case, _ in pairing.differences}),
        detectable=found and found.detectable(),
        p_value=found and found.p_value(),
        adjusted_p_value=None,
        complete=complete,
        winner=None,
        conclusion="",
        unmatched={
            "a": _unmatched(first, [a for a, _ in pairing.matched]),
            "b": _unmatched(second, [b for _, b in pairing.matched]),
        },
        differing_conditions=_differing(pairing),
    )


def _by_agent(study: Study, named: Sequence[str], level: str | None) -> dict[str, list[RunRow]]:
    if level and level not in (levels := {row.level for row in study.rows}):
        raise unknown("level", level, sorted(levels))
    agents = grouped((r for r in study.rows if level in (None, r.level)), lambda row: row.agent)
    for name in named:
        if name not in agents:
            raise unknown("agent", name, sorted(agents))
    return {name: agents[name] for name in named or sorted(agents)}


def compare(study: Study, agents: Sequence[str] = (), level: str | None = None) -> list[Comparison]:
    """Every pair of these agents, or of all, corrected together by Holm's method."""
    rows = _by_agent(study, agents, level)
    if not 2 <= len(rows) <= MAX_COMPARED:
        raise Invalid(f"A comparison takes 2 to {MAX_COMPARED} different agents, not {len(rows)}.")
    complete = study.complete
    pairs = itertools.combinations(rows.values(), 2)
    return _corrected([_measure(study, first, second, complete) for first, second in pairs])


def level_drops(study: Study) -> Iterator[LevelDrop]:
    for agent, rows in _by_agent(study, (), None).items():
        levels = grouped(rows, lambda row: row.level)
        for upper, lower, cause in LEVEL_STEPS:
            pairing = _pair(levels.get(upper, ()), levels.get(lower, ()), across_levels=True)
            if pairing.differences:
                found = statistics.estimate(pairing.differences)
                yield LevelDrop(
                    agent=agent,
                    upper=upper,
                    lower=lower,
                    cause=cause,
                    drop=found.mean,
                    interval=found.interval,
                    interval_basis=found.basis,
                    pairs=len(pairing.differences),
                )


Outcome = Literal["no_regression", "undecided", "regression"]
_SEVERITY: tuple[Outcome, ...] = ("no_regression", "undecided", "regression")


class Gate(Frozen):
    """In each comparison, `a` is the new campaign's agent and `b` the baseline's."""

    outcome: Outcome
    campaign: str
    baseline: str
    tolerance: float
    comparisons: list[Comparison]


def _judge(one: Comparison, tolerance: float) -> tuple[Outcome, str]:
    if one.difference is None or not one.complete:
        return "undecided", one.conclusion.replace("No winner", "Undecided")
    if one.difference >= -tolerance:
        return "no_regression", "No regression."
    if one.adjusted_p_value is None:
        return "undecided", "Undecided: it fell, and there are too few runs to tell why."
    if one.adjusted_p_value >= ALPHA:
        return "no_regression", "No regression shown: the fall is within the noise."
    return "regression", "Regression."


def gate(
    study: Study,
    baseline: Study,
    agents: Sequence[str] = (),
    level: str | None = None,
    tolerance: float = 0.0,
) -> Gate:
    """Has an agent's score fallen beyond the noise, and by more than `tolerance`?

    Agents are matched by name. `NEW=OLD` matches two names.
    """
    if not 0 <= tolerance < 1e6:
        raise Invalid(f"The tolerance is a score of 0 or more, such as 0.05: not {tolerance}.")
    now, before = _by_agent(study, (), level), _by_agent(baseline, (), level)
    names = [(name, name) for name in now if name in before]
    if agents:
        split = (name.partition("=")[::2] if name not in now else (name, name) for name in agents)
        names = [(new, old or new) for new, old in split]
        _by_agent(study, [new for new, _ in names], level)
        _by_agent(baseline, [old for _, old in names], level)
    if not names:
        raise Invalid("The two campaigns have no agent's name in common. Match them as NEW=OLD.")
    complete = study.complete and baseline.complete
    family = _corrected([_measure(study, now[new], before[old], complete) for new, old in names])
    judged = [_judge(one, tolerance) for one in family]
    return Gate(
        outcome=max((outcome for outcome, _ in judged), key=_SEVERITY.index),
        campaign=study.id,
        baseline=baseline.id,
        tolerance=tolerance,
        comparisons=[
            one.model_copy(update={"conclusion": words, "winner": None})
            for one, (_, words) in zip(family, judged, strict=True)
        ],
    )
