"""Where reports read from: the live ledger, or a bundle. Importing this loads no database code."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Protocol

from fdeledger.engagement.base import Event
from fdeledger.engagement.record import Record
from fdeledger.tlog.notes import Checkpoint


class Source(Protocol):
    @property
    def org(self) -> str: ...

    def streams(self, *first_events: type[Event]) -> list[str]:
        """The streams that begin with one of these events; with none given, all."""

    def read(self, stream: str) -> Iterator[Record]:
        """A stream, checked against its chain. One that is not here reads as empty."""

    def fetch(self, digests: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Those of these blobs that are here, in any order."""

    def checkpoint(self) -> tuple[str, str] | None:
        """The signed note and its verifier key, if anything is sealed."""


class LedgerSource:
    """The live ledger: as it stands, or as the checkpoint of size `as_of` sealed it."""

    def __init__(self, org: str, as_of: int | None = None) -> None:
        from fdeledger.ledger import blobs, log, store

        self.org, self.as_of = org, as_of
        self._blobs, self._log, self._store = blobs, log, store
        self._note = None if as_of is None else log.checkpoint_at(org, as_of)
        self._ends = None if as_of is None else log.sealed_heads(org, as_of)

    def streams(self, *first_events: type[Event]) -> list[str]:
        found = self._store.streams(self.org, *first_events)
        return [stream for stream in found if self._ends is None or stream in self._ends]

    def read(self, stream: str) -> Iterator[Record]:
        records = self._store.read(self.org, stream)
        return records if self._ends is None else islice(records, self._ends.get(stream, 0))

    def fetch(self, digests: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        return self._blobs.each(self.org, digests)

    def checkpoint(self) -> tuple[str, str] | None:
        note = self._note or self._log.latest(self.org)
        return (note, str(self._log.key_at(self.org, Checkpoint.of(note).size))) if note else None


@contextmanager
def open_bundle(path: Path) -> Iterator[Source]:
    """A bundle, as a ZIP file or unpacked. Raises `Tampered` if it contradicts itself.

    Who signed it is not judged here: that takes a key from elsewhere, and `verify`.
    """
    from .bundles.reading import checked

    with checked(path) as source:
        yield source
