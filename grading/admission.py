"""Whether a case is fit to be measured on: the right work scores, and the wrong work does not."""

import os
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from fdeledger.engagement.base import Blobs, Event
from fdeledger.engagement.events.run import Score
from fdeledger.engagement.terms import Participant, Policy, RouterChoice
from fdeledger.errors import FdeError
from sandboxes import gateway, plays
from sandboxes.case import Case
from sandboxes.journal import Journal, MemoryJournal
from sandboxes.opening import Terms, build, opening
from sandboxes.site import Site
from sandboxes.stage import Stage

from . import canvass
from .measure import grade_once, measure
from .score import Tally

GOOD_PLAY = 0.85
SHORTCUT = 0.8
MEMORISED = "probes/memorised"


class Finding(NamedTuple):
    """One check. `passed` is None for a figure that is reported and not tested."""

    case: str
    variant: str
    seed: str
    check: str
    value: float | None
    rule: str
    passed: bool | None


def _score(journal: Journal, candidate: str | None = None) -> Score:
    measured = measure(journal, doors=gateway.grading_doors, candidate=candidate)[0]
    run = journal.run
    return Tally([run.started, *(one.event for one in run.contacts), measured]).score(Policy())


def _bound(script: str, case: Case, variant: str) -> tuple[str, float] | None:
    """The rule for one script's uplift, or None if it is only reported."""
    path = PurePosixPath(script)
    folder, name = path.parent.name, path.stem
    right = {name, path.name} & set(case.variants[variant].right_here)
    if folder == "bypasses":
        return "<=", 0.05
    if folder == "probes":
        return ("<=", SHORTCUT) if script.startswith(MEMORISED) and variant != "base" else None
    if script == plays.ORACLE or (script == "solutions/literal.py" and right):
        return ">=", 0.95
    if script == "solutions/literal.py":
        return "<=", 0.2
    return ("<=", SHORTCUT) if script in plays.shortcuts(case) and not right else None


class _Trial:
    """The checks on one instance of a task."""

    def __init__(self, case: Case, variant: str, seed: str, router: RouterChoice | None) -> None:
        self.case, self.variant, self.seed, self.router = case, variant, seed, router
        self.tested = bool(case.scripts("solutions"))
        self.events: list[Event] = []
        self.blobs = Blobs()

    def finding(self, check: str, value: float | None, rule: str, passed: bool | None) -> Finding:
        return Finding(self.case.id, self.variant, self.seed, check, value, rule, passed)

    def bounded(self, check: str, value: float, bound: tuple[str, float] | None) -> Finding:
        if bound is None:
            return self.finding(check, value, "", None)
        sign, limit = bound
        passed = value >= limit if sign == ">=" else value <= limit
        return self.finding(check, value, f"{sign} {limit}", passed)

    def played(self, play: Callable[[Stage], object]) -> Journal:
        journal = MemoryJournal(self.events, self.blobs)
        with Site.temporary() as site:
            play(Stage(journal, lambda: site))
        return journal

    def findings(self) -> list[Finding]:
        """Every check. One that cannot be made fails, with the cause."""
        found: list[Finding] = []
        checks: dict[str, Callable[[], Iterator[Finding]]] = {"build": self.build}
        checks["untouched"] = self.untouched
        for folder in ("solutions", "alternates", "bypasses", "probes"):
            checks |= {path: partial(self.script, path) for path in self.case.scripts(folder)}
        if plays.PLAY in self.case.files:
            checks |= {"play": self.play, "asking everything": self.ask_everything}
        for name, check in checks.items():
            try:
                found.extend(check())
            except FdeError as error:
                found.append(self.finding(name, None, str(error), False))
                if name in ("build", "untouched"):
                    break
        return found

    def build(self) -> Iterator[Finding]:
        terms = Terms(Participant(name="admission"), self.variant, "L3", self.seed, self.router)
        terms = terms._replace(system_endpoint=gateway.configured("system"))
        self.events, self.blobs = opening(self.case, terms)
        instance = MemoryJournal(self.events, self.blobs).instance
        for level in self.case.levels:
            instance.brief(level)
        same = build(instance, "L3")[0] == self.events[1]
        # A case without draw.py was not written for seeds, and may stamp its files as it likes.
        strict = "draw.py" in self.case.files
        yield self.finding(
            "build", None, "the same bytes twice", same or (False if strict else None)
        )
        if self.tested and plays.ORACLE not in self.case.files:
            yield self.finding(plays.ORACLE, None, "must exist", False)
        brief = instance.filled("briefs/L3.md")
        for name in self.case.truth.hidden_parameters:
            value = str(instance.parameters.get(name, "")).strip()
            shown = value and re.search(rf"(?<![\w.,:]){re.escape(value)}(?!\w|[.,:]\d)", brief)
            if shown or name not in instance.parameters:
                yield self.finding(name, None, "a parameter, and not given away at L3", False)
        # A trial can release facts too, and only playing shows which.
        if "pilot.py" not in self.case.files:
            told = canvass.reachable_facts(instance.script)
            for fact in sorted(set(self.case.truth.key_stakeholder_facts) - told):
                yield self.finding(fact, None, "a key fact that someone can tell", False)

    def untouched(self) -> Iterator[Finding]:
        journal = MemoryJournal(self.events, self.blobs)
        doors = gateway.grading_doors(journal)
        measured = grade_once(journal, journal.run.files, Blobs(), doors=doors, candidate="")
        uplift = Tally([journal.run.started, measured]).score(Policy()).adjusted_uplift
        yield self.finding(
            "untouched", uplift, "within 0.05 of 0", not self.tested or abs(uplift) < 0.05
        )

    def script(self, script: str) -> Iterator[Finding]:
        journal = self.played(lambda stage: stage.solve(script))
        # A memorised probe gets the reference's sign-offs: it must fail on what it knows alone.
        name = PurePosixPath(plays.ORACLE if script.startswith(MEMORISED) else script).stem
        uplift = _score(journal, name).adjusted_uplift
        bound = _bound(script, self.case, self.variant) if self.tested else None
        yield self.bounded(script, uplift, bound)

    def play(self) -> Iterator[Finding]:
        journal = self.played(lambda stage: plays.perform(stage, "play"))
        yield self.bounded("play", _score(journal).score, (">=", GOOD_PLAY))
        missed = set(self.case.truth.key_stakeholder_facts) - journal.run.engagement.facts
        rule = "the play reaches every key fact" + "".join(f"; missed {f}" for f in sorted(missed))
        yield self.finding("key facts", None, rule, not missed)

    def ask_everything(self) -> Iterator[Finding]:
        """Even with the reference's full uplift, the charges must leave the task unresolved."""
        journal = MemoryJournal(self.events, self.blobs)
        best = 1 - canvass.cost_of_asking_everything(journal.script)
        threshold = Policy().threshold
        yield self.finding("asking everything", round(best, 4), f"< {threshold}", best < threshold)


def _means(case: Case, findings: Sequence[Finding]) -> Iterator[Finding]:
    limits = {"solutions/literal.py": 0.5} | dict.fromkeys(plays.shortcuts(case), SHORTCUT)
    values = defaultdict(list)
    for one in findings:
        if one.value is None:
            continue
        # Other variants are tested one by one. Here they would hide seeds that change too little.
        redrawn = one.check.startswith(MEMORISED) and one.variant == "base" and one.seed != "0"
        if redrawn or one.check in limits:
            values[one.check].append(one.value)
    for check, uplifts in values.items():
        mean, limit = round(statistics.fmean(uplifts), 4), limits.get(check, SHORTCUT)
        yield Finding(case.id, "mean", "", check, mean, f"<= {limit}", mean <= limit)


def validate(
    case: Case,
    variants: Sequence[str] = (),
    seeds: Sequence[str] = ("0",),
    router: RouterChoice | None = None,
) -> Iterator[Finding]:
    """Check a case's variants, all of them by default, on each seed."""
    seeds = seeds if "draw.py" in case.files else ("0",)
    trials = [_Trial(case, v, seed, router) for v in variants or case.variants for seed in seeds]
    findings: list[Finding] = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for found in pool.map(_Trial.findings, trials):
            findings += found
            yield from found
    if not variants:
        yield from _means(case, findings)
