"""Plans over the small case, and waiting on workers."""

import subprocess
import time
from contextlib import contextmanager

from fdeledger.ledger import store
from ingest.campaigns import plan_file, planning, service
from ingest.campaigns.board import Board
from ingest.campaigns.driving import drive
from tests.support import FDELEDGER, TOY

NOTHING = '[[agents]]\nsolution = "nothing"\n'
PLAY = '[[agents]]\nsolution = "play"\n'
REMOTE = '[[agents]]\nname = "acme"\nkind = "remote"\n'


def model(mock, name="m", more=""):
    return (
        f'[[agents]]\nname = "{name}"\nmodel = "openai/mock"\napi_base = "{mock.url}"\n'
        f"prices = {{ input = 1, output = 10 }}\n{more}\n"
    )


def text(body, task=f"{TOY}/base"):
    return f'router = "patterns"\ntasks = ["{task}"]\n{body}'


def draft(body, org="default", **options):
    return planning.draft(
        org, "plan.toml", plan_file.parse("plan.toml", text(body, **options)), TOY
    )


def register(caller, body, key=None, **options):
    drafted = draft(body, caller.org, **options)
    return service.register(caller, drafted.plan, key, drafted.cases)


def finish(caller, campaign, concurrency=2, **options):
    drive(caller, Board(caller.org, campaign), concurrency, **options)
    return service.status(caller.org, campaign)


def events(stream, kind, org="default"):
    return [record.event for record in store.read(org, stream) if isinstance(record.event, kind)]


def states(status):
    return {state: count for state, count in status.states.items() if count}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


@contextmanager
def background(*args, **options):
    with subprocess.Popen([*FDELEDGER, *map(str, args)], **options) as process:
        try:
            yield process
        finally:
            process.kill()
