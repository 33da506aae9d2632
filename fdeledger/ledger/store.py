"""Appending to streams and reading them back, checked."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import psycopg

from ..database import connection
from ..engagement.base import Event
from ..engagement.record import Head, Key, Record, decode, encode, follow
from ..errors import Conflict, Invalid, Tampered, unknown
from . import blobs as blob_store

Connection = psycopg.Connection[tuple[Any, ...]]

CONSUMERS = ("seal", "project")
MAX_KEY_CHARACTERS = 300
_PAGE = 5000

# One statement, which inserts nothing unless the predecessor is there with the expected link.
# The primary key then lets only one of several racing writers through.
_APPEND = """
INSERT INTO ledger_event (stream, seq, org, type, key, body, link)
SELECT %(stream)s, %(seq)s, %(org)s, %(type)s, %(key)s, %(body)b, %(link)b
WHERE %(seq)s = 1 OR EXISTS (
    SELECT FROM ledger_event
    WHERE stream = %(stream)s AND seq = %(seq)s - 1 AND link = %(previous)b AND org = %(org)s)
"""
_APPEND_WITH = f"""
WITH event AS ({_APPEND} RETURNING org, stream, seq),
blobs AS (
    INSERT INTO ledger_blob (org, digest, data)
    SELECT org, digest, data
    FROM event, unnest(%(digests)b::text[], %(data)b::bytea[]) AS blob (digest, data)
    ON CONFLICT DO NOTHING),
outbox AS (
    INSERT INTO ledger_outbox (consumer, org, stream, seq)
    SELECT consumer, org, stream, seq
    FROM event, unnest('{{{",".join(CONSUMERS)}}}'::text[]) AS consumer WHERE %(milestone)s)
SELECT FROM event
"""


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
    values: dict[str, object] = {
        "stream": head.stream,
        "seq": record.seq,
        "org": head.org,
        "type": event.type,
        "key": record.key,
        "body": body,
        "link": record.link,
        "previous": head.link,
    }
    statement = _APPEND
    if blobs or event.milestone:
        statement = _APPEND_WITH
        digests = sorted(blobs)  # one order everywhere, so that writers cannot deadlock
        values.update(digests=digests, data=[blobs[d] for d in digests], milestone=event.milestone)
    if not database.execute(statement, values, prepare=True).rowcount:
        raise _overtaken(head)
    return record


def read_rows(head: Head, using: Connection | None = None) -> Iterator[tuple[Record, bytes]]:
    """The records after `head` with their bodies, each checked against the chain and its row."""
    database = using or connection()
    while True:
        rows = database.execute(
            "SELECT body, link, seq, org, type, key FROM ledger_event"
            " WHERE stream = %s AND seq > %s ORDER BY seq LIMIT %s",
            [head.stream, head.seq, _PAGE],
            prepare=True,
            binary=True,
        ).fetchall()
        if not rows or (head.seq == 0 and all(row[3] != head.org for row in rows)):
            return
        for row, record in zip(rows, follow(head, (row[0] for row in rows)), strict=True):
            if row[1:] != (record.link, record.seq, record.org, record.event.type, record.key):
                raise Tampered(
                    f"Stream {head.stream}, event {record.seq}: the stored row does not match "
                    "its hash chain."
                )
            yield record, row[0]
        if len(rows) < _PAGE:
            return
        head = record.head


def read_after(head: Head, using: Connection | None = None) -> Iterator[Record]:
    return (record for record, _ in read_rows(head, using))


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
    row = (
        (using or connection())
        .execute(
            "SELECT body, link FROM ledger_event WHERE stream = %s AND key = %s AND org = %s",
            [stream, key.name, org],
            prepare=True,
        )
        .fetchone()
    )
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
