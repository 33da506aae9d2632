"""The sealer: it adds streams' heads to their organisation's log, and signs checkpoints.

Leaves are committed before they are signed, and a note is on the sealer's disk before anyone can
read it. So a crash at any point leaves nothing signed that the database lacks, and a database that
has gone back in time is noticed.
"""

import logging
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import psycopg

from ..database import connection
from ..errors import Conflict, FdeError, HarnessFault, Tampered
from ..tlog import merkle
from ..tlog.leaves import HeadLeaf, KeyLeaf, handover_text, kind_of, opaque
from ..tlog.notes import Checkpoint, Signer
from . import log, outbox
from .keys import Keyring
from .lease import lease

WAIT_SECONDS = 30
_ALL = 2**31 - 1
# A running sealer holds this advisory lock, shared, so that others know whether to wait for it.
_ALIVE = 0x66_64_65_73
_START_SECONDS = 2
_logger = logging.getLogger(__name__)

_NEW_HEADS = """
SELECT event.stream, event.seq, event.link, first.type
FROM unnest(%(streams)s::text[], %(seqs)s::integer[]) AS due (stream, seq)
JOIN ledger_event event ON (event.stream, event.seq) = (due.stream, due.seq)
JOIN ledger_event first ON (first.stream, first.seq) = (due.stream, 1)
WHERE event.org = %(org)s AND NOT EXISTS (
    SELECT FROM ledger_leaf leaf
    WHERE leaf.stream = due.stream AND leaf.org = %(org)s AND leaf.seq >= due.seq)
"""
_QUEUE_HEADS = """
INSERT INTO ledger_outbox (consumer, org, stream, seq)
SELECT 'seal', org, stream, head.seq
FROM ledger_event first,
     LATERAL (SELECT max(seq) AS seq FROM ledger_event WHERE stream = first.stream) head
WHERE first.seq = 1 AND org = %(org)s
  AND (%(streams)s::text[] IS NULL OR stream = ANY(%(streams)s))
  AND NOT EXISTS (
    SELECT FROM ledger_leaf leaf
    WHERE leaf.stream = first.stream AND leaf.org = %(org)s AND leaf.seq >= head.seq)
ORDER BY stream
ON CONFLICT DO NOTHING
"""
_DUE = """
SELECT org FROM ledger_outbox WHERE consumer = 'seal'
UNION
SELECT org FROM ledger_leaf own WHERE stream IS NULL
AND (SELECT max(index) FROM ledger_leaf WHERE org = own.org)
    >= (SELECT coalesce(max(size), 0) FROM ledger_checkpoint WHERE org = own.org)
"""


class Fork(Tampered):
    """The database does not continue what has been signed."""

    code = "fork"


class KeyElsewhere(Conflict):
    code = "no_sealer"


@contextmanager
def _only_sealer(org: str) -> Iterator[Keyring]:
    if connection().info.transaction_status != psycopg.pq.TransactionStatus.IDLE:
        raise HarnessFault("Sealing inside a transaction could sign what is then rolled back.")
    keyring = Keyring(org)
    with lease(f"the log of {org}", 10 * WAIT_SECONDS), keyring.locked():
        yield keyring


def _refuse_fork(org: str, keyring: Keyring, tree: merkle.Frontier) -> None:
    for note in {keyring.last_note(), log.latest(org)}:
        if note is None:
            continue
        signed = Checkpoint.of(note)
        try:
            proof = log.consistency(org, signed.size, tree.size)
            merkle.check_consistency(signed.size, tree.size, proof, signed.root, tree.root)
        except FdeError:
            raise Fork(
                f"Refusing to sign a fork: a checkpoint of {signed.size} leaves has been signed, "
                f"and the database's log, of {tree.size}, does not continue it. The database was "
                "restored from an older backup, or changed. Restore a backup that is at least as "
                f"new as {keyring.checkpoint_path}. If there is none, run `fdeledger key "
                "--restart` to go on under a new key, and tell everyone who holds a checkpoint."
            ) from None


@contextmanager
def _durably() -> Iterator[None]:
    with connection().transaction():
        connection().execute("SET LOCAL synchronous_commit = on")
        yield


def _add(
    org: str, tree: merkle.Frontier, new: Iterable[tuple[str | None, int | None, bytes]]
) -> None:
    statement = "COPY ledger_leaf (org, index, stream, seq, data, hashes) FROM STDIN"
    with connection().cursor().copy(statement) as copy:
        for stream, seq, data in new:
            copy.write_row((org, tree.size, stream, seq, data, b"".join(tree.add(data))))


def _add_key(org: str, tree: merkle.Frontier, leaf: KeyLeaf) -> None:
    with _durably():
        _add(org, tree, [(None, None, bytes(leaf))])


def _add_heads(org: str, tree: merkle.Frontier) -> None:
    with _durably():
        due = outbox.take("seal", org, _ALL)
        wanted = {"org": org, "streams": [m.stream for m in due], "seqs": [m.seq for m in due]}
        heads = [
            (stream, HeadLeaf(opaque(stream), kind_of(first), seq, link))
            for stream, seq, link, first in connection().execute(_NEW_HEADS, wanted)
        ]
        # A plan goes in before its runs, and its close after them: verifiers rely on the first.
        heads.sort(key=lambda h: (1 if h[1].kind != "campaign" else 2 * (h[1].seq > 1), h[1]))
        _add(org, tree, [(stream, leaf.seq, bytes(leaf)) for stream, leaf in heads])


def _sign(org: str, keyring: Keyring, signer: Signer, tree: merkle.Frontier) -> str:
    _refuse_fork(org, keyring, tree)
    note = signer.note(Checkpoint(signer.verifier.name, tree.size, tree.root).text)
    if note != keyring.last_note():
        keyring.remember(note)
    connection().execute(
        "INSERT INTO ledger_checkpoint VALUES (%s, %s, %s) ON CONFLICT DO NOTHING",
        [org, tree.size, note],
    )
    return note


def _open(org: str, keyring: Keyring) -> tuple[Signer, merkle.Frontier]:
    """The log's key and tree. A log that has no key yet is given one."""
    tree = log.frontier(org)
    _refuse_fork(org, keyring, tree)
    if (key := log.key_at(org)) is None:
        first = keyring.create()
        _add_key(org, tree, KeyLeaf(first.verifier))
        return first, tree
    if signer := keyring.signer(key):
        return signer, tree
    raise KeyElsewhere(
        f"This log's signing key is not in {keyring.folder}. Run `fdeledger sealer` where the key "
        "is, or restore that folder. If the key is lost, run `fdeledger key --restart`."
    )


def _seal(org: str) -> str:
    with _only_sealer(org) as keyring:
        signer, tree = _open(org, keyring)
        _add_heads(org, tree)
        return _sign(org, keyring, signer, tree)


def _is_sealer(org: str, may_create: bool) -> bool:
    keyring, key = Keyring(org), log.key_at(org)
    if keyring.checkpoint_path.exists():
        return True
    return may_create if key is None else keyring.signer(key) is not None


def _due() -> list[str]:
    return sorted(org for (org,) in connection().execute(_DUE))


def seal_pending(org: str | None = None) -> None:
    """Seal the milestones that are waiting, for one organisation or for all.

    A log whose key is on another machine is left to the sealer there. A log with no key is given
    one, so this is for the sealer and the command line, and not for workers.
    """
    for due in _due():
        if org in (None, due) and _is_sealer(due, may_create=True):
            _seal(due)


def keep_sealing(stop: threading.Event, every_seconds: float = 1.0) -> None:
    """Seal until told to stop. One log's trouble is reported once, and holds up no other."""
    said: dict[str | None, str] = {}

    @contextmanager
    def reported(org: str | None) -> Iterator[None]:
        try:
            yield
        except (FdeError, psycopg.Error, OSError) as error:
            if said.get(org) != str(error):
                _logger.error("Cannot seal %s: %s", org or "anything", error)
            said[org] = str(error)
        else:
            said.pop(org, None)

    while True:
        with reported(None):
            connection().execute("SELECT pg_advisory_lock_shared(%s)", [_ALIVE])
            for org in _due():
                with reported(org):
                    _seal(org)
        if stop.wait(every_seconds):
            connection().close()
            return


def checkpoint(org: str, streams: Sequence[str] | None = None, *, may_create: bool = True) -> str:
    """Seal these streams, or all, as they stand, and give the signed note.

    Where the key is not, this waits for the sealer to do it.
    """
    database, only = connection(), None if streams is None else list(streams)
    database.execute(_QUEUE_HEADS, {"org": org, "streams": only})
    if _is_sealer(org, may_create):
        return _seal(org)
    return _await_sealer(org)


def _await_sealer(org: str) -> str:
    waiting, needed, began = outbox.waiting("seal", org), None, time.monotonic()
    while (waited := time.monotonic() - began) < WAIT_SECONDS:
        if needed is None and waiting.isdisjoint(outbox.waiting("seal", org)):
            needed = log.size(org)
        if needed is not None and (note := log.latest(org)) and Checkpoint.of(note).size >= needed:
            return note
        nobody = connection().execute("SELECT pg_try_advisory_xact_lock(%s)", [_ALIVE])
        if waited > _START_SECONDS and next(nobody)[0]:
            break
        time.sleep(0.1)
    raise KeyElsewhere(
        "The signing key is not on this machine, and no sealer has answered. Run `fdeledger "
        "sealer` where the key is, and read its log. If the key is lost, run `fdeledger key "
        "--restart`."
    )


def latest(org: str) -> str | None:
    return log.latest(org)


def verifier_key(org: str) -> str:
    """The key that checks this log's checkpoints. A log that has none is given one."""
    if log.key_at(org) is None:
        _seal(org)
    return str(Keyring(org).last_key() or log.key_at(org))


def rotate(org: str) -> str:
    """Hand over to a new key, and destroy the old. Whoever trusts the old can follow."""
    with _only_sealer(org) as keyring:
        old, tree = _open(org, keyring)
        _add_heads(org, tree)
        new = keyring.create(old.verifier.name)
        text = handover_text(Checkpoint(old.verifier.name, tree.size, tree.root), new.verifier)
        _add_key(org, tree, KeyLeaf(new.verifier, old.signature(text)))
        _sign(org, keyring, new, tree)
        keyring.destroy(old.verifier)
    return str(new.verifier)


def restart(org: str) -> str:
    """Go on under a new origin and key that nothing vouches for. The log shows the break."""
    with _only_sealer(org) as keyring:
        tree, new = log.frontier(org), keyring.create()
        _add_key(org, tree, KeyLeaf(new.verifier))
        keyring.set_aside(new.verifier)
        _add_heads(org, tree)
        _sign(org, keyring, new, tree)
    return str(new.verifier)
