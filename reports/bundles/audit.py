"""Holding streams against the log and their plans. A bundle and the ledger get the same checks."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Protocol

from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.campaign import CampaignRegistered
from fdeledger.engagement.events.imports import ImportRegistered
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.record import Record
from fdeledger.errors import Tampered
from fdeledger.tlog.leaves import kind_of

from . import conduct
from .conduct import wrong
from .history import History
from .layout import Contents
from .verdict import CampaignFinding, RunFinding, Verdict, count, some


class Evidence(Protocol):
    def read(self, stream: str) -> Iterator[Record]: ...

    def check_contents(self, stream: str, contents: Contents) -> None:
        """That all is there, unchanged, that the stream's events refer to."""

    def check_unsealed(self, record: Record) -> None:
        """Judge an event that lies beyond its stream's last leaf."""


class Audit:
    def __init__(self, evidence: Evidence, history: History, verdict: Verdict) -> None:
        self._evidence, self._history, self._verdict = evidence, history, verdict
        self.seen: set[str] = set()
        self.campaigns: dict[str, Campaign] = {}
        self._runs: dict[str, RunFinding] = {}
        self._erased: list[str] = []
        self._tally: Counter[str] = Counter()

    def stream(self, stream: str) -> None:
        """Check one stream, once. A problem with it does not stop the next from being checked."""
        if stream in self.seen:
            return
        self.seen.add(stream)
        with self._verdict.noting_problems():
            contents = Contents()
            records = conduct.started_once(self._held_to_leaves(stream, contents.add))
            first = next(records)
            match first.event:
                case RunStarted():
                    self._run(first, first.event, records)
                case CampaignRegistered():
                    self.campaigns[stream] = conduct.follow_campaign(first, records)
                case ImportRegistered():
                    self._tally["claims"] += conduct.follow_import(first, records)
                case _:
                    deque(records, 0)
            self._evidence.check_contents(stream, contents)
            if contents.erased:
                self._erased.append(stream)

    def _held_to_leaves(self, stream: str, also: Callable[[Record], None]) -> Iterator[Record]:
        """Every leaf must match, not only the last: or a rewritten run could be sealed again."""
        sealed = self._history.of(stream)
        links, end = (sealed.links or {}, sealed.seq) if sealed else ({}, 0)
        seq = 0
        for record in self._evidence.read(stream):
            seq = record.seq
            if seq == 1 and sealed and sealed.kind != kind_of(record.event.type):
                raise wrong(record, f"the log passes this stream off as a {sealed.kind}")
            if links.get(seq, record.link) != record.link:
                raise wrong(record, "the events up to here are not those that were sealed")
            if seq > end:
                self._evidence.check_unsealed(record)
            also(record)
            yield record
        self._verdict.events += seq
        if seq == 0:
            raise Tampered(f"Stream {stream} has no events here.")
        if seq < end:
            raise Tampered(f"Stream {stream} ends at event {seq}, but {end} were sealed.")

    def _campaign(self, stream: str) -> Campaign | None:
        if stream not in self.seen:
            first = next(self._evidence.read(stream), None)
            if first and isinstance(first.event, CampaignRegistered):
                self.stream(stream)
        return self.campaigns.get(stream)

    def _run(self, first: Record, started: RunStarted, later: Iterator[Record]) -> None:
        run, found = first.stream, conduct.RunConduct(started)
        found.follow(chain([first], later))
        if started.campaign is not None:
            if (campaign := self._campaign(started.campaign)) is None:
                raise wrong(first, "the campaign that it names is not here, or is not sound")
            found.check_against(campaign, run)
            own, plan = self._history.of(run), self._history.of(campaign.id)
            if own and not (plan and plan.first_leaf < own.first_leaf):
                raise wrong(first, "the run was sealed before the plan that it claims to follow")
        self._tally.update(
            faults=found.faults,
            interventions=found.interventions,
            gradings=len(found.scores),
            regraded=len(found.scores) > 1,
            practice=started.practice,
        )
        self._runs[run] = RunFinding(
            run=run,
            campaign=started.campaign,
            agent=started.participant.name,
            task=started.task.id,
            level=started.level,
            score=found.scores[0] if found.scores else None,
        )
        self._verdict.runs.append(self._runs[run])

    def account(self, campaign: Campaign) -> None:
        """Every planned run is here, or has left no trace in the log."""
        no_shows = set(campaign.closed.no_shows) if campaign.closed else None
        started = scored = 0
        self._tally["faults"] += sum(map(len, campaign.start_faults.values()))
        for run in campaign.slots:
            with self._verdict.noting_problems():
                if run not in self.seen and self._history.of(run):
                    raise Tampered(f"The planned run {run} was started, and has been left out.")
                if no_shows is not None and (run in no_shows) == (run in self.seen):
                    fact = "was started" if run in self.seen else "is not here"
                    raise Tampered(f"The planned run {run} {fact}, but the close says otherwise.")
                if finding := self._runs.get(run):
                    if finding.campaign != campaign.id:
                        raise Tampered(f"The planned run {run} disowns its campaign.")
                    started, scored = started + 1, scored + (finding.score is not None)
                elif run in self.seen and not self._verdict.problems:
                    raise Tampered(f"Something that is not a run stands in the place of {run}.")
        self._verdict.campaigns.append(
            CampaignFinding(
                campaign=campaign.id,
                name=campaign.plan.name,
                closed=campaign.closed is not None,
                planned=campaign.plan.size,
                scored=scored,
                unscored=started - scored,
                not_started=campaign.plan.size - started,
                excluded=len(campaign.excluded),
            )
        )

    def sum_up(self) -> None:
        verdict, tally = self._verdict, self._tally
        if verdict.problems:
            return
        verdict.proved.append(
            f"{count(verdict.events, 'event')} in {count(len(self.seen), 'stream')}: the chains "
            "are whole, and agree with every leaf that seals them."
        )
        if tally["gradings"]:
            gradings = count(tally["gradings"], "score")
            verdict.proved.append(f"{gradings} recomputed from the events: each is as recorded.")
        for one in verdict.campaigns:
            verdict.proved.append(
                f"Campaign {one.name!r} is accounted for, on the terms sealed before its runs: "
                f"{one.planned:,} planned, {one.scored:,} scored, {one.unscored:,} started with "
                f"no score, {one.not_started:,} not started."
            )
            if not one.closed:
                verdict.notes.append(f"Campaign {one.name!r} has not closed: more may follow.")
        tally["excluded"] = sum(one.excluded for one in verdict.campaigns)
        tally["unplanned"] = sum(one.campaign is None for one in verdict.runs)
        cautions = {
            "unplanned": "Runs that no plan registered, which may be the best of many",
            "practice": "Practice runs",
            "excluded": "Runs excluded after the fact, which the headline still counts",
            "regraded": "Runs graded again, whose first grading is the one shown",
            "faults": "Harness faults, after which a step was tried again",
            "interventions": "Times that a person helped an agent",
            "claims": "Imported results, which are claims and cannot be recomputed",
        }
        verdict.notes += [f"{text}: {tally[n]:,}." for n, text in cautions.items() if tally[n]]
        if self._erased:
            verdict.notes.append(
                f"Blobs were erased, by a recorded act, from {some(self._erased)}. The scores "
                "still hold, but the steps that read those blobs can no longer be re-executed."
            )
