"""An organisation's own cases. Each has a stream, with one event for each version."""

from collections.abc import Iterator
from typing import Literal

from ..base import BlobRef, Digest, Event, Level, refs


class CaseAdded(Event):
    milestone = True

    type: Literal["case.added.v1"] = "case.added.v1"
    case: str
    case_digest: Digest
    title: str
    sector: str | None
    variants: tuple[str, ...]
    levels: tuple[Level, ...]

    def blobs(self) -> Iterator[BlobRef]:
        return refs("case", self.case_digest)
