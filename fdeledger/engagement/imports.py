"""An import, folded from its records. It stands as a campaign whose results are all claimed."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..errors import NotFound
from .events.imports import ClaimRegraded, ImportRegistered, ResultClaimed
from .record import Head, Record

# A claimed run has no stream. Its id is its import's, with its event's number as the last group.
_SHARED = 24


def run_id(import_id: str, seq: int) -> str:
    return f"{import_id[:_SHARED]}{seq:012d}"


def import_prefix(run: str) -> str:
    """How the id of the import that holds this run would begin."""
    return run[:_SHARED]


@dataclass
class ClaimedRun:
    id: str
    seq: int
    claim: ResultClaimed
    regradings: list[tuple[int, ClaimRegraded]] = field(default_factory=list)  # with their seq

    @property
    def sector(self) -> str | None:
        return self.claim.sector or next((one.sector for _, one in self.regradings), None)


@dataclass
class Import:
    head: Head
    registered: ImportRegistered
    registered_at: str
    runs: dict[str, ClaimedRun] = field(default_factory=dict)

    @classmethod
    def fold(cls, records: Iterable[Record]) -> "Import":
        records = iter(records)
        first = next(records, None)
        if first is None or not isinstance(first.event, ImportRegistered):
            raise NotFound("There is no such import.")
        folded = cls(first.head, first.event, first.at)
        for record in records:
            folded.apply(record)
        return folded

    @property
    def id(self) -> str:
        return self.head.stream

    def apply(self, record: Record) -> None:
        self.head = record.head
        match event := record.event:
            case ResultClaimed():
                run = run_id(self.id, record.seq)
                self.runs[run] = ClaimedRun(run, record.seq, event)
            case ClaimRegraded() if event.run in self.runs:
                self.runs[event.run].regradings.append((record.seq, event))
