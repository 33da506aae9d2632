"""A run's record as the world sees it. Admission keeps it in memory, a real run in the ledger."""

import copy
import functools
import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

from pydantic import TypeAdapter

from fdeledger.engagement.base import Blobs, Event
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.record import Head, Key, Record, encode
from fdeledger.engagement.run import Run
from fdeledger.engagement.script import Script
from fdeledger.errors import NotFound, Tampered

from .case import Case, Fetch
from .instance import Instance

T = TypeVar("T")

_adapter: Callable[[Any], TypeAdapter[Any]] = functools.cache(TypeAdapter)
_CACHED = 64
_scripts: dict[str, Script] = {}
_cases: dict[tuple[str, str], Case] = {}


def _readable(data: bytes | None) -> str:
    return "[erased]" if data is None else data.decode(errors="replace")


class Journal:
    """A run and its blobs, read-only. Subclasses say where new events go."""

    def __init__(self, run: Run, fetch: Fetch) -> None:
        self.run, self.fetch = run, fetch
        # Doors answer on threads. Hold this from reading the state to recording what follows.
        self.lock = threading.RLock()

    def record(
        self, events: Sequence[Event], blobs: Mapping[str, bytes], key: Key | None = None
    ) -> Record:
        """Add events, all or nothing, and give the last one's record."""
        with self.lock:
            records = self._store(events, blobs, key)
            for record in records:
                self.run.apply(record)
            return records[-1]

    def lent(self) -> "Journal":
        """This journal under a lock of its own, for doors that the lock's holder is waiting on."""
        borrowed = copy.copy(self)
        borrowed.lock = threading.RLock()
        return borrowed

    def recall(self, key: Key | None) -> Record | None:
        """What an earlier request with this idempotency key recorded, if there was one."""
        return None

    def _store(
        self, events: Sequence[Event], blobs: Mapping[str, bytes], key: Key | None
    ) -> list[Record]:
        raise NotImplementedError("this journal is read-only")

    def _stored(self, name: str) -> bytes | None:
        return dict(self.fetch([name])).get(name)

    def blob(self, name: str) -> bytes:
        if (data := self._stored(name)) is None:
            raise NotFound(f"Blob {name} was erased or left out.")
        return data

    def text(self, name: str) -> str:
        """A blob for people to read, or a word on why it is not there."""
        return _readable(self._stored(name))

    def texts(self, names: Sequence[str]) -> dict[str, str]:
        """The `text` of many blobs, fetched together."""
        stored = dict(self.fetch(names))
        return {name: _readable(stored.get(name)) for name in names}

    def parsed(self, name: str, shape: type[T]) -> T:
        """A blob that we wrote as JSON. In a stranger's bundle, it could be anything."""
        try:
            value: T = _adapter(shape).validate_python(json.loads(self.blob(name)))
        except (ValueError, RecursionError):
            raise Tampered(f"The blob {name} is not what its event says that it is.") from None
        return value

    @property
    def parameters(self) -> dict[str, Any]:
        """As they were drawn for this run."""
        return self.parsed(self.run.started.parameters, dict[str, Any])

    @property
    def script(self) -> Script:
        name = self.run.started.script
        script = _scripts.get(name)
        if script is None:
            if len(_scripts) >= 8 * _CACHED:
                _scripts.clear()
            script = _scripts[name] = self.parsed(name, Script)
        return script

    @functools.cached_property
    def instance(self) -> Instance:
        started = self.run.started
        pin = started.task.case, started.task.case_digest
        case = _cases.get(pin)
        if case is None:
            if len(_cases) >= _CACHED:
                _cases.clear()
            case = _cases[pin] = Case.from_blobs(*pin, self.fetch)
        return Instance(case, started.task.variant, self.parameters)


class MemoryJournal(Journal):
    """A run that is played and thrown away."""

    def __init__(self, events: Sequence[Event], blobs: Mapping[str, bytes]) -> None:
        assert isinstance(events[0], RunStarted)
        self.blobs = Blobs(blobs)
        self.records: list[Record] = []
        super().__init__(Run.fold(self._store(events, {}, None)), self._fetch)

    def _fetch(self, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        return ((name, self.blobs[name]) for name in names if name in self.blobs)

    def _store(
        self, events: Sequence[Event], blobs: Mapping[str, bytes], key: Key | None
    ) -> list[Record]:
        self.blobs.update(blobs)
        for event in events:
            head = self.records[-1].head if self.records else Head("", "")
            self.records.append(encode(head, event, "", datetime.now(UTC).isoformat())[0])
        return self.records[-len(events) :]
