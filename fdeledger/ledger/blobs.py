"""Free text, files and cases, by organisation and digest.

Callers reach a blob only by a digest that they found in a stream which they may read.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import psycopg

from ..database import connection
from ..engagement.base import digest
from ..errors import NotFound, Tampered

Connection = psycopg.Connection[tuple[Any, ...]]

_BATCH_BYTES = 4 * 2**20
_BATCH_BLOBS = 2000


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
    rows = (using or connection()).execute(
        "SELECT digest, length(data) FROM ledger_blob WHERE org = %s AND digest = ANY(%b::text[])",
        [org, list(digests)],
    )
    return dict(rows)


def put(org: str, blobs: Mapping[str, bytes], database: Connection) -> None:
    """Store blobs inside their event's transaction."""
    new = blobs.keys() if fits_one_statement(blobs) else blobs.keys() - sizes(org, blobs, database)
    for batch in _batches((name, len(blobs[name])) for name in sorted(new)):
        database.execute(
            "INSERT INTO ledger_blob (org, digest, data)"
            " SELECT %s, * FROM unnest(%b::text[], %b::bytea[]) ON CONFLICT DO NOTHING",
            [org, batch, [blobs[name] for name in batch]],
        )


def each(
    org: str, digests: Iterable[str], using: Connection | None = None
) -> Iterator[tuple[str, bytes]]:
    """Those of these blobs that are stored, checked, in any order, a few megabytes at a time."""
    database, wanted = using or connection(), list(set(digests))
    few = len(wanted) <= 4
    for batch in [wanted] if few else _batches(sizes(org, wanted, database).items()):
        rows = database.execute(
            "SELECT digest, data FROM ledger_blob WHERE org = %s AND digest = ANY(%b::text[])",
            [org, batch],
            binary=True,
        )
        for name, data in rows.fetchall():
            if digest(data) != name:
                raise Tampered(f"Blob {name} does not match its digest.")
            yield name, data


def get(org: str, name: str, using: Connection | None = None) -> bytes:
    for _, data in each(org, [name], using):
        return data
    raise NotFound(f"Blob {name} has been erased.")


def text(org: str, name: str) -> str:
    """A blob for people to read, or a word on why it is not there."""
    return next((data.decode(errors="replace") for _, data in each(org, [name])), "[erased]")
