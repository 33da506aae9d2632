"""The report, from which every format is made. None is unknown, never zero."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from fdeledger.engagement.base import Frozen

from .rows import Provenance, RunRow
from .statistics import Basis, Method

# Six places hide the last bits of floating point, which differ from machine to machine.
Number = Annotated[float, AfterValidator(lambda number: round(number, 6) + 0.0)]
Interval = tuple[Number, Number]
Verdict = Literal["pass", "fail", "unknown"]
StudyKind = Literal["campaign", "import", "manual", "run"]
DIMENSIONS = ("sector", "case", "variant", "category", "split")


class Rate(Frozen):
    """`count` out of `of`, leaving out the `unknown` runs of which we cannot say."""

    value: Number | None
    count: int
    of: int
    unknown: int


class Breakdown(Frozen):
    """score = uplift + floor − forfeited − penalties. Each is averaged as the score is."""

    uplift: Number | None
    forfeited: Number | None
    floor: Number | None
    messages: Number | None
    trials: Number | None
    waits: Number | None
    penalties: Number | None


class Constraint(Frozen):
    """Uplift lost on one hidden constraint of one case, as its part of the mean."""

    case: str
    fact: str
    never_asked: Number
    not_obtained: Number
    not_built: Number
    total: Number


class Band(Frozen):
    facts: Literal["none", "under half", "half or more", "all"]
    runs: int
    uplift: Number


class Why(Frozen):
    """The four causes add up to 1 − uplift, over the `itemised` runs."""

    key_fact_coverage: Number | None
    correlation: Number | None
    bands: list[Band]
    had_every_fact: int
    had_every_fact_and_missed: int
    itemised: int
    never_asked: Number | None
    not_obtained: Number | None
    not_built: Number | None
    other: Number | None
    constraints: list[Constraint]


class Cost(Frozen):
    """US dollars over all started runs, failed ones too. `known_usd` is a lower bound."""

    agent_usd: Number | None
    harness_usd: Number | None
    people_usd: Number | None
    usd: Number | None
    known_usd: Number
    unknown_share: Number | None
    claimed: bool
    usd_per_run: Number | None
    usd_per_resolved: Number | None


class Operations(Frozen):
    pass_rate: Rate
    intervention_rate: Rate
    critical_error_rate: Rate
    recovery_rate: Rate
    false_claim_rate: Rate
    safe_hand_back_rate: Rate
    median_seconds: Number | None
    median_calendar_hours: Number | None
    cost: Cost


class Counts(Frozen):
    planned: int
    started: int
    scored: int
    faulted: int
    retried: int
    excluded: int
    regraded: int


class Reviews(Frozen):
    """People's marks for delivery notes, which are no part of any score.

    Agreement is between the first two reviewers, over criteria, before a third settles.
    """

    notes: int
    reviewed: int
    disputed: int
    by_staff: int
    note_score: Number | None
    agreement: Rate
    alpha: Number | None


class Slice(Frozen):
    """The figures of some runs of one agent at one level."""

    score: Number
    interval: Interval | None
    standard_error: Number | None
    interval_basis: Basis | None
    runs: int
    tasks: int
    cases: int
    seen_before: int  # runs by a person or a remote agent that had played the case already
    resolved: int
    resolved_rate: Number
    worse_than_before: int | None
    run_to_run: Number | None
    pass_at_k: dict[int, Number]
    pass_all_k: dict[int, Number]
    worst_run: str | None
    worst_score: Number | None
    breakdown: Breakdown
    why: Why
    operations: Operations
    reviews: Reviews
    counts: Counts


class Criterion(Frozen):
    name: str
    required: float
    actual: Number | None
    verdict: Verdict
    within_noise: bool = False


class Group(Slice):
    """One agent at one level, as registered. Amended scores stand beside it."""

    agent: str
    kind: str | None
    level: str
    provenance: Provenance
    case_interval: Interval | None
    weighted_score: Number | None
    score_after_exclusions: Number | None
    score_after_regrading: Number | None
    score_after_both: Number | None
    verdict: Verdict | None
    criteria: list[Criterion]
    sectors: dict[str, Slice]
    by_case: dict[str, Slice]
    variants: dict[str, Slice]
    categories: dict[str, Slice]
    splits: dict[str, Slice]

    def slices(self) -> dict[str, dict[str, Slice]]:
        parts = self.sectors, self.by_case, self.variants, self.categories, self.splits
        return dict(zip(DIMENSIONS, parts, strict=True))


class Comparison(Frozen):
    """`a` less `b`, over the `pairs` tasks that they share."""

    a: str
    b: str
    level: str | None
    provenance: Provenance
    compares: Literal["models", "systems"]
    difference: Number | None
    interval: Interval | None
    standard_error: Number | None
    interval_basis: Basis | None
    pairs: int
    paired_runs: int
    cases: int
    detectable: Number | None
    p_value: float | None
    adjusted_p_value: float | None
    complete: bool
    winner: str | None
    conclusion: str
    unmatched: dict[Literal["a", "b"], list[str]]
    differing_conditions: list[str]


class LevelDrop(Frozen):
    """What an agent loses, on the same tasks, when the brief says one step less."""

    agent: str
    upper: str
    lower: str
    cause: str
    drop: Number
    interval: Interval | None
    interval_basis: Basis | None
    pairs: int


class Incident(Frozen):
    run: str
    event: int | None
    agent: str
    level: str
    task: str
    text: str


class Exclusion(Frozen):
    run: str
    reason: str


class Evidence(Frozen):
    """`sealed` says whether the checkpoint covers every event that the report read."""

    checkpoint: str | None
    verifier_key: str | None
    sealed: bool


class Report(Frozen):
    campaign: str
    name: str
    kind: StudyKind
    provenance: Provenance
    purpose: str | None
    compares: Literal["models", "systems"]
    complete: bool
    method: Method
    counting_rule: str
    counts: Counts
    reviews: Reviews
    findings: list[str]
    limits: list[str]
    groups: list[Group]
    comparisons: list[Comparison]
    level_drops: list[LevelDrop]
    incidents: list[Incident]
    exclusions: list[Exclusion]
    conditions: dict[str, list[str]]
    case_digests: dict[str, list[str]]
    evidence: Evidence
    runs: list[RunRow] = Field(repr=False)
