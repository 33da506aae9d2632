"""Runs to measure on: one is really played, and the rest are copies with texts of their own."""

import functools
import itertools
import json
import uuid
from datetime import UTC, datetime

import psycopg

from fdeledger.database import connection, owner_url
from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.contact import MessageExchanged
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import Scored
from fdeledger.engagement.events.system import CommandRun, Output
from fdeledger.engagement.record import Head, Key, encode
from fdeledger.engagement.terms import Endpoint, Limits, Participant
from fdeledger.ledger import blobs as blob_store
from fdeledger.ledger import store
from grading.score import Tally
from ingest.agents import loop
from ingest.runs import lifecycle
from ingest.runs.session import Caller, holding
from sandboxes.gateway.model import Completion, Model
from tests import support
from tests.reports import ledgers

QUESTION = "How many spare loaves does an order need, and why?"
ENDPOINT = Endpoint(model="scripted")
LATE_AGENT = "agent-0"


def scripted(calls):
    """A model that makes these tool calls, one a turn, and then hands over."""
    calls = iter(calls)

    def complete(messages, settings, seconds):
        message = {"role": "assistant", "content": "done"}
        for name, arguments in itertools.islice(calls, 1):
            function = {"name": name, "arguments": json.dumps(arguments)}
            message["tool_calls"] = [{"id": f"call{len(messages)}", "function": function}]
        return Completion(message, input_tokens=100, output_tokens=10, usd=0.0001)

    return Model(ENDPOINT, complete)


@functools.cache
def _played():
    """A real run's events and blobs. Its work is a question and an edit, twice."""
    caller = Caller("template", "bench")
    run = support.start(caller, limits=Limits())
    scripts = [f"bin/ask ben '{QUESTION}'", "date +%N >> system/notes.txt"] * 2
    with holding(caller, run) as session:
        loop.work(session, scripted(("run_command", {"command": one}) for one in scripts))
        lifecycle.submit(session)
        events = [record.event for record in store.read(caller.org, run)]
        names = {name for event in events for name, _ in event.blobs()}
        return events, dict(session.fetch(names)) | session.instance.case.blobs


def _own_text(event, mark):
    """The event with a text that no other has, and that text."""
    blobs = Blobs()
    text = f"{mark}: {QUESTION} " * 3
    match event:
        case MessageExchanged():
            event = event.model_copy(update={"question": blobs.add(text)})
        case CommandRun():
            output = Output(blob=blobs.add(text), size=len(text))
            event = event.model_copy(update={"stdout": output})
        case ModelCalled():
            reply = {"message": {"role": "assistant", "content": text}, "finish": "stop"}
            event = event.model_copy(update={"reply": blobs.add(json.dumps(reply))})
    return event, blobs


def events(length, scored=True, **started):
    """A run of this many events: the real one's start and end, around its work, repeated."""
    first, world, *work, submitted, measured, _ = _played()[0]
    run = [first.model_copy(update=started), world]
    run += itertools.islice(itertools.cycle(work), length - (5 if scored else 2))
    if scored:
        result = Tally([*run, measured]).score(first.policy)
        run += [submitted, measured, Scored(policy=first.policy, result=result)]
    return run


def with_texts(run):
    mark = uuid.uuid4()
    return [_own_text(event, f"{mark} {place}") for place, event in enumerate(run)]


def load(org, runs):
    """Write `(id, events)` pairs as appends would have, but in bulk."""
    database, at = connection(), datetime.now(UTC).isoformat()
    blob_store.put(org, _played()[1], database)
    runs = iter(runs)
    while batch := list(itertools.islice(runs, 50)):
        tables = {"event": [], "blob": [], "outbox": []}
        for stream, run in batch:
            head = Head(org, stream)
            for event, blobs in with_texts(run):
                key = Key(f"step-{head.seq}", head.link.hex()) if blobs else None
                record, body = encode(head, event, "bench", at, key)
                head = record.head
                row = stream, head.seq, org, event.type, record.key, body, head.link
                tables["event"].append(row)
                tables["blob"] += ((org, *blob) for blob in blobs.items())
                if event.milestone:
                    tables["outbox"] += ((one, org, stream, head.seq) for one in store.CONSUMERS)
        with database.transaction():
            for table, rows in tables.items():
                with database.cursor().copy(f"COPY ledger_{table} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
    # As autovacuum would have done long before so many runs had been played.
    with psycopg.connect(owner_url(), autocommit=True) as owner:
        owner.execute("VACUUM ANALYZE ledger_event, ledger_blob, ledger_outbox")


def campaign(org, variants, length):
    """156 runs for each variant: 13 agents, 4 levels and 3 repeats. One is left to be claimed."""
    task = _played()[0][0].task
    copies = [task.model_copy(update={"variant": f"v{number}"}) for number in range(1, variants)]
    made = ledgers.register(
        [f"agent-{number}" for number in range(13)],
        [task, *copies],
        kind="remote",
        org=org,
        levels=("L0", "L1", "L2", "L3"),
        repeats=3,
    )
    first, *rest = events(length, campaign=made.id)
    rest = [
        one.model_copy(update={"purpose": "system"}) if isinstance(one, ModelCalled) else one
        for one in rest
    ]

    def played(slot):
        terms = {name: getattr(slot, name) for name in ("task", "seed", "level", "repeat")}
        name = slot.agent.name
        terms["participant"] = Participant(name=name, kind="remote", account=name)
        return slot.run, [first.model_copy(update=terms), *rest]

    slots = list(made.slots.values())
    left = [slot for slot in slots if (slot.agent.name, slot.task) == (LATE_AGENT, task)][-1]
    load(org, (played(slot) for slot in slots if slot is not left))
    return made
