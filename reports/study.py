"""What one report is about: a campaign, an import, or the runs played outside any campaign."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.imports import ImportRegistered
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.imports import ClaimedRun, Import
from fdeledger.engagement.plan import Plan
from fdeledger.engagement.run import Run
from fdeledger.engagement.terms import Policy
from fdeledger.errors import Invalid, NotFound, unknown
from grading.score import counted

from . import rows as run_rows
from .model import StudyKind
from .rows import RunRow
from .source import Source

MANUAL = "manual"
# Rows that are known to be up to date, by run. The others are folded from their events.
Known = Mapping[str, RunRow]


@dataclass(frozen=True)
class Study:
    id: str
    name: str
    kind: StudyKind
    rows: list[RunRow]
    plan: Plan | None = None
    policy: Policy = field(default_factory=Policy)
    last_event: int | None = None  # of its own stream

    @property
    def complete(self) -> bool:
        return all(row.scored for row in self.rows)

    @property
    def compares(self) -> Literal["models", "systems"]:
        return self.plan.compares if self.plan else "systems"


def _claimed(imported: Import, run: ClaimedRun) -> RunRow:
    claim, policy = run.claim, imported.registered.policy
    if claim.score is None:
        counts_as = counted(0.0, claim.charges or 0.0, policy)
    elif claim.adjusted_uplift is None or claim.charges is None:
        counts_as = claim.score
    else:
        counts_as = counted(claim.adjusted_uplift, claim.charges, policy)
    shared = {name: value for name, value in claim if name in RunRow.model_fields}
    row = shared | (claim.penalties.model_dump(exclude={"total"}) if claim.penalties else {})
    if run.regradings:
        again = run.regradings[-1][1].result
        row["regraded_counted"] = counted(again.adjusted_uplift, again.penalties.total, policy)
        row["regraded_incidents"] = again.incidents
        row["later_incidents"] = [(seq, one.measured.incidents) for seq, one in run.regradings]
    return RunRow.model_validate(
        row
        | {
            "run": run.id,
            "campaign": imported.id,
            "provenance": "claimed",
            "sector": run.sector,
            "status": "ungraded" if claim.score is None else "scored",
            "penalties": claim.charges,
            "charges": (),
            "counted": round(counts_as, 10),
            "resolved": claim.resolved(policy),
            "regradings": len(run.regradings),
            "agent_usd": claim.usd,
            "usd_claimed": claim.usd is not None,
            "policy": policy.digest,
            "threshold": policy.threshold,
            "scored_event": run.seq,
            "last_event": run.regradings[-1][0] if run.regradings else run.seq,
        }
    )


def claimed_rows(imported: Import) -> list[RunRow]:
    return [_claimed(imported, run) for run in imported.runs.values()]


def campaign_rows(source: Source, campaign: Campaign, known: Known) -> Iterator[RunRow]:
    """A row for every planned run, started or not."""
    started = set(source.streams(RunStarted))
    for run, slot in campaign.slots.items():
        row = known.get(run) or (run_rows.observed(source.read(run)) if run in started else None)
        yield run_rows.in_campaign(campaign, row or run_rows.planned(campaign, slot))


def manual_rows(source: Source, known: Known) -> list[RunRow]:
    """The runs that no campaign here has planned, oldest first. Practice never counts."""
    loose = set(source.streams(RunStarted))
    for stream in source.streams(CampaignRegistered):
        loose -= Campaign.fold(source.read(stream)).slots.keys()
    found = (known.get(run) or run_rows.observed(source.read(run)) for run in loose)
    counting = (row for row in found if row and not row.practice)
    return sorted(counting, key=lambda row: (row.started_at or "", row.run))


def resolve(streams: Collection[str], what: str, given: str) -> str:
    """The stream with this id, or the only one whose id starts so."""
    prefix = given.strip().lower()
    found = [stream for stream in streams if prefix and stream.startswith(prefix)]
    if len(found) > 1:
        raise Invalid(f"More than one {what} starts with {given!r}. Give more of its id.")
    if not found:
        more = [f"and {len(streams) - 10} more"] * (len(streams) > 10)
        raise unknown(what, given, [*sorted(streams)[:10], *more])
    return found[0]


def registered(source: Source) -> list[str]:
    """The ids of all campaigns and imports."""
    return list(source.streams(CampaignRegistered, ImportRegistered))


def _manual(rows: list[RunRow]) -> Study:
    if not rows:
        raise NotFound(
            "There are no runs to report on; practice runs never count. Try `fdeledger demo`, "
            "`fdeledger campaign run PLAN.toml` or `fdeledger import PATH`."
        )
    return Study(MANUAL, "Runs outside any campaign", "manual", rows)


def load(source: Source, given: str | None = None, known: Known | None = None) -> Study:
    """A campaign or an import by its id or the start of it, or MANUAL. By default, the newest."""
    known = known or {}
    # A run's bundle carries its campaign's plan, but the other runs are not missing from it.
    subject = getattr(source, "subject", None)
    if subject and subject in source.streams(RunStarted):
        row = run_rows.observed(source.read(subject))
        if row is None or row.practice:
            raise NotFound("This is a practice run, which never counts. `fdeledger show` reads it.")
        policy = Run.fold(source.read(subject)).started.policy
        return Study(subject, f"{row.agent} on {row.task}", "run", [row], policy=policy)
    if given == MANUAL:
        return _manual(manual_rows(source, known))
    if given is None:
        loose = manual_rows(source, known)
        dated = [(next(source.read(stream)).at, stream) for stream in registered(source)]
        if not dated or (loose and (loose[-1].started_at or "") > max(dated)[0]):
            return _manual(loose)
        given = max(dated)[1]
    stream = resolve(registered(source), "campaign", given)
    if stream in source.streams(ImportRegistered):
        imported = Import.fold(source.read(stream))
        name, policy = imported.registered.name, imported.registered.policy
        rows = claimed_rows(imported)
        return Study(stream, name, "import", rows, None, policy, imported.head.seq)
    campaign = Campaign.fold(source.read(stream))
    plan, rows = campaign.plan, list(campaign_rows(source, campaign, known))
    return Study(stream, plan.name, "campaign", rows, plan, plan.policy, campaign.head.seq)


class Texts(dict[str, str]):
    """Blobs for people to read, fetched together."""

    def __init__(self, source: Source, digests: Iterable[str | None]) -> None:
        fetched = source.fetch({name for name in digests if name})
        super().__init__((name, data.decode(errors="replace")) for name, data in fetched)

    def __missing__(self, name: str) -> str:
        return "[erased or left out]"
