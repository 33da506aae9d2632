"""Each organisation's own stream, which records grants and exports."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ..database import atomic, connection
from ..engagement.base import Event
from ..engagement.events.organisation import OrganisationCreated
from ..engagement.record import Key, Record
from ..ledger import store

_STREAMS = uuid.UUID("b1f0c6de-3a57-4f0e-8d0b-5e7c2a9d4c13")


def stream_of(org: str) -> str:
    return str(uuid.uuid5(_STREAMS, org))


@contextmanager
def changing(org: str) -> Iterator[None]:
    """A transaction in which nobody else writes to the organisation's stream."""
    with atomic():
        lock = "SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))"
        connection().execute(lock, [stream_of(org)])
        yield


def record(
    org: str,
    event: Event,
    actor: str,
    blobs: Mapping[str, bytes] | None = None,
    key: Key | None = None,
) -> Record:
    """Add an event to the organisation's stream. A repeated key gives the first record."""
    stream = stream_of(org)
    with changing(org):
        if key and (earlier := store.recall(org, stream, key)):
            return earlier
        head = store.head_at(org, stream)
        events = [event] if head.seq else [OrganisationCreated(), event]
        return store.append(head, events, actor, blobs, key)[-1]
