"""Free text, files and cases, by organisation and digest.

Callers reach a blob only by a digest that they found in a stream which they may read.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import psycopg

from ..database import Connection, connection, owner_url
from ..engagement.base import digest
from ..errors import Forbidden, NotFound, Tampered

_BATCH_BYTES = 4 * 2**20
_BATCH_BLOBS = 2000
# One index probe for each digest. Given `digest = ANY(…)`, Postgres reads all of an organisation's
# blobs whenever its statistics date from when there were few.
_FIND = """
SELECT wanted, found FROM unnest(%(digests)b::text[]) AS wanted, LATERAL (
    SELECT {} AS found FROM ledger_blob WHERE org = %(org)s AND digest = wanted LIMIT 1) AS blob
"""
_SIZES, _CONTENTS = _FIND.format("length(data)"), _FIND.format("data")


def fits_one_statement(blobs: Mapping[str, bytes]) -> bool:
    return len(blobs) <= 16 and sum(map(len, blobs.values())) <= 2**16


def _batches(sizes: Iterable[tuple[str, int]]) -> Iterator[list[str]]:
    batch: list[str] = []
    total = 0
    for name, size in sizes:
        if batch and (total + size > _BATCH_BYTES or len(batch) == _BATCH_BLOBS):
            yield batch
            batch, total = [], 0
        batch.append(name)
        total += size
    if batch:
        yield batch


def sizes(org: str, digests: Iterable[str], using: Connection | None = None) -> dict[str, int]:
    """The size of each of these blobs that is stored."""
    return dict((using or connection()).execute(_SIZES, {"org": org, "digests": list(digests)}))


def put(org: str, blobs: Mapping[str, bytes], database: Connection) -> None:
    """Store blobs inside their event's transaction."""
    new = blobs.keys() if fits_one_statement(blobs) else blobs.keys() - sizes(org, blobs, database)
    for batch in _batches((name, len(blobs[name])) for name in sorted(new)):
        database.execute(
            "INSERT INTO ledger_blob (org, digest, data)"
            " SELECT %s, * FROM unnest(%b::text[], %b::bytea[]) ON CONFLICT DO NOTHING",
            [org, batch, [blobs[name] for name in batch]],
        )


def _checked(database: Connection, org: str, batch: list[str]) -> Iterator[tuple[str, bytes]]:
    rows = database.execute(_CONTENTS, {"org": org, "digests": batch}, binary=True)
    for name, data in rows.fetchall():
        if digest(data) != name:
            raise Tampered(f"Blob {name} does not match its digest.")
        yield name, data


def each(
    org: str, digests: Iterable[str], using: Connection | None = None
) -> Iterator[tuple[str, bytes]]:
    """Those of these blobs that are stored, checked, in any order, a few megabytes at a time."""
    database, wanted = using or connection(), list(set(digests))
    few = len(wanted) <= 4
    for batch in [wanted] if few else _batches(sizes(org, wanted, database).items()):
        yield from _checked(database, org, batch)


def get(org: str, name: str, using: Connection | None = None) -> bytes:
    for _, data in each(org, [name], using):
        return data
    raise NotFound(f"Blob {name} has been erased.")


def text(org: str, name: str) -> str:
    """A blob for people to read, or a word on why it is not there."""
    return next((data.decode(errors="replace") for _, data in each(org, [name])), "[erased]")


def in_order(org: str, digests: Sequence[str]) -> Iterator[tuple[str, bytes | None]]:
    """Each of these blobs in turn, with None for one that is not stored."""
    known = sizes(org, digests) if digests else {}
    for batch in _batches((name, known.get(name, 0)) for name in digests):
        found = dict(_checked(connection(), org, batch))
        yield from ((name, found.get(name)) for name in batch)


@contextmanager
def _as_owner() -> Iterator[Connection]:
    with psycopg.connect(owner_url()) as owner:
        owns = "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = %s::regclass"
        if owner.execute(owns, ["ledger_blob"]).fetchone() != (True,):
            raise Forbidden("Only the tables' owner can erase. Set DATABASE_OWNER_URL.")
        yield owner


def check_can_erase() -> None:
    """Refuse now, so that no erasure is recorded which cannot then be carried out."""
    with _as_owner():
        pass


def erase(org: str, name: str) -> bool:
    """Remove a blob, as the tables' owner. Says whether it was there.

    Record the act first: `verify` fails on a blob that is missing with no event to say why.
    """
    with _as_owner() as owner:
        # One transaction, so that no other connection ever finds the trigger off.
        owner.execute("ALTER TABLE ledger_blob DISABLE TRIGGER immutable")
        gone = owner.execute("DELETE FROM ledger_blob WHERE org = %s AND digest = %s", [org, name])
        owner.execute("ALTER TABLE ledger_blob ENABLE TRIGGER immutable")
        return bool(gone.rowcount)
