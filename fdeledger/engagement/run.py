"""A run, folded from its records."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..errors import NotFound
from .events.contact import Contact, InboxRead, MessageExchanged, TrialRun, Waited
from .events.model import ModelCalled
from .events.run import Faulted, Measured, RunStarted, Scored, Submitted
from .events.system import Changes, CommandRun, SystemChanged, Tree
from .record import Head, Record
from .state import Engagement, evolve

Status = Literal["running", "grading", "fault", "scored", "limit", "left"]


class Logged(NamedTuple):
    """A contact, and how things stood just before it."""

    seq: int
    at: str
    event: Contact
    before: Engagement
    service_log_bytes: dict[str, int]


class Grading(NamedTuple):
    seq: int
    measured: Measured
    scored: Scored


def apply_changes(tree: Tree, changes: Changes) -> None:
    for path, entry in changes.items():
        if entry is None:
            tree.pop(path, None)
        else:
            tree[path] = entry


@dataclass
class Run:
    """Changed in place by `apply`, so that a late event costs no more than an early one."""

    head: Head
    started: RunStarted
    started_at: str
    engagement: Engagement = field(default_factory=Engagement)
    files: Tree = field(default_factory=dict)
    first_files: Tree = field(default_factory=dict)  # the world as it was built
    changed_at: int = 0  # the event that last changed `files`
    has_run_anything: bool = False  # so that a live folder has existed
    contacts: list[Logged] = field(default_factory=list)
    model_calls: list[ModelCalled] = field(default_factory=list)
    faults: list[Faulted] = field(default_factory=list)
    submitted: Submitted | None = None
    measured: Measured | None = None
    gradings: list[Grading] = field(default_factory=list)
    _log_bytes: dict[str, int] = field(default_factory=dict)
    _faults_before_end: int = 0

    @classmethod
    def fold(cls, records: Iterable[Record]) -> "Run":
        records = iter(records)
        first = next(records, None)
        if first is None or not isinstance(first.event, RunStarted):
            raise NotFound("There is no such run.")
        run = cls(first.head, first.event, first.at)
        for record in records:
            run.apply(record)
        return run

    @property
    def id(self) -> str:
        return self.head.stream

    @property
    def status(self) -> Status:
        if self.submitted is None:
            return "running"
        if not self.gradings:
            return "fault" if len(self.faults) > self._faults_before_end else "grading"
        return "scored" if self.submitted.ending == "submitted" else self.submitted.ending

    def apply(self, record: Record) -> None:
        self.head = record.head
        match event := record.event:
            case SystemChanged():
                self._change(event)
                self.changed_at = record.seq
            case CommandRun():
                self.has_run_anything = True
            case MessageExchanged() | InboxRead() | Waited() | TrialRun():
                before = self.engagement
                self.contacts.append(Logged(record.seq, record.at, event, before, self._log_bytes))
                self.engagement = evolve(before, event)
                self.has_run_anything |= isinstance(event, TrialRun)
            case ModelCalled():
                self.model_calls.append(event)
            case Faulted():
                self.faults.append(event)
            case Submitted():
                self.submitted, self._faults_before_end = event, len(self.faults)
            case Measured():
                self.measured = event
            case Scored() if self.measured:
                self.gradings.append(Grading(record.seq, self.measured, event))

    def _change(self, event: SystemChanged) -> None:
        apply_changes(self.files, event.changes)
        if event.by == "world":
            apply_changes(self.first_files, event.changes)
        for path, entry in event.changes.items():
            if path.startswith("logs/"):
                service = path.removeprefix("logs/").removesuffix(".jsonl")
                self._log_bytes = {**self._log_bytes, service: entry.size if entry else 0}
