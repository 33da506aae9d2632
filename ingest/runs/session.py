"""Opening a run from the ledger: to read it, or to act on it under its lease."""

import functools
import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

from fdeledger.engagement.base import Blobs, Event, digest
from fdeledger.engagement.events.run import Faulted
from fdeledger.engagement.record import Head, Key, Record
from fdeledger.engagement.run import Run
from fdeledger.errors import Conflict, Forbidden, HarnessFault, Invalid, NotFound
from fdeledger.ledger import blobs as blob_store
from fdeledger.ledger import store
from fdeledger.ledger.lease import lease
from sandboxes.journal import Journal
from sandboxes.site import Site
from sandboxes.stage import Stage

_CACHED_RUNS = 256
# Folded runs, so that each request reads only the events since the last. A run is taken out
# while it is in use, and so is never shared between threads.
_runs: dict[tuple[str, str], Run] = {}
_runs_lock = threading.Lock()


class Caller(NamedTuple):
    """Who acts, as events record it. Doors check what the caller may do."""

    org: str
    actor: str


def request_key(name: str | None, *request: object) -> Key | None:
    """An idempotency key, tied to the request that it came with."""
    return None if name is None else Key(name, digest(json.dumps(request).encode()))


@contextmanager
def _folded(org: str, run_id: str, using: store.Connection | None) -> Iterator[Run]:
    with _runs_lock:
        run = _runs.pop((org, run_id), None)
    if run is None:
        run = Run.fold(store.read_after(Head(org, run_id), using))
    else:
        for record in store.read_after(run.head, using):
            run.apply(record)
    try:
        yield run
    except (Invalid, NotFound, Forbidden):
        _keep(run)  # a refusal changes nothing; after any other error the run is read afresh
        raise
    _keep(run)


def _keep(run: Run) -> None:
    with _runs_lock:
        _runs[run.head.org, run.id] = run
        if len(_runs) > _CACHED_RUNS:
            del _runs[next(iter(_runs))]


@contextmanager
def reading(org: str, run_id: str) -> Iterator[Journal]:
    """A run as it stands. This takes no lease, so it works while a command is running."""
    with _folded(org, run_id, None) as run:
        yield Journal(run, functools.partial(blob_store.each, org))


class Session(Journal):
    """A run whose lease is held. What it records is durable on return."""

    def __init__(self, run: Run, caller: Caller, database: store.Connection) -> None:
        super().__init__(run, functools.partial(blob_store.each, caller.org, using=database))
        self.caller, self._database = caller, database
        self._just_stored: dict[str, bytes] = {}
        self._held = ExitStack()
        self.stage = Stage(self, lambda: self._held.enter_context(Site.held(run.id)))

    def close(self) -> None:
        with self._held:
            self.stage.close()

    def _store(
        self, events: Sequence[Event], blobs: Mapping[str, bytes], key: Key | None
    ) -> list[Record]:
        records = store.append(self.run.head, events, self.caller.actor, blobs, key, self._database)
        self._just_stored = dict(blobs) if blob_store.fits_one_statement(blobs) else {}
        return records

    def _stored(self, name: str) -> bytes | None:
        """A reply is shown right after it is recorded, and need not be read back."""
        return self._just_stored.get(name) or super()._stored(name)

    def recall(self, key: Key | None) -> Record | None:
        return key and store.recall(self.caller.org, self.run.id, key, self._database)

    @property
    def overdue(self) -> bool:
        deadline = self.run.started.deadline
        return deadline is not None and datetime.now(UTC) >= deadline

    def require_open(self) -> None:
        if self.run.submitted:
            raise Conflict("This run has been submitted, and takes no more commands.")
        if self.overdue:
            raise Conflict("This run's deadline has passed. It is graded as it was left.")

    @contextmanager
    def faults_recorded(self, stage: str) -> Iterator[None]:
        """Record our own failure as an event. Its cause can quote the case, so it stays there."""
        try:
            yield
        except HarnessFault as fault:
            blobs = Blobs()
            cause = blobs.add(str(fault).encode(errors="replace"))
            seq = self.record([Faulted(stage=stage, cause=cause)], blobs).seq
            shown = "The case's own code failed." if fault.code == "case_failed" else str(fault)
            raise HarnessFault(
                f"{shown} Nothing was charged, and the {stage} can be tried again. "
                f"The fault is event {seq} of the run."
            ) from fault


@contextmanager
def holding(caller: Caller, run_id: str, wait_seconds: float = 30) -> Iterator[Session]:
    """Take a run's lease. Raises `Busy` if another holder keeps it for longer than that."""
    with lease(run_id, wait_seconds) as database, _folded(caller.org, run_id, database) as run:
        session = Session(run, caller, database)
        try:
            yield session
        finally:
            session.close()
