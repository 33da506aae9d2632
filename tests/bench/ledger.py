"""Appending, replaying and re-scoring."""

import functools
import json
import shutil
import uuid
from contextlib import ExitStack, closing

import psycopg

from fdeledger import postgres
from fdeledger.engagement.events.run import RunStarted
from fdeledger.home import home
from fdeledger.ledger import store
from grading import score
from tests.support import FDELEDGER

from . import corpus, rig
from .rig import Row, Side, race, timed, together

RUNS, EVENTS = 1000, 100
DEFAULTS, FUNCTIONS = "eventsourcing", "eventsourcing, DB functions"


def _eventsourcing(stack, events, mode, processes=1):
    """Processes that share a new database on our server."""
    name = f"peer_{uuid.uuid4().hex}"
    with psycopg.connect(postgres.url(postgres.OWNER, "postgres"), autocommit=True) as owner:
        owner.execute(f"CREATE DATABASE {name}")
    settings = {
        "POSTGRES_DBNAME": name,
        "POSTGRES_HOST": str(postgres.socket_folder()),
        "POSTGRES_USER": postgres.OWNER,
        "POSTGRES_PASSWORD": "unused",
        "POSTGRES_ENABLE_DB_FUNCTIONS": "yes" if mode == FUNCTIONS else "no",
    }
    sides = [stack.enter_context(rig.peer("with_eventsourcing")) for _ in range(processes)]
    for side in sides:
        side("connect", settings, events)
    return sides


def _appends(writers, runs, modes, texts=False):
    """Our rate, then the peer's in each mode. It holds texts in its events, and we in blobs."""
    events = [
        (event.model_dump(mode="json"), b"".join(blobs.values()).decode() if texts else "")
        for event, blobs in corpus.with_texts(corpus.events(EVENTS))
    ]
    inline = [data | {"text": text} if text else data for data, text in events]

    def rate(sides):
        return writers * runs * EVENTS / timed(together, sides, "append", runs)

    with ExitStack() as stack:
        stack.enter_context(rig.sealing())
        ours = [stack.enter_context(closing(Side("tests.bench.writer"))) for _ in range(writers)]
        together(ours, "connect", events)
        theirs = [_eventsourcing(stack, inline, mode, writers) for mode in modes]
        return race(*(functools.partial(rate, sides) for sides in (ours, *theirs)))


def append():
    ours, plain, functions = _appends(1, 10, [DEFAULTS, FUNCTIONS])
    yield Row("Durable append, 1 writer", DEFAULTS, "events", ours, plain, 3)
    yield Row("Durable append, 1 writer", FUNCTIONS, "events", ours, functions, 1)
    rates = _appends(1, 10, [DEFAULTS], texts=True)
    yield Row("Durable append with texts, 1 writer", DEFAULTS, "events", *rates, None)


def append8():
    yield Row("Durable append, 8 writers", FUNCTIONS, "events", *_appends(8, 4, [FUNCTIONS]), 2.5)


@functools.cache
def _scored_runs():
    run = corpus.events(EVENTS)
    corpus.load("replays", ((str(uuid.uuid4()), run) for _ in range(RUNS)))
    return "replays"


def replay():
    org = _scored_runs()

    def ours():
        runs = store.streams(org, RunStarted)
        agreed = [one.agrees for run in runs for one in score.replay(store.read(org, run))]
        assert agreed == [True] * RUNS

    with ExitStack() as stack:
        events = [event.model_dump(mode="json") for event in corpus.events(EVENTS)]
        [theirs] = _eventsourcing(stack, events, DEFAULTS)
        ids = theirs("load", RUNS)
        rates = race(
            lambda: RUNS * EVENTS / timed(ours),
            lambda: RUNS * EVENTS / timed(theirs, "replay", ids),
            rounds=3,
        )
    yield Row("Replay, in process", "eventsourcing, unverified", "events", *rates, 3)


def rescore():
    log, copy = home() / "scored.eval", home() / "rescored.eval"
    with rig.peer("with_inspect") as inspect:
        events = inspect("write_log", str(home() / "logs"), str(log), RUNS * EVENTS)

    def ours():
        assert len(json.loads(rig.run(*FDELEDGER, "replay", "--all", "--json"))) == RUNS

    def theirs():
        shutil.copy(log, copy)
        options = "--scorer", "includes", "--action", "overwrite", "--overwrite", "--display=none"
        return events / timed(rig.run, rig.peers() / "inspect", "score", copy, *options)

    with rig.organisation(_scored_runs()):
        rates = race(lambda: RUNS * EVENTS / timed(ours), theirs, rounds=3, warm_up=False)
    yield Row("Re-scoring, whole command", "inspect score", "events", *rates, 20)
