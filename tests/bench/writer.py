"""Our side of the append benchmarks, as a process."""

import uuid

from fdeledger.engagement.base import Blobs
from fdeledger.engagement.record import Head, event_types
from fdeledger.ledger import store
from ingest.runs.session import request_key

template = []


def connect(events):
    types = event_types()
    template[:] = [(types[data["type"]].model_validate(data), text) for data, text in events]


def append(runs):
    """One transaction for each event, with an idempotency key, and its text if it has one."""
    for _ in range(runs):
        head = Head("appends", str(uuid.uuid4()))
        for event, text in template:
            blobs = Blobs()
            if text:
                blobs.add(f"{head.stream} {head.seq} {text}")
            key = request_key(f"step-{head.seq}", event.type)
            head = store.append(head, [event], "bench", blobs, key)[0].head
