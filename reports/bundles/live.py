"""Examining the live ledger, as one snapshot. Nothing is written."""

import functools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import psycopg

from fdeledger.database import connection
from fdeledger.engagement.record import Record
from fdeledger.errors import HarnessFault, Tampered
from fdeledger.ledger import log, outbox
from fdeledger.ledger.keys import Keyring
from fdeledger.tlog.leaves import HeadLeaf, opaque
from fdeledger.tlog.notes import Checkpoint, Verifier
from sandboxes.case import manifest_digests

from ..source import LedgerSource
from .audit import Audit
from .conduct import wrong
from .history import History
from .layout import Contents
from .verdict import Verdict, count


def _stored_checkpoints(org: str) -> Iterator[tuple[int, str]]:
    page = log.checkpoints(org)
    while page:
        yield from page
        page = log.checkpoints(org, page[-1][0])


class Ledger(LedgerSource):
    def __init__(self, org: str, held: str | None) -> None:
        super().__init__(org)
        self.history = History(held=held)
        # Read before the snapshot is taken, which so cannot be older than it.
        keyring = Keyring(org)
        self._last_signed = keyring.last_note()
        self.own_key: Verifier | None = keyring.last_key()
        self._files: set[str] = set()
        self._files_of_case = functools.cache(self._read_manifest)
        self._queued: set[outbox.Milestone] = set()
        self._unsealed = self._waiting = 0

    def _log_streams(self, verdict: Verdict) -> set[str]:
        history, streams = self.history, set()
        stored, on_disk = _stored_checkpoints(self.org), self._last_signed
        due, disk_size = next(stored, None), on_disk and Checkpoint.of(on_disk).size
        for row in log.rows(self.org):
            index = history.tree.size
            leaf, hashes = history.add(row.data)
            says = (leaf.stream, leaf.seq) if isinstance(leaf, HeadLeaf) else (None, None)
            stated = (row.stream and opaque(row.stream), row.seq)
            if (row.position, row.hashes, stated) != (index, b"".join(hashes), says):
                raise Tampered(f"Leaf {index} of the log is missing, or its row was changed.")
            streams.add(row.stream)
            notes = [on_disk] if on_disk and disk_size == index + 1 else []
            if due and due[0] == index + 1:
                notes, due = [*notes, due[1]], next(stored, None)
            for note in notes:
                history.check(note)
                verdict.checkpoint, verdict.key = note, str(history.key)
        if due or (disk_size or 0) > history.tree.size:
            raise Tampered(
                f"A checkpoint of {due[0] if due else disk_size} leaves was signed, and the log "
                f"has {history.tree.size}. It has been cut short, or restored from an older backup."
            )
        return {stream for stream in streams if stream is not None}

    def examine(self, verdict: Verdict) -> None:
        sealed = self._log_streams(verdict)
        self._queued = outbox.waiting("seal", self.org)
        audit, stored = Audit(self, self.history, verdict), self.streams()
        for stream in sorted(sealed.union(stored)):
            audit.stream(stream)
        for campaign in audit.campaigns.values():
            audit.account(campaign)
        rows = connection().execute("SELECT count(*) FROM ledger_event WHERE org = %s", [self.org])
        if (strays := next(rows)[0] - verdict.events) and not verdict.problems:
            verdict.problems.append(f"The table has {count(strays, 'event')} outside any chain.")
        audit.sum_up()
        self._tell_what_is_unsigned(verdict)

    def _tell_what_is_unsigned(self, verdict: Verdict) -> None:
        signed = Checkpoint.of(verdict.checkpoint).size if verdict.checkpoint else 0
        if signed and (waiting := self._waiting + self.history.tree.size - signed):
            # The database's owner could drop the later checkpoints, and pass forgeries off as
            # still waiting. Only the sealer's own last checkpoint rules that out.
            (verdict.notes if self._last_signed else verdict.unproved).append(
                f"Starts, scores and amendments that no signature covers yet: {waiting:,}. "
                "Run `fdeledger checkpoint`, then verify again."
            )
        elif self._unsealed:
            verdict.notes.append(
                f"Not sealed yet, and so not covered by a signature: "
                f"{count(self._unsealed, 'event')}. `fdeledger checkpoint` seals them."
            )

    def check_unsealed(self, record: Record) -> None:
        self._unsealed += 1
        self._waiting += record.event.milestone
        if record.event.milestone and (self.org, record.stream, record.seq) not in self._queued:
            raise wrong(record, "it is neither sealed nor waiting to be: it was not appended here")

    def _require(self, stream: str, wanted: Iterable[str]) -> None:
        missing = set(wanted)
        missing.difference_update(name for name, _ in self.fetch(list(missing)))
        if missing:
            raise Tampered(f"Stream {stream}: blob {min(missing)} is gone, and no event says why.")

    def _read_manifest(self, name: str) -> list[str]:
        return [file for _, data in self.fetch([name]) for file in manifest_digests(data)]

    def check_contents(self, stream: str, contents: Contents) -> None:
        files = set(contents.files(self._files_of_case)) - self._files
        self._require(stream, files.union(*contents.packs.values()) - contents.erased)
        self._files |= files


@contextmanager
def examined(org: str, verdict: Verdict, held: str | None = None) -> Iterator[Ledger]:
    ledger = Ledger(org, held)
    try:
        with connection().transaction():
            connection().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            ledger.examine(verdict)
        yield ledger
    except psycopg.Error as error:
        raise HarnessFault(f"The database failed: {error}") from error
