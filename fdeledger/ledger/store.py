"""Appending to streams and reading them back, checked."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from operator import itemgetter

import psycopg
from psycopg.types.numeric import Int4

from ..database import Connection as Connection
from ..database import connection, prepared
from ..engagement.base import Event
from ..engagement.record import Head, Key, Record, decode, encode, follow
from ..errors import Conflict, Invalid, Tampered, unknown
from . import blobs as blob_store

CONSUMERS = ("seal", "project")
MAX_KEY_CHARACTERS = 300
_PAGE = 1000
_FIRST = itemgetter(0)

# This inserts nothing unless the predecessor is there with the expected link. The primary key
# then lets only one of several racing writers through.
_EVENT = """
INSERT INTO ledger_event (stream, seq, org, type, key, body, link)
SELECT $1::text, $2::integer, $3::text, $4::text, $5::text, $6::bytea, $7::bytea
WHERE $2 = 1 OR EXISTS (
    SELECT FROM ledger_event WHERE stream = $1 AND seq = $2 - 1 AND link = $8 AND org = $3)
"""
_BLOBS = """, blobs AS (
    INSERT INTO ledger_blob (org, digest, data)
    SELECT $3, digest, data FROM (VALUES {}) AS blob (digest, data) WHERE EXISTS (TABLE event)
    ON CONFLICT DO NOTHING)
"""
_OUTBOX = f""", outbox AS (
    INSERT INTO ledger_outbox (consumer, org, stream, seq)
    SELECT unnest('{{{",".join(CONSUMERS)}}}'::text[]), $3, $1, $2 FROM event)
"""
_AFTER = f"""
SELECT body, link, seq, org, type, key FROM ledger_event
WHERE stream = $1 AND seq > $2 ORDER BY seq LIMIT {_PAGE}
"""
_BY_KEY = "SELECT body, link FROM ledger_event WHERE stream = $1 AND key = $2 AND org = $3"


@functools.cache
def _statement(blobs: int, milestone: bool) -> str:
    """One statement for an event, its blobs and its outbox rows. Arrays would be much slower."""
    if not blobs and not milestone:
        return _EVENT
    pairs = ", ".join(f"(${9 + 2 * n}::text, ${10 + 2 * n}::bytea)" for n in range(blobs))
    more = (_BLOBS.format(pairs) if blobs else "") + (_OUTBOX if milestone else "")
    return f"WITH event AS ({_EVENT} RETURNING 1){more} SELECT FROM event"


class Overtaken(Conflict):
    """The stream does not end where the writer thought. Read it again, and decide again."""


def append(
    head: Head,
    events: Sequence[Event],
    actor: str,
    blobs: Mapping[str, bytes] | None = None,
    key: Key | None = None,
    using: Connection | None = None,
) -> list[Record]:
    """Add events after `head`, with their blobs: all or nothing, and durable on return.

    `key` is stored with the last event, and a stream takes each key once.
    """
    database, blobs = using or connection(), blobs or {}
    at = datetime.now(UTC).isoformat(timespec="microseconds")
    try:
        if len(events) == 1 and blob_store.fits_one_statement(blobs):
            return [_insert(database, head, events[0], actor, at, key, blobs)]
        records = []
        with database.transaction():
            blob_store.put(head.org, blobs, database)
            for place, event in enumerate(events, 1):
                last = place == len(events)
                records.append(_insert(database, head, event, actor, at, key if last else None, {}))
                head = records[-1].head
        return records
    except psycopg.errors.UniqueViolation:
        raise _overtaken(head) from None


def _overtaken(head: Head) -> Overtaken:
    return Overtaken(f"Someone else wrote to {head.stream} at the same time. Try again.")


def _insert(
    database: Connection,
    head: Head,
    event: Event,
    actor: str,
    at: str,
    key: Key | None,
    blobs: Mapping[str, bytes],
) -> Record:
    record, body = encode(head, event, actor, at, key)
    row = head.stream, Int4(record.seq), head.org, event.type, record.key, body, record.link
    values = [*row, head.link]
    for blob in sorted(blobs.items()):  # one order everywhere, so that writers cannot deadlock
        values += blob
    if not prepared(database, _statement(len(blobs), event.milestone), values).rowcount:
        raise _overtaken(head)
    return record


def read_rows(head: Head, using: Connection | None = None) -> Iterator[tuple[Record, bytes]]:
    """The records after `head` with their bodies, each checked against the chain and its row."""
    database = using or connection()
    while True:
        rows = prepared(database, _AFTER, [head.stream, Int4(head.seq)]).fetchall()
        if not rows or (head.seq == 0 and all(row[3] != head.org for row in rows)):
            return
        for row, record in zip(rows, follow(head, map(_FIRST, rows)), strict=True):
            body, link, seq, org, kind, key = row
            if (
                link != record.link
                or seq != record.seq
                or org != record.org
                or kind != record.event.type
                or key != record.key
            ):
                raise Tampered(
                    f"Stream {head.stream}, event {record.seq}: the stored row does not match "
                    "its hash chain."
                )
            yield record, body
        if len(rows) < _PAGE:
            return
        head = record.head


def read_after(head: Head, using: Connection | None = None) -> Iterator[Record]:
    return map(_FIRST, read_rows(head, using))


def read(org: str, stream: str) -> Iterator[Record]:
    """A whole stream. Another organisation's reads as empty."""
    return read_after(Head(org, stream))


def head_at(org: str, stream: str, seq: int | None = None) -> Head:
    """A stream's head, now or as of `seq`, taken on trust: a place to read or append from."""
    row = (
        connection()
        .execute(
            "SELECT seq, link FROM ledger_event WHERE stream = %s AND org = %s AND seq <= %s"
            " ORDER BY seq DESC LIMIT 1",
            [stream, org, 2**31 - 1 if seq is None else seq],
        )
        .fetchone()
    )
    return Head(org, stream, *(row or ()))


def recall(org: str, stream: str, key: Key, using: Connection | None = None) -> Record | None:
    """The event that an earlier request with this key recorded, if there was one."""
    if not 0 < len(key.name) <= MAX_KEY_CHARACTERS or not key.name.isprintable():
        raise Invalid(f"An idempotency key is 1 to {MAX_KEY_CHARACTERS} printable characters.")
    row = prepared(using or connection(), _BY_KEY, [stream, key.name, org]).fetchone()
    if row is None:
        return None
    record = decode(*row)
    if record.request != key.request:
        raise Conflict("That idempotency key was used for a different request. Use a new key.")
    return record


def _stored_names(kinds: Sequence[type[Event]]) -> list[str]:
    return [kind.model_fields["type"].default for kind in kinds]


def streams(org: str, *first_events: type[Event]) -> list[str]:
    """The organisation's streams that begin with one of these events; with none given, all."""
    rows = connection().execute(
        "SELECT stream FROM ledger_event WHERE seq = 1 AND org = %s AND (%s OR type = ANY(%s))"
        " ORDER BY stream",
        [org, not first_events, _stored_names(first_events)],
    )
    return [stream for (stream,) in rows]


def resolve(org: str, what: str, given: str, *first_events: type[Event]) -> str:
    """The stream with this id, or the only one whose id starts so."""
    prefix = given.strip().lower()
    found = []
    if prefix and prefix.isascii() and prefix.isprintable():
        found = (
            connection()
            .execute(
                "SELECT stream FROM ledger_event WHERE seq = 1 AND org = %s AND type = ANY(%s)"
                " AND stream >= %s AND stream < %s LIMIT 2",
                [org, _stored_names(first_events), prefix, prefix + "~"],
            )
            .fetchall()
        )
    if len(found) == 1:
        return str(found[0][0])
    if found:
        raise Invalid(f"More than one {what} starts with {given!r}. Give more of its id.")
    valid = streams(org, *first_events)
    raise unknown(what, given, valid[:10] + [f"and {len(valid) - 10} more"] * (len(valid) > 10))
